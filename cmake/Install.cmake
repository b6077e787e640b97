# Installation, the files by which pkg-config and find_package know it, and the packages.
include(CMakePackageConfigHelpers)

set(config_directory ${CMAKE_INSTALL_LIBDIR}/cmake/belay)
install(TARGETS belay belay_static belay_shared belay_runtime_static belay_runtime_shared EXPORT belay)
install(DIRECTORY include/belay TYPE INCLUDE)
install(FILES docs/belay.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(DIRECTORY examples TYPE DOC PATTERN README.md EXCLUDE)

# In the source, docs/ lies beside the headers, the examples and the changelog. Once installed, the last two are in it.
file(RELATIVE_PATH headers_from_docs ${CMAKE_INSTALL_FULL_DOCDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(GLOB pages RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS docs/*.md CHANGELOG.md examples/*/README.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
foreach(page IN LISTS pages)
  file(READ ${page} text)
  string(REGEX REPLACE "]\\(([./]*)docs/" "](\\1" text "${text}")
  string(REGEX REPLACE "]\\(\\.\\./(examples/|CHANGELOG)" "](\\1" text "${text}")
  string(REPLACE "](../include/" "](${headers_from_docs}/" text "${text}")
  string(REGEX REPLACE "^docs/" "" name ${page})
  cmake_path(GET name PARENT_PATH folder)
  file(WRITE ${PROJECT_BINARY_DIR}/docs/${name} "${text}")
  install(FILES ${PROJECT_BINARY_DIR}/docs/${name} DESTINATION ${CMAKE_INSTALL_DOCDIR}/${folder})
endforeach()

install(EXPORT belay NAMESPACE belay:: FILE belayTargets.cmake DESTINATION ${config_directory})
write_basic_package_version_file(belayConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/belayConfig.cmake ${PROJECT_BINARY_DIR}/belayConfigVersion.cmake DESTINATION ${config_directory})

# A .pc file finds the prefix from its own place, so an unpacked tarball works wherever it is.
file(RELATIVE_PATH prefix_from_pc ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
foreach(name belay belay_runtime)
  configure_file(cmake/${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The belay authors")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libc6)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS binutils)
include(CPack)
