# Programs to record. Each is also one nvcc command: nvcc -Iapp/client examples/tour.cu
add_custom_target(examples)
function(gridscope_example name source)
  add_executable(example_${name} ${source})
  target_include_directories(example_${name} PRIVATE ${PROJECT_SOURCE_DIR}/app/client)
  target_link_libraries(example_${name} PRIVATE CUDA::cudart_static)
  add_dependencies(examples example_${name})
  # As a file, so that it keeps the symbols that name the callers.
  install(PROGRAMS $<TARGET_FILE:example_${name}> TYPE BIN COMPONENT tests EXCLUDE_FROM_ALL)
endfunction()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
foreach(name IN ITEMS bounds bulk conflicts contexts debug graphs grids hazards mistakes ordering origins
                      sharing staging textures tour)
  gridscope_example(${name} ${name}.cu)
endforeach()
foreach(name IN ITEMS contexts ordering sharing staging)
  target_link_libraries(example_${name} PRIVATE CUDA::cuda_driver)
endforeach()
set_target_properties(example_bulk example_staging PROPERTIES CUDA_ARCHITECTURES 90)
target_compile_options(example_origins PRIVATE -g -lineinfo)
target_compile_options(example_bounds PRIVATE -g)  # for the types of its structs
get_target_property(options example_debug COMPILE_OPTIONS)
list(TRANSFORM options REPLACE -lineinfo "")  # -G includes it, and warns of it
set_target_properties(example_debug PROPERTIES COMPILE_OPTIONS "${options};-G")
gridscope_example(per_thread mistakes.cu)
target_compile_options(example_per_thread PRIVATE --default-stream=per-thread)

file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/share/gridscope/examples SYMBOLIC)
install(FILES heat.py pools.py train.py DESTINATION share/gridscope/examples COMPONENT tests EXCLUDE_FROM_ALL)
