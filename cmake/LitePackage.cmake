# Installs the folder mindspore-lite, which has the layout and the library names of MindSpore Lite's release package.
# Projects copy single libraries out of that, so each is whole and is named as its file is.

set(lite mindspore-lite)

sporeling_shared_library(lite_shared)
set_target_properties(lite_shared PROPERTIES OUTPUT_NAME mindspore-lite)
install(TARGETS lite_shared DESTINATION ${lite}/runtime/lib)
install(FILES $<TARGET_FILE:sporeling_static> DESTINATION ${lite}/runtime/lib RENAME libmindspore-lite.a)

# Nothing logs, but projects link upstream's logging library by name.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/nothing.c CONTENT "typedef int nothing;\n")
add_library(mindspore_glog SHARED ${PROJECT_BINARY_DIR}/nothing.c)
install(TARGETS mindspore_glog DESTINATION ${lite}/runtime/third_party/glog)

# They link its training library by name too, whose functions are in the main one here.
add_library(mindspore-lite-train SHARED ${PROJECT_BINARY_DIR}/nothing.c)
install(TARGETS mindspore-lite-train DESTINATION ${lite}/runtime/lib)

sporeling_install_headers(${lite}/runtime)

install(CODE [[
  set(tools "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/mindspore-lite/tools")
  file(MAKE_DIRECTORY "${tools}/benchmark" "${tools}/benchmark_train" "${tools}/converter/converter" "${tools}/converter/lib")
  file(CREATE_LINK ../../../bin/benchmark "${tools}/benchmark/benchmark" SYMBOLIC)
  file(CREATE_LINK ../../../bin/benchmark_train "${tools}/benchmark_train/benchmark_train" SYMBOLIC)
  file(CREATE_LINK ../../../../bin/converter_lite "${tools}/converter/converter/converter_lite" SYMBOLIC)
]])
