find_package(nlohmann_json REQUIRED)
find_library(SQLITE_LIBRARY sqlite3 REQUIRED)
# conda-forge's build has no soname, so a program that links it by path would keep that path.
add_library(sqlite SHARED IMPORTED GLOBAL)
set_target_properties(sqlite PROPERTIES IMPORTED_LOCATION ${SQLITE_LIBRARY} IMPORTED_NO_SONAME TRUE)
find_library(SQLITECPP_LIBRARY SQLiteCpp REQUIRED)

gridscope_layer(gridscope_capture ${CMAKE_CURRENT_SOURCE_DIR})
gridscope_precompile(gridscope_capture nlohmann/json.hpp)
target_compile_options(gridscope_capture PRIVATE ${GRIDSCOPE_APP_OPTIMISATION})
target_link_libraries(gridscope_capture
  PUBLIC gridscope_workspace nlohmann_json::nlohmann_json
  PRIVATE ${SQLITECPP_LIBRARY} sqlite)
