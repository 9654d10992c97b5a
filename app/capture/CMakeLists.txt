find_package(nlohmann_json REQUIRED)
find_library(SQLITE_LIBRARY sqlite3 REQUIRED)
find_library(SQLITECPP_LIBRARY SQLiteCpp REQUIRED)

gridscope_layer(gridscope_capture ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(gridscope_capture PRIVATE ${GRIDSCOPE_APP_OPTIMISATION})
target_link_libraries(gridscope_capture
  PUBLIC gridscope_workspace nlohmann_json::nlohmann_json
  PRIVATE ${SQLITECPP_LIBRARY} ${SQLITE_LIBRARY})
