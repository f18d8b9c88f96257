# Build against an installed Sporeling: cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.22)
project(predict LANGUAGES C)

set(CMAKE_C_STANDARD 99)
find_package(sporeling 0.1 REQUIRED)

add_executable(predict predict.c)
target_link_libraries(predict PRIVATE sporeling::sporeling)
