find_library(XXHASH_LIBRARY xxhash REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)

gridscope_layer(gridscope_trace ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(gridscope_trace PUBLIC gridscope_gpu PRIVATE ${XXHASH_LIBRARY} ${ZSTD_LIBRARY})
