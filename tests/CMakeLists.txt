find_package(GTest REQUIRED)
include(GoogleTest)

sporeling_test(base sporeling_base)
sporeling_test(kernels sporeling_kernels sporeling_ir)
sporeling_test(ir sporeling_ir)
sporeling_test(passes sporeling_runtime)
sporeling_test(formats sporeling_formats)
sporeling_test(runtime sporeling_runtime)
target_sources(runtime_test PRIVATE api/heap.cc)
add_subdirectory(api)
if(SPORELING_DATA)
  add_subdirectory(data)
endif()

get_directory_property(kernel_targets DIRECTORY ${PROJECT_SOURCE_DIR}/src/kernels BUILDSYSTEM_TARGETS)
foreach(target IN LISTS kernel_targets)
  if(target MATCHES "^sporeling_kernels_(.+)")
    add_test(NAME kernels.Symbols.${CMAKE_MATCH_1}
             COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DSET=${CMAKE_MATCH_1} "-DOBJECTS=$<TARGET_OBJECTS:${target}>" -P
                     ${CMAKE_CURRENT_SOURCE_DIR}/kernels/check_symbols.cmake)
  endif()
endforeach()
