set(libraries JPEG::JPEG PNG::PNG ICU::uc ICU::i18n ZLIB::ZLIB pugixml::pugixml nlohmann_json::nlohmann_json)
foreach(name exif csv sndfile sentencepiece sentencepiece_train)
  list(APPEND libraries ${${name}_LIBRARY})
endforeach()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_library(data_objects OBJECT ${sources} ../api/data_types.cc)
target_link_libraries(data_objects PUBLIC sporeling sporeling_base ${libraries})
target_include_directories(data_objects SYSTEM PRIVATE ${KISSFFT_HEADERS})
sporeling_precompile(data_objects <random> <filesystem> <set>)

# sporeling_data_library(TARGET FILE_NAME CORE) links the dataset library against a copy of the core.
function(sporeling_data_library target name core)
  add_library(${target} SHARED $<TARGET_OBJECTS:data_objects>)
  target_link_libraries(${target} PUBLIC ${core} PRIVATE sporeling_base data_libraries)
  target_link_options(${target} PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
endfunction()

add_library(data_libraries INTERFACE)
target_link_libraries(data_libraries INTERFACE ${libraries})
sporeling_data_library(sporeling_data sporeling-data sporeling)
add_library(sporeling::data ALIAS sporeling_data)
set_target_properties(sporeling_data PROPERTIES EXPORT_NAME data VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

if(NOT SPORELING_SANITIZE)
  # The loops over elements are written for the vectoriser. The rest only sets them up.
  target_compile_options(data_objects PRIVATE -Os)
  file(GLOB hot image/*.cc core/cast.cc core/tensors.cc vision/normalize.cc audio/spectra.cc audio/resample.cc)
  set_source_files_properties(${hot} PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math" SKIP_PRECOMPILE_HEADERS ON)
endif()

install(TARGETS sporeling_data EXPORT sporeling LIBRARY DESTINATION lib)
configure_file(${PROJECT_SOURCE_DIR}/cmake/sporeling-data.pc.in ${PROJECT_BINARY_DIR}/sporeling-data.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/sporeling-data.pc DESTINATION lib/pkgconfig)
if(TARGET lite_shared)
  sporeling_data_library(lite_data minddata-lite lite_shared)
  install(TARGETS lite_data DESTINATION mindspore-lite/runtime/lib)
endif()
