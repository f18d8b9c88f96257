find_package(Threads REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)
find_path(FLATBUFFERS_INCLUDE_DIR flatbuffers/flexbuffers.h REQUIRED)

# A module may include only the modules that it depends on here.
sporeling_module(base Threads::Threads)
add_subdirectory(kernels)
sporeling_module(ir sporeling_base)
sporeling_module(passes sporeling_ir)
sporeling_module(formats sporeling_passes ${CMAKE_DL_LIBS})
target_include_directories(sporeling_formats SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR} ${FLATBUFFERS_INCLUDE_DIR})
if(NOT SPORELING_SANITIZE)
  target_compile_options(sporeling_formats PRIVATE -Os) # Readers are much of the library, and little of its time.
endif()
sporeling_module(runtime sporeling_passes sporeling_kernels)
# Its plain loops are written for the vectoriser, which -O2 all but turns off.
if(NOT SPORELING_SANITIZE)
  set_source_files_properties(runtime/lower/logic.cc PROPERTIES COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)
endif()
add_subdirectory(api)
