find_package(glad REQUIRED)
find_package(glfw3 REQUIRED)
find_package(OpenGL REQUIRED COMPONENTS EGL)

# Each shader becomes a string literal, to be included.
file(GLOB shaders CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/shaders/*)
foreach(shader IN LISTS shaders)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${shader})
  file(READ ${PROJECT_SOURCE_DIR}/${shader} source)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/${shader}.inc
       CONTENT "R\"glsl(@source@)glsl\"\n" @ONLY)
endforeach()

gridscope_layer(gridscope_render ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(gridscope_render PRIVATE ${GRIDSCOPE_APP_OPTIMISATION})
target_include_directories(gridscope_render PRIVATE ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(gridscope_render PUBLIC gridscope_gpu PRIVATE glad::glad glfw OpenGL::EGL)
