# Generates include/schema/*_generated.h in the build folder. The target sporeling_schema stands for them.
file(GLOB schemas CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/schema/*.fbs)
list(TRANSFORM schemas REPLACE ".*/(.*)\\.fbs" "${PROJECT_BINARY_DIR}/include/schema/\\1_generated.h" OUTPUT_VARIABLE headers)
add_custom_command(OUTPUT ${headers} DEPENDS ${schemas} VERBATIM
                   COMMAND ${FLATC} --cpp --reflect-names --no-warnings -o ${PROJECT_BINARY_DIR}/include/schema ${schemas})
add_custom_target(sporeling_schema DEPENDS ${headers})

# Installs the public headers as FOLDER/include, with those that they need.
function(sporeling_install_headers folder)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include DESTINATION ${folder}
          FILES_MATCHING PATTERN *.h)
  install(DIRECTORY ${FLATBUFFERS_INCLUDE_DIR}/flatbuffers DESTINATION ${folder}/include/third_party)
endfunction()
