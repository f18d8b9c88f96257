# sporeling_precompile(TARGET [HEADER...]) parses these and the usual standard headers once, which saves a third of the time.
function(sporeling_precompile target)
  target_precompile_headers(${target} PRIVATE <algorithm> <array> <cmath> <functional> <map> <memory> <optional> <span>
                            <string> <unordered_map> <variant> <vector> ${ARGN})
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess>) # ccache needs it.
endfunction()

# sporeling_module(NAME [DEPENDENCY...]) makes the static library sporeling_NAME from every source under src/NAME.
function(sporeling_module name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${name}/*.cc)
  add_library(sporeling_${name} STATIC ${sources})
  target_include_directories(sporeling_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(sporeling_${name} PUBLIC ${ARGN})
  sporeling_precompile(sporeling_${name})
endfunction()

# sporeling_test(NAME [DEPENDENCY...]) makes the test program NAME_test from every source under tests/NAME.
function(sporeling_test name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/${name}/*.cc)
  if(NOT sources)
    return()
  endif()
  add_executable(${name}_test ${sources})
  target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name}_test PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
  sporeling_precompile(${name}_test <gmock/gmock.h>)
  target_compile_options(${name}_test PRIVATE -O0) # Test bodies take longer to optimise than to run.
  if(SPORELING_SANITIZE)
    target_compile_options(${name}_test PRIVATE -fno-sanitize=alignment,pointer-overflow) # Likewise to instrument.
  endif()
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 TEST_PREFIX ${name}.)
endfunction()
