# gridscope_layer(NAME DIRECTORY...): a static library of the sources below the directories.
# Files in a folder named cuda are left out of a build without CUDA.
function(gridscope_layer name)
  set(sources)
  foreach(directory IN LISTS ARGN)
    file(GLOB_RECURSE found CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
         ${directory}/*.cpp ${directory}/*.cu)
    list(APPEND sources ${found})
  endforeach()
  if(NOT GRIDSCOPE_CUDA)
    list(FILTER sources EXCLUDE REGEX "(^|/)cuda/")
  endif()
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
endfunction()

# gridscope_precompile(TARGET HEADER...): parses the standard library and these headers once.
function(gridscope_precompile target)
  foreach(header IN ITEMS algorithm array atomic chrono cmath filesystem functional map memory mutex
                          optional span string variant vector fmt/format.h fmt/ranges.h ${ARGN})
    target_precompile_headers(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<${header}$<ANGLE-R>>")
  endforeach()
endfunction()
