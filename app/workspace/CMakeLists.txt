find_library(XXHASH_LIBRARY xxhash REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)

gridscope_layer(gridscope_workspace ${CMAKE_CURRENT_SOURCE_DIR})
gridscope_precompile(gridscope_workspace)
target_link_libraries(gridscope_workspace
  PUBLIC gridscope_gpu gridscope_files PRIVATE ${XXHASH_LIBRARY} ${ZSTD_LIBRARY})
