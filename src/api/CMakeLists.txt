file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_library(sporeling_api OBJECT ${sources})
target_include_directories(sporeling_api PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
sporeling_precompile(sporeling_api)
target_include_directories(sporeling_api SYSTEM PRIVATE ${SIMPLEINI_INCLUDE_DIR} ${FLATBUFFERS_INCLUDE_DIR}
                                                        ${PROJECT_BINARY_DIR})
add_dependencies(sporeling_api sporeling_schema)
# FlatBuffers would otherwise need its library, for a locale.
target_compile_definitions(sporeling_api PRIVATE SPORELING_VERSION="${PROJECT_VERSION}" FLATBUFFERS_LOCALE_INDEPENDENT=0)
if(WIN32)
  target_compile_definitions(sporeling_api PRIVATE SPORELING_BUILDING)
endif()
if(NOT SPORELING_SANITIZE)
  target_compile_options(sporeling_api PRIVATE -Os)
endif()
if(SPORELING_FUZZ)
  # Clang checks a callback's type by an address, which differs between a library and its caller.
  set_source_files_properties(callbacks.cc PROPERTIES COMPILE_OPTIONS -fno-sanitize=function SKIP_PRECOMPILE_HEADERS ON)
endif()

# Packed relocations save 4% of the library.
include(CheckLinkerFlag)
include(CheckSymbolExists)
check_linker_flag(C LINKER:--fatal-warnings,-z,pack-relative-relocs SPORELING_LINKER_PACKS)
check_symbol_exists(DT_RELR elf.h SPORELING_LOADER_UNPACKS)

# Links the whole library under a name.
function(sporeling_shared_library name)
  add_library(${name} SHARED $<TARGET_OBJECTS:sporeling_api>)
  target_link_libraries(${name} PRIVATE sporeling_gpu sporeling_train sporeling_quantize)
  if(WIN32)
    return()
  endif()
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
set(libraries sporeling)

if(NOT SPORELING_SANITIZE)
  get_directory_property(kernel_targets DIRECTORY ${PROJECT_SOURCE_DIR}/src/kernels BUILDSYSTEM_TARGETS)
  add_library(sporeling_static STATIC)
  add_library(sporeling::static ALIAS sporeling_static)
  foreach(target IN LISTS kernel_targets ITEMS sporeling_base sporeling_ir sporeling_passes sporeling_formats
                                               sporeling_runtime sporeling_gpu sporeling_train sporeling_quantize sporeling_api)
    target_sources(sporeling_static PRIVATE $<TARGET_OBJECTS:${target}>)
    add_dependencies(sporeling_static ${target})
  endforeach()
  set_target_properties(sporeling_static PROPERTIES OUTPUT_NAME sporeling EXPORT_NAME static LINKER_LANGUAGE CXX)
  target_compile_definitions(sporeling_static INTERFACE SPORELING_STATIC)
  # A project in C alone would not know of these.
  target_link_libraries(sporeling_static INTERFACE stdc++ m -pthread ${CMAKE_DL_LIBS})
  list(APPEND libraries sporeling_static)
endif()

foreach(library IN LISTS libraries)
  # Programs write #include "include/api/model.h", but also "schema/model_generated.h".
  target_include_directories(
    ${library} INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR};${PROJECT_SOURCE_DIR}/include>" $<INSTALL_INTERFACE:.>
                         $<INSTALL_INTERFACE:include> $<INSTALL_INTERFACE:include/third_party>)
  target_include_directories(${library} SYSTEM
                             INTERFACE "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR};${PROJECT_BINARY_DIR}/include>")
  target_compile_features(${library} INTERFACE cxx_std_17)
endforeach()

include(${PROJECT_SOURCE_DIR}/cmake/Install.cmake)
if(SPORELING_TOOLS AND NOT SPORELING_SANITIZE AND NOT WIN32)
  include(${PROJECT_SOURCE_DIR}/cmake/LitePackage.cmake)
endif()
