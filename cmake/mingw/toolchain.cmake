# Cross-compiles for 64-bit Windows with Debian's packages: cmake --toolchain cmake/mingw/toolchain.cmake
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)

# The host's header-only libraries serve, behind every header of the compiler's own.
set(CMAKE_CXX_FLAGS_INIT "-idirafter /usr/include")
list(APPEND CMAKE_SYSTEM_PREFIX_PATH /usr)
set(fmt_DIR /usr/lib/${CMAKE_HOST_SYSTEM_PROCESSOR}-linux-gnu/cmake/fmt CACHE PATH "fmt's package")

set(SPORELING_DATA OFF CACHE BOOL "Its codecs are not header-only")
