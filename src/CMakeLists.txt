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
add_subdirectory(gpu)
sporeling_module(train sporeling_runtime sporeling_formats)
sporeling_module(quantize sporeling_runtime sporeling_formats)
if(NOT SPORELING_SANITIZE)
  foreach(module passes train quantize)
    target_compile_options(sporeling_${module} PRIVATE -Os)
  endforeach()
  # Only the kernels' loops repay their padding.
  foreach(module ir runtime)
    target_compile_options(sporeling_${module} PRIVATE -falign-functions=1
                                                       $<$<CXX_COMPILER_ID:GNU>:-falign-jumps=1 -falign-labels=1>)
  endforeach()
endif()
if(SPORELING_SANITIZE MATCHES address)
  foreach(module base ir runtime)
    target_compile_options(sporeling_${module} PRIVATE -O1)
  endforeach()
endif()
if(NOT SPORELING_SANITIZE)
  # Its plain loops are written for the vectoriser, which -O2 all but turns off. -O3 would double their size.
  set_source_files_properties(
    runtime/lower/logic.cc PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS
    "$<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic;--param=vect-epilogues-nomask=0>")
  # No run spends its time in these.
  set_source_files_properties(ir/composer.cc ir/lineage.cc ir/ops/checks.cc ir/ops/control.cc ir/ops/lists.cc ir/ops/sentences.cc
                              ir/ops/strings.cc ir/ops/tables.cc runtime/check.cc runtime/check_phases.cc runtime/program.cc
                              PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS -Os)
endif()
include(${PROJECT_SOURCE_DIR}/cmake/Schema.cmake)
add_subdirectory(api)
if(SPORELING_DATA)
  add_subdirectory(data)
endif()
