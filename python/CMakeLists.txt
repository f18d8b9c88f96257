# The component `python` is the whole package, with its own copy of the libraries and the commands. pip makes a wheel of it.

execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

add_custom_target(python_package)
set(in_package COMPONENT python EXCLUDE_FROM_ALL)

# sporeling_extension(NAME FOLDER LIBRARY) makes sporeling.NAME from bindings/FOLDER.
function(sporeling_extension name folder library)
  file(GLOB sources CONFIGURE_DEPENDS bindings/*.cc bindings/${folder}/*.cc)
  nanobind_add_module(python_${folder} NB_SUPPRESS_WARNINGS NB_DOMAIN sporeling ${sources})
  target_link_libraries(python_${folder} PRIVATE ${library})
  set_target_properties(python_${folder} PROPERTIES OUTPUT_NAME ${name} BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN/lib)
  install(TARGETS python_${folder} DESTINATION sporeling ${in_package})
  # A wheel has no links.
  install(PROGRAMS $<TARGET_FILE:${library}> DESTINATION sporeling/lib RENAME $<TARGET_SONAME_FILE_NAME:${library}> ${in_package})
  add_dependencies(python_package python_${folder})
endfunction()

sporeling_extension(_core core sporeling)
if(SPORELING_DATA)
  sporeling_extension(dataset dataset sporeling_data)
endif()
if(SPORELING_TOOLS)
  install(TARGETS sporeling_cli converter_lite DESTINATION sporeling/bin ${in_package})
  add_dependencies(python_package sporeling_cli converter_lite)
  if(SPORELING_DATA)
    install(TARGETS sporeling-media DESTINATION sporeling/lib ${in_package})
  endif()
endif()
install(DIRECTORY sporeling DESTINATION . ${in_package} PATTERN __pycache__ EXCLUDE)
