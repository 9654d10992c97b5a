cmake_minimum_required(VERSION 3.29)
project(gridscope VERSION 0.1.0 DESCRIPTION "See what is in CUDA memory" LANGUAGES C CXX)

option(GRIDSCOPE_CUDA "Build the CUDA back end if a toolkit is found" ON)
option(BUILD_TESTING "Build the tests" ON)
set(GRIDSCOPE_APP_OPTIMISATION "-O1" CACHE STRING "Optimisation of commands and panels")

include(cmake/toolchain.cmake)
include(cmake/layer.cmake)

add_subdirectory(gpu)
add_subdirectory(app/files)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
include(cmake/install.cmake)
