# Build against an installed Sporeling: cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.22)
project(predict LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
find_package(sporeling 0.1 REQUIRED)

add_executable(predict predict.cc)
target_link_libraries(predict PRIVATE sporeling::sporeling)
