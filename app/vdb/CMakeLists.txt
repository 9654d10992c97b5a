find_library(OPENVDB_LIBRARY openvdb REQUIRED)
find_package(glm REQUIRED)
find_package(TBB REQUIRED)

add_executable(gridscope-vdb main.cpp ../files/nanovdb_builder.cpp)
target_include_directories(gridscope-vdb PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(gridscope-vdb PRIVATE ${OPENVDB_LIBRARY} glm::glm-header-only TBB::tbb)
# It limits its own memory, which leaves no room for a sanitizer's.
target_compile_options(gridscope-vdb PRIVATE -O1 -fno-sanitize=all)
target_link_options(gridscope-vdb PRIVATE -fno-sanitize=all)
install(TARGETS gridscope-vdb)
