# These tests see what a user sees: the shared library and its public headers.
find_package(Threads REQUIRED)
sporeling_test(api sporeling::sporeling Threads::Threads)
target_include_directories(api_test SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR} ${FLATBUFFERS_INCLUDE_DIR})
