find_package(assimp REQUIRED)
find_package(JPEG REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenEXR REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF REQUIRED)
find_package(ZLIB REQUIRED)
find_library(BLOSC_LIBRARY blosc REQUIRED)
find_library(ZIP_LIBRARY zip REQUIRED)

gridscope_layer(gridscope_files ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(gridscope_files PRIVATE ${GRIDSCOPE_HOST_OPTIMISATION})
gridscope_precompile(gridscope_files)
target_link_libraries(gridscope_files
  PUBLIC gridscope_gpu
  PRIVATE assimp::assimp JPEG::JPEG nlohmann_json::nlohmann_json OpenEXR::OpenEXR PNG::PNG
          TIFF::TIFF ZLIB::ZLIB ${BLOSC_LIBRARY} ${ZIP_LIBRARY})
