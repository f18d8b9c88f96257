find_package(Threads REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)

# A module may include only the modules that it depends on here.
sporeling_module(base Threads::Threads)
add_subdirectory(kernels)
sporeling_module(ir sporeling_base)
sporeling_module(passes sporeling_ir)
sporeling_module(formats sporeling_ir)
target_include_directories(sporeling_formats SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
sporeling_module(runtime sporeling_passes sporeling_kernels)
add_subdirectory(api)
