# The library that the CUDA driver loads into a recorded program. It shares nothing with the rest of
# gridscope but headers, and carries its own C++ runtime.
find_path(SANITIZER_INCLUDE_DIR sanitizer_patching.h
  HINTS ${CUDAToolkit_LIBRARY_ROOT} ${CUDAToolkit_BIN_DIR}/.. ${CMAKE_PREFIX_PATH}
  PATH_SUFFIXES compute-sanitizer/include NO_CMAKE_FIND_ROOT_PATH)
if(NOT SANITIZER_INCLUDE_DIR)
  message(WARNING "No Compute Sanitizer API found: `gridscope record` will not work")
  return()
endif()

# A patch has to be machine code, so it is built for every card. The driver compiles the rest for a
# card that the build is not for.
set(hooks_flags -arch=all-major -Wno-deprecated-gpu-targets --compile-as-tools-patch)
set(collect_flags -gencode=arch=compute_75,code=compute_75)
foreach(architecture IN LISTS CMAKE_CUDA_ARCHITECTURES)
  if(architecture MATCHES "^([0-9]+)")
    list(APPEND collect_flags -gencode=arch=compute_${CMAKE_MATCH_1},code=sm_${CMAKE_MATCH_1})
  endif()
endforeach()

foreach(image IN ITEMS hooks collect)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/cuda/${image}.cu)
  add_custom_command(OUTPUT ${image}.fatbin DEPENDS ${source} DEPFILE ${image}.d
    COMMAND ${CMAKE_CUDA_COMPILER} -std=c++20 --expt-relaxed-constexpr --fatbin ${${image}_flags}
            -I${PROJECT_SOURCE_DIR} -I${SANITIZER_INCLUDE_DIR} ${source} -o ${image}.fatbin
            -MD -MF ${image}.d)
  list(APPEND images ${CMAKE_CURRENT_BINARY_DIR}/${image}.fatbin)
endforeach()
set_source_files_properties(cuda/images.cpp PROPERTIES OBJECT_DEPENDS "${images}" COMPILE_DEFINITIONS
  "GRIDSCOPE_IMAGES=\"${CMAKE_CURRENT_BINARY_DIR}\"")

find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS cuda/*.cpp host/*.cpp)
add_library(gridscope_injection MODULE ${sources})
gridscope_unite(gridscope_injection)
target_include_directories(gridscope_injection PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(gridscope_injection SYSTEM PRIVATE ${SANITIZER_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})
target_compile_options(gridscope_injection PRIVATE -O2 -fno-strict-aliasing)
# Only the driver loads it, so libcuda is always there.
target_link_libraries(gridscope_injection PRIVATE CUDA::cuda_driver ${CMAKE_DL_LIBS} pthread)
target_link_options(gridscope_injection PRIVATE -static-libstdc++ -static-libgcc
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map,--gc-sections,-z,nodelete,-z,defs)
set_target_properties(gridscope_injection PROPERTIES SKIP_BUILD_RPATH ON INSTALL_RPATH ""
  OUTPUT_NAME gridscope-record LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/share/gridscope)
install(TARGETS gridscope_injection DESTINATION share/gridscope)

# What a recorded Python program loads at its start.
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/python python/*.py)
foreach(script IN LISTS scripts)
  configure_file(python/${script} ${PROJECT_BINARY_DIR}/share/gridscope/recorded/${script} COPYONLY)
endforeach()
install(DIRECTORY python/ DESTINATION share/gridscope/recorded PATTERN __pycache__ EXCLUDE)
