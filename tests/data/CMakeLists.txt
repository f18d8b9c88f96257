sporeling_test(data sporeling::data)

# Runs one transform for the Python tests, which compare it with other implementations.
add_executable(data_driver ../support/data_driver.cc)
target_link_libraries(data_driver PRIVATE sporeling::data nlohmann_json::nlohmann_json)
target_compile_options(data_driver PRIVATE -O0)
