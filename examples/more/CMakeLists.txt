# Build against an installed Sporeling: cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.22)
project(more LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 17)
find_package(sporeling 0.1 REQUIRED)
find_package(Threads REQUIRED)

foreach(source serve.cc extend.cc build_graph.c lite_session.cc)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE sporeling::sporeling Threads::Threads)
endforeach()
