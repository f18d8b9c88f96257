file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_library(sporeling SHARED ${sources})
add_library(sporeling::sporeling ALIAS sporeling)

# Programs write #include "include/api/model.h", so the include path is the folder above include/.
target_include_directories(sporeling PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<INSTALL_INTERFACE:.>)
target_compile_features(sporeling INTERFACE cxx_std_17)
target_link_libraries(sporeling PRIVATE sporeling_runtime sporeling_formats)
set_source_files_properties(version.cc PROPERTIES COMPILE_DEFINITIONS SPORELING_VERSION="${PROJECT_VERSION}")

set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
set_target_properties(sporeling PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                                           LINK_DEPENDS ${exports})
target_link_options(
  sporeling
  PRIVATE
  LINKER:--version-script=${exports}
  LINKER:--as-needed
  LINKER:-Bsymbolic-functions # Calls within the library need no look-up when it loads.
  LINKER:-z,nodelete # The pool's threads outlive dlclose.
)
if(NOT SPORELING_SANITIZE)
  target_link_options(sporeling PRIVATE LINKER:--no-undefined)
endif()

include(${PROJECT_SOURCE_DIR}/cmake/Install.cmake)
