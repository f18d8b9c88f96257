file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_library(sporeling_api OBJECT ${sources})
target_include_directories(sporeling_api PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
sporeling_precompile(sporeling_api)
find_path(SIMPLEINI_INCLUDE_DIR SimpleIni.h REQUIRED)
target_include_directories(sporeling_api SYSTEM PRIVATE ${SIMPLEINI_INCLUDE_DIR} ${FLATBUFFERS_INCLUDE_DIR}
                                                        ${PROJECT_BINARY_DIR})
add_dependencies(sporeling_api sporeling_schema)
# FlatBuffers would otherwise need its library, for a locale.
target_compile_definitions(sporeling_api PRIVATE SPORELING_VERSION="${PROJECT_VERSION}" FLATBUFFERS_LOCALE_INDEPENDENT=0)
if(NOT SPORELING_SANITIZE)
  target_compile_options(sporeling_api PRIVATE -Os)
endif()

# Packed relocations save 4% of the library.
include(CheckLinkerFlag)
include(CheckSymbolExists)
check_linker_flag(C LINKER:--fatal-warnings,-z,pack-relative-relocs SPORELING_LINKER_PACKS)
check_symbol_exists(DT_RELR elf.h SPORELING_LOADER_UNPACKS)

# Links the whole library under a name.
function(sporeling_shared_library name)
  add_library(${name} SHARED $<TARGET_OBJECTS:sporeling_api>)
  target_link_libraries(${name} PRIVATE sporeling_train sporeling_quantize)
  set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
  set_target_properties(${name} PROPERTIES LINK_DEPENDS ${exports})
  target_link_options(
    ${name}
    PRIVATE
    LINKER:--version-script=${exports}
    LINKER:--as-needed
    LINKER:-Bsymbolic-functions # Calls within the library need no look-up when it loads.
    LINKER:-z,nodelete # The pool's threads outlive dlclose.
  )
  if(NOT SPORELING_SANITIZE)
    target_link_options(${name} PRIVATE LINKER:--no-undefined)
  endif()
  if(SPORELING_LINKER_PACKS AND SPORELING_LOADER_UNPACKS)
    target_link_options(${name} PRIVATE LINKER:-z,pack-relative-relocs)
  endif()
endfunction()

sporeling_shared_library(sporeling)
add_library(sporeling::sporeling ALIAS sporeling)
set_target_properties(sporeling PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
# Programs write #include "include/api/model.h", but also "schema/model_generated.h".
target_include_directories(
  sporeling INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR};${PROJECT_SOURCE_DIR}/include>"
                      $<INSTALL_INTERFACE:.> $<INSTALL_INTERFACE:include> $<INSTALL_INTERFACE:include/third_party>)
target_include_directories(sporeling SYSTEM INTERFACE "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR};${PROJECT_BINARY_DIR}/include>")
target_compile_features(sporeling INTERFACE cxx_std_17)

include(${PROJECT_SOURCE_DIR}/cmake/Install.cmake)
if(NOT SPORELING_SANITIZE)
  include(${PROJECT_SOURCE_DIR}/cmake/LitePackage.cmake)
endif()
