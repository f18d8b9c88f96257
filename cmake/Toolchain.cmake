# Compiler settings for the whole tree.

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  else()
    string(APPEND CMAKE_CXX_FLAGS " -O2 -DNDEBUG") # For this folder alone.
  endif()
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
endif()

# The kernels unroll their own loops, so -O3 would only make the library larger.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# Designated initialisers leave fields at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffunction-sections -fdata-sections)
add_link_options(-Wl,--gc-sections)

if(MINGW)
  # GCC does not align Windows's stack for the vectors that it spills. Visibility means nothing there.
  add_compile_options(-Wa,-muse-unaligned-vector-move -Wno-attributes)
  add_compile_definitions(NOMINMAX _USE_MATH_DEFINES)
endif()

if(SPORELING_SANITIZE)
  # Instrumented code is slow to optimise, so only the modules that compute ask for that.
  add_compile_options(-O0 -g1 -UNDEBUG -fno-omit-frame-pointer -fsanitize=${SPORELING_SANITIZE}
                      -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${SPORELING_SANITIZE})
  # The texts of UBSan's reports would take a quarter of a second to load in each process, so it traps, and ASan shows where.
  add_compile_options(-fsanitize-undefined-trap-on-error)
  # Each of these saves a fifth of the build. A null pointer faults anyway, and a call checks what inline code would.
  add_compile_options(-fno-sanitize=null $<$<CXX_COMPILER_ID:GNU>:--param=asan-instrumentation-with-call-threshold=0>)
endif()

if(SPORELING_FUZZ)
  # Tracing every comparison would halve the speed, and the mutators try the edges of each type anyway.
  add_compile_options(-O1 -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp,indirect-calls,stack-depth
                      -fprofile-instr-generate -fcoverage-mapping)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=fuzzer-no-link -fprofile-instr-generate)
endif()
