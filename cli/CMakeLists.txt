find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
include(GNUInstallDirs)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(sporeling_cli ${sources})
target_link_libraries(sporeling_cli PRIVATE sporeling CLI11::CLI11 fmt::fmt-header-only nlohmann_json::nlohmann_json)

# These two run once, and their libraries take far longer to optimise than to run.
set_source_files_properties(main.cc json.cc PROPERTIES COMPILE_OPTIONS -O0)

# One search path serves the build folder and the install. CMake would otherwise pad the first with an empty entry, which
# means the current folder.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(sporeling_cli PROPERTIES OUTPUT_NAME sporeling BUILD_WITH_INSTALL_RPATH ON
                      INSTALL_RPATH "$ORIGIN/${bin_to_lib};$ORIGIN/../lib")
install(TARGETS sporeling_cli)
