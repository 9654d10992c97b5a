find_package(fmt REQUIRED)
find_package(glm REQUIRED)
find_package(TBB REQUIRED)

gridscope_layer(gridscope_gpu ${CMAKE_CURRENT_SOURCE_DIR})
get_target_property(sources gridscope_gpu SOURCES)
list(FILTER sources EXCLUDE REGEX "^record/") # a library of its own
set_target_properties(gridscope_gpu PROPERTIES SOURCES "${sources}")
gridscope_precompile(gridscope_gpu)
target_link_libraries(gridscope_gpu PUBLIC fmt::fmt glm::glm-header-only PRIVATE TBB::tbb)
# Neither changes a result; both let loops with square roots and comparisons vectorise.
target_compile_options(gridscope_gpu PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-math-errno;-fno-trapping-math>")
if(GRIDSCOPE_CUDA)
  # The static runtime starts on machines without a driver; libcuda would not.
  target_link_libraries(gridscope_gpu PUBLIC CUDA::cudart_static)
  add_subdirectory(record)
endif()
