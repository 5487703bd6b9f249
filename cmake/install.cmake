# The install. Its files find one another by relative paths, so it can be moved.

include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/kiln)
set(doc_dir ${CMAKE_INSTALL_DATAROOTDIR}/doc/kiln)
install(TARGETS kiln_static kiln_shared kiln_pack_sealed EXPORT kiln-targets)
add_custom_target(kiln_installed)  # builds what is installed, and no test
add_dependencies(kiln_installed kiln_static kiln_shared kiln_pack_sealed)
install(DIRECTORY include/kiln ${kiln_pack_include_dir} TYPE INCLUDE)
install(EXPORT kiln-targets NAMESPACE kiln:: DESTINATION ${package_dir})
write_basic_package_version_file(kiln-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/kiln-config.cmake cmake/shaders.cmake ${PROJECT_BINARY_DIR}/kiln-config-version.cmake
  DESTINATION ${package_dir})
install(FILES README.md CHANGELOG.md DESTINATION ${doc_dir})
install(DIRECTORY docs examples DESTINATION ${doc_dir})

function(kiln_install_pkgconfig name libs private_libs)
  file(RELATIVE_PATH prefix_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
  file(RELATIVE_PATH libdir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
  file(RELATIVE_PATH includedir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/kiln.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

set(runtime_flags ${kiln_cxx_runtime} ${kiln_system_libraries})
list(TRANSFORM runtime_flags PREPEND -l REGEX "^[^-/]")
list(JOIN runtime_flags " " runtime_flags)
kiln_install_pkgconfig(kiln "-L\${libdir} -lkiln" "${runtime_flags}")
# A linker that sees both libraries takes the shared one for -lkiln, whatever pkg-config was asked.
kiln_install_pkgconfig(kiln-static "\${libdir}/libkiln.a ${runtime_flags}" "")

if(TARGET kiln_cli_alone)
  install(TARGETS kiln_cli_alone)
  add_dependencies(kiln_installed kiln_cli_alone)
endif()

# makeshader takes along those of its libraries that are not the system's, such as a newer glslang.
if(NOT KILN_MAKESHADER)
  set(private_dir ${CMAKE_INSTALL_LIBDIR}/kiln)
  file(RELATIVE_PATH private_dir_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/kiln)
  set_target_properties(makeshader PROPERTIES INSTALL_RPATH $ORIGIN/${private_dir_from_bin})
  install(TARGETS makeshader EXPORT kiln-targets RUNTIME_DEPENDENCY_SET kiln_shader_compiler)
  install(RUNTIME_DEPENDENCY_SET kiln_shader_compiler
    PRE_EXCLUDE_REGEXES "^libgcc_s"
    POST_EXCLUDE_REGEXES "^(/usr)?/lib"
    DESTINATION ${private_dir})
  # conda-forge's C++ runtime is nine tenths debug information.
  install(CODE "set(kiln_private_dir [[${private_dir}]])\nset(kiln_strip [[${CMAKE_STRIP}]])")
  install(SCRIPT cmake/strip_private_libraries.cmake)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/notices.cmake)
