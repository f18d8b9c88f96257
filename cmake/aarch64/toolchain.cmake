# Cross-compiles for 64-bit Arm with Debian's packages: cmake --toolchain cmake/aarch64/toolchain.cmake
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)

# An ARMv8.0 core, which stops at any later instruction.
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -cpu cortex-a53 -L /usr/aarch64-linux-gnu)

# The host's header-only libraries serve, though fmt keeps its package among the host's binaries.
set(fmt_DIR /usr/lib/${CMAKE_HOST_SYSTEM_PROCESSOR}-linux-gnu/cmake/fmt CACHE PATH "fmt's package")
set(GTest_DIR ${CMAKE_CURRENT_LIST_DIR} CACHE PATH "GoogleTest's package")

set(SPORELING_DATA OFF CACHE BOOL "Its codecs are not header-only")
