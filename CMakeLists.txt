cmake_minimum_required(VERSION 3.22)
project(sporeling VERSION 0.1.0 DESCRIPTION "A small, fast runtime for neural networks" LANGUAGES C CXX)

option(SPORELING_DATA "Build the dataset library, which needs the codecs, ICU and SentencePiece" ON)
option(SPORELING_TESTS "Build the tests" OFF)
set(SPORELING_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")

include(cmake/Toolchain.cmake)
include(cmake/Modules.cmake)

add_subdirectory(src)
add_subdirectory(cli)

if(SPORELING_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

add_library(bench_runner MODULE bench/runner.cc)
target_link_libraries(bench_runner PRIVATE sporeling::sporeling)

if(SPORELING_DATA)
  add_executable(rank_sentences examples/demo/rank_sentences.cc)
  add_executable(batches examples/data/batches.cc)
  target_link_libraries(rank_sentences PRIVATE sporeling::data)
  target_link_libraries(batches PRIVATE sporeling::data)
endif()
