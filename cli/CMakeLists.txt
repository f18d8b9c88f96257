find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
include(GNUInstallDirs)

file(GLOB sources CONFIGURE_DEPENDS *.cc train/*.cc)
list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
add_library(sporeling_commands STATIC ${sources} lite/accuracy.cc lite/flags.cc)
target_link_libraries(sporeling_commands PUBLIC sporeling CLI11::CLI11 fmt::fmt-header-only nlohmann_json::nlohmann_json)
# These run once, and their libraries take far longer to optimise than to run.
set_source_files_properties(main.cc json.cc lite/flags.cc PROPERTIES COMPILE_OPTIONS -O0)

add_executable(sporeling_cli main.cc)
set_target_properties(sporeling_cli PROPERTIES OUTPUT_NAME sporeling)
add_library(cli_without_data OBJECT data/absent.cc)
target_link_libraries(cli_without_data PRIVATE sporeling_commands)
if(SPORELING_DATA)
  target_sources(sporeling_cli PRIVATE data/folder.cc data/images.cc data/media.cc)
  target_link_libraries(sporeling_cli PRIVATE sporeling::data)
else()
  target_link_libraries(sporeling_cli PRIVATE cli_without_data)
endif()
add_executable(converter_lite lite/converter_lite.cc)
add_executable(benchmark lite/benchmark.cc lite/parallel.cc)
add_executable(benchmark_train lite/benchmark_train.cc)

# One search path serves the build folder and the install. CMake would otherwise pad the first with an empty entry, which
# means the current folder.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
foreach(program sporeling_cli converter_lite benchmark benchmark_train)
  target_link_libraries(${program} PRIVATE sporeling_commands)
  set_target_properties(${program} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/${bin_to_lib};$ORIGIN/../lib")
  install(TARGETS ${program})
endforeach()
