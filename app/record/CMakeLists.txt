gridscope_layer(gridscope_record ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(gridscope_record PUBLIC gridscope_capture)
gridscope_precompile(gridscope_record)
if(TARGET gridscope_injection)
  add_dependencies(gridscope_record gridscope_injection)
  set_source_files_properties(sanitizer_libraries.cpp PROPERTIES
    COMPILE_DEFINITIONS "GRIDSCOPE_SANITIZER_INCLUDE=\"${SANITIZER_INCLUDE_DIR}\"")
endif()
