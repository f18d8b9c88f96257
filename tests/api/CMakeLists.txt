# These tests see what a user sees: the shared library and its public headers.
sporeling_test(api sporeling::sporeling Threads::Threads)
target_include_directories(api_test SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR} ${FLATBUFFERS_INCLUDE_DIR})
target_compile_definitions(api_test PRIVATE SPORELING_RELEASED="${PROJECT_SOURCE_DIR}/tests/released")
set_target_properties(api_test PROPERTIES ENABLE_EXPORTS ON) # A custom operator is looked up in the program itself.

# Those of many threads alone, for the thread sanitizer.
file(GLOB serving_sources CONFIGURE_DEPENDS serving/*.cc)
add_executable(serving_test EXCLUDE_FROM_ALL ${serving_sources} helpers.cc models.cc)
target_include_directories(serving_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(serving_test PRIVATE -O0)
target_link_libraries(serving_test PRIVATE sporeling::sporeling GTest::gmock GTest::gtest_main)
sporeling_precompile(serving_test <gmock/gmock.h>)
