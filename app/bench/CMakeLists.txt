gridscope_layer(gridscope_bench ${CMAKE_CURRENT_SOURCE_DIR})
gridscope_precompile(gridscope_bench nlohmann/json.hpp)
target_compile_options(gridscope_bench PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:${GRIDSCOPE_APP_OPTIMISATION}>")
target_link_libraries(gridscope_bench PUBLIC gridscope_ui gridscope_record)
