find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(nlohmann_json REQUIRED)
find_library(EXIF_LIBRARY exif REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_library(sporeling_data SHARED ${sources} ../api/data_types.cc)
add_library(sporeling::data ALIAS sporeling_data)
target_link_libraries(sporeling_data PUBLIC sporeling PRIVATE sporeling_base JPEG::JPEG PNG::PNG ${EXIF_LIBRARY}
                                                              nlohmann_json::nlohmann_json)
target_link_options(sporeling_data PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
sporeling_precompile(sporeling_data <random>)
set_target_properties(
  sporeling_data
  PROPERTIES OUTPUT_NAME sporeling-data
             EXPORT_NAME data
             VERSION ${PROJECT_VERSION}
             SOVERSION ${PROJECT_VERSION_MAJOR}
             BUILD_WITH_INSTALL_RPATH ON
             INSTALL_RPATH $ORIGIN)
if(NOT SPORELING_SANITIZE)
  # The loops over elements are written for the vectoriser. The rest only sets them up.
  target_compile_options(sporeling_data PRIVATE -Os)
  file(GLOB hot image/*.cc core/cast.cc core/tensors.cc vision/normalize.cc)
  set_source_files_properties(${hot} PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math" SKIP_PRECOMPILE_HEADERS ON)
endif()

install(TARGETS sporeling_data EXPORT sporeling LIBRARY DESTINATION lib)
configure_file(${PROJECT_SOURCE_DIR}/cmake/sporeling-data.pc.in ${PROJECT_BINARY_DIR}/sporeling-data.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/sporeling-data.pc DESTINATION lib/pkgconfig)
