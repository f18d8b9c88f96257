sporeling_test(gpu sporeling_gpu)
# The random graphs are the CPU's, and are compiled once for both.
target_sources(gpu_test PRIVATE "$<FILTER:$<TARGET_OBJECTS:runtime_test>,INCLUDE,(_moves|families|harness|heap)\\.cc>")
add_dependencies(gpu_test runtime_test)

# Oclgrind interprets the kernels, and reports each race, each access outside a buffer and each misuse of the API.
if(NOT SPORELING_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  foreach(style AsOnACpu AsOnAGpu)
    add_test(NAME gpu.Oclgrind.${style} COMMAND oclgrind --data-races --uniform-writes --check-api $<TARGET_FILE:gpu_test>
                                                --gtest_brief=1 --gtest_filter=*Kernels.*/${style})
    set_tests_properties(gpu.Oclgrind.${style} PROPERTIES FAIL_REGULAR_EXPRESSION "Kernel:;Oclgrind; 0 tests")
  endforeach()
endif()
