# Installs the library, its headers, a CMake package and a pkg-config file. Nothing names the prefix, so it can move.
include(CMakePackageConfigHelpers)

install(TARGETS ${libraries} EXPORT sporeling LIBRARY DESTINATION lib ARCHIVE DESTINATION lib RUNTIME DESTINATION bin)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/sporeling)
if(MINGW)
  # Windows has none of the compiler's own libraries.
  foreach(name libstdc++-6.dll libgcc_s_seh-1.dll libwinpthread-1.dll)
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${name} OUTPUT_VARIABLE path
                    OUTPUT_STRIP_TRAILING_WHITESPACE)
    file(REAL_PATH ${path} path)
    install(FILES ${path} DESTINATION bin)
  endforeach()
endif()
sporeling_install_headers(.)

# The library has no dependencies to find, so its targets are the whole package.
install(EXPORT sporeling NAMESPACE sporeling:: FILE sporelingConfig.cmake DESTINATION lib/cmake/sporeling)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/sporelingConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/sporelingConfigVersion.cmake DESTINATION lib/cmake/sporeling)

configure_file(${CMAKE_CURRENT_LIST_DIR}/sporeling.pc.in ${PROJECT_BINARY_DIR}/sporeling.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/sporeling.pc DESTINATION lib/pkgconfig)
