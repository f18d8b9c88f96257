# `cpack` makes a tarball that runs wherever it is unpacked, and on Linux a .deb.

set(CPACK_GENERATOR TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Sporeling project")
set(CPACK_PACKAGE_VENDOR Sporeling)
set(CPACK_SYSTEM_NAME ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
string(TOLOWER ${CPACK_SYSTEM_NAME} CPACK_SYSTEM_NAME)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/debian/Settings.cmake)
if(NOT WIN32 AND NOT CMAKE_CROSSCOMPILING)
  list(APPEND CPACK_GENERATOR DEB)
endif()
include(CPack)
