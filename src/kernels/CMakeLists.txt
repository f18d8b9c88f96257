add_library(sporeling_kernels STATIC copy.cc dispatch.cc)
target_link_libraries(sporeling_kernels PUBLIC sporeling_base)

file(GLOB simd_sources CONFIGURE_DEPENDS simd/*.cc)

# GCC would keep each of these kernels' sums in two registers, and spill them.
set_source_files_properties(simd/byte_matmul.cc simd/byte_winograd.cc simd/byte_depthwise.cc PROPERTIES COMPILE_OPTIONS
                                                                       $<$<CXX_COMPILER_ID:GNU>:-fno-tree-coalesce-vars>)

# Compiles everything under simd/ for one instruction set, into the namespace of that name.
function(sporeling_instruction_set name)
  set(target sporeling_kernels_${name})
  add_library(${target} OBJECT ${simd_sources})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_include_directories(${target} SYSTEM PRIVATE ${HIGHWAY_INCLUDE_DIR})
  # The baseline is written for one lane. Left to itself, Highway would give it four under some compilers.
  target_compile_definitions(${target} PRIVATE SPORELING_ISA=${name} HWY_DISABLE_PCLMUL_AES
                                               HWY_COMPILE_ONLY_$<IF:$<STREQUAL:${name},baseline>,SCALAR,STATIC>)
  # -O2 inlines whatever the sets share, so the linker has no copy to confuse. Without contraction an element's bits do
  # not depend on which unrolled copy of a loop computes it.
  target_compile_options(${target} PRIVATE -O2 -ffp-contract=off -fno-math-errno ${ARGN})
  if(SPORELING_SANITIZE)
    # Unrolled tiles take minutes to compile with a check on every pointer sum, and none of their locals escapes.
    target_compile_options(${target} PRIVATE -fno-sanitize=pointer-overflow,null,object-size,alignment
                                             -fno-sanitize-address-use-after-scope)
  endif()
  if(SPORELING_FUZZ)
    target_compile_options(${target} PRIVATE -fno-sanitize=fuzzer-no-link -fno-profile-instr-generate -fno-coverage-mapping)
  endif()
  target_sources(sporeling_kernels PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  # Highway's headers need the crypto extension to compile; no kernel uses it. GCC's first scheduling pass would hoist
  # a tile's loads until its sums spill.
  sporeling_instruction_set(neon -march=armv8-a+crypto $<$<CXX_COMPILER_ID:GNU>:-fno-schedule-insns>)
else()
  set(avx2_flags -mavx2 -mfma -mf16c -mbmi -mbmi2 -mtune=skylake)
  sporeling_instruction_set(baseline)
  sporeling_instruction_set(avx2 ${avx2_flags})
  sporeling_instruction_set(avx512 ${avx2_flags} -mavx512f -mavx512vl -mavx512dq -mavx512bw)
endif()
