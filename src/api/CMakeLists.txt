file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_library(sporeling_api OBJECT ${sources})
target_include_directories(sporeling_api PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
sporeling_precompile(sporeling_api)
find_path(SIMPLEINI_INCLUDE_DIR SimpleIni.h REQUIRED)
target_include_directories(sporeling_api SYSTEM PRIVATE ${SIMPLEINI_INCLUDE_DIR})
target_compile_definitions(sporeling_api PRIVATE SPORELING_VERSION="${PROJECT_VERSION}")

# Links the whole library under a name.
function(sporeling_shared_library name)
  add_library(${name} SHARED $<TARGET_OBJECTS:sporeling_api>)
  target_link_libraries(${name} PRIVATE sporeling_runtime sporeling_formats)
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
endfunction()

sporeling_shared_library(sporeling)
add_library(sporeling::sporeling ALIAS sporeling)
set_target_properties(sporeling PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
# Programs write #include "include/api/model.h", so the include path is the folder above include/.
target_include_directories(sporeling PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<INSTALL_INTERFACE:.>)
target_compile_features(sporeling INTERFACE cxx_std_17)

include(${PROJECT_SOURCE_DIR}/cmake/Install.cmake)
if(NOT SPORELING_SANITIZE)
  include(${PROJECT_SOURCE_DIR}/cmake/LitePackage.cmake)
endif()
