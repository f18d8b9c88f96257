# Shows the staged package to the shell, man, the loader and pkg-config. CMake looks in /opt by itself.
set(root ${CPACK_TEMPORARY_DIRECTORY})
set(prefix ${CPACK_PACKAGING_INSTALL_PREFIX})

foreach(path bin/sporeling share/man/man1/sporeling.1 share/bash-completion/completions/sporeling share/doc/sporeling)
  cmake_path(GET path PARENT_PATH folder)
  file(MAKE_DIRECTORY ${root}/usr/${folder})
  file(CREATE_LINK ${prefix}/${path} ${root}/usr/${path} SYMBOLIC)
endforeach()

file(WRITE ${root}/etc/ld.so.conf.d/sporeling.conf "${prefix}/lib\n")

file(GLOB descriptions ${root}${prefix}/lib/pkgconfig/*.pc)
foreach(path IN LISTS descriptions)
  cmake_path(GET path FILENAME name)
  file(READ ${path} text)
  string(REPLACE "\${pcfiledir}/../.." ${prefix} text "${text}")
  file(WRITE ${root}/usr/lib/pkgconfig/${name} "${text}")
endforeach()
