# CPack reads this for each kind of package.
if(CPACK_GENERATOR STREQUAL DEB)
  # MindSpore Lite's names, such as include/model.h and bin/benchmark, are too common for /usr.
  set(CPACK_PACKAGING_INSTALL_PREFIX /opt/sporeling)
  set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/Links.cmake)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Runs and fine-tunes ONNX, TFLite and MindSpore models on the CPU.")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libssl3)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS ocl-icd-libopencl1)
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_LIST_DIR}/triggers)
endif()
