# Installs the library, its headers, a CMake package and a pkg-config file. Nothing names the prefix, so it can move.
include(CMakePackageConfigHelpers)

install(TARGETS sporeling EXPORT sporeling LIBRARY DESTINATION lib)
sporeling_install_headers(.)

# The library has no dependencies to find, so its target is the whole package.
install(EXPORT sporeling NAMESPACE sporeling:: FILE sporelingConfig.cmake DESTINATION lib/cmake/sporeling)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/sporelingConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/sporelingConfigVersion.cmake DESTINATION lib/cmake/sporeling)

configure_file(${CMAKE_CURRENT_LIST_DIR}/sporeling.pc.in ${PROJECT_BINARY_DIR}/sporeling.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/sporeling.pc DESTINATION lib/pkgconfig)
