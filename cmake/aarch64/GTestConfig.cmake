# Stands in for GoogleTest's package, whose libraries are the host's, by building Debian's copy of its sources.
set(INSTALL_GTEST OFF CACHE BOOL "Install GoogleTest")
add_subdirectory(/usr/src/googletest ${PROJECT_BINARY_DIR}/googletest EXCLUDE_FROM_ALL)
foreach(library gtest gtest_main gmock)
  target_compile_options(${library} PRIVATE -O0) # It takes longer to optimise than to run.
endforeach()
