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
  gridscope_unite(${name})
endfunction()

# gridscope_unite(TARGET): compiles the sources of each of its top folders as one file. Most of a
# small file's time goes on the templates that it shares with its neighbours. So the names in
# unnamed namespaces must differ within a folder, which the compiler checks.
function(gridscope_unite target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${GRIDSCOPE_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE path)
    cmake_path(RELATIVE_PATH path)
    set(group top)
    if(path MATCHES "^([^/]+)/")
      set(group ${CMAKE_MATCH_1})
    endif()
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# gridscope_precompile(TARGET HEADER...): parses the standard library and these headers once.
function(gridscope_precompile target)
  foreach(header IN ITEMS algorithm array atomic chrono cmath filesystem functional map memory mutex
                          optional span string variant vector fmt/format.h fmt/ranges.h ${ARGN})
    target_precompile_headers(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<${header}$<ANGLE-R>>")
  endforeach()
endfunction()
