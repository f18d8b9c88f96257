cmake_minimum_required(VERSION 3.22)
project(sporeling VERSION 0.1.0 DESCRIPTION "A small, fast runtime for neural networks" LANGUAGES C CXX)

# As a part of another project, it is the core library alone unless that asks for more.
option(SPORELING_DATA "Build the dataset library, which needs the codecs, ICU and SentencePiece" ${PROJECT_IS_TOP_LEVEL})
option(SPORELING_TOOLS "Build the command line and MindSpore Lite's tools" ${PROJECT_IS_TOP_LEVEL})
option(SPORELING_PYTHON "Build the Python package, as pip does" OFF)
option(SPORELING_TESTS "Build the tests" OFF)
option(SPORELING_FUZZ "Instrument for libFuzzer and for line coverage, which needs Clang and sanitizers" OFF)
set(SPORELING_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Modules.cmake)

add_subdirectory(src)
if(SPORELING_TOOLS)
  add_subdirectory(cli)
endif()
if(SPORELING_PYTHON)
  add_subdirectory(python)
endif()
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

if(SPORELING_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(NOT WIN32)
  add_library(bench_runner MODULE bench/runner.cc)
  target_link_libraries(bench_runner PRIVATE sporeling::sporeling)
endif()

if(SPORELING_DATA)
  add_executable(rank_sentences examples/demo/rank_sentences.cc)
  add_executable(batches examples/data/batches.cc)
  target_link_libraries(rank_sentences PRIVATE sporeling::data)
  target_link_libraries(batches PRIVATE sporeling::data)
endif()

include(cmake/Packages.cmake)
