# What is installed with the program, and the Debian package that cpack makes of it all.
install(TARGETS talus)
install(TARGETS talus DESTINATION libexec/talus/x86-64-v3 COMPONENT wider EXCLUDE_FROM_ALL)
set(data ${CMAKE_INSTALL_DATADIR})

# The program writes these from its own flags.
function(talus_install_printed file folder)
  set(output ${PROJECT_BINARY_DIR}/printed/${folder}/${file})
  add_custom_command(TARGET talus POST_BUILD VERBATIM BYPRODUCTS ${output}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/printed/${folder}
    COMMAND talus ${ARGN} --out ${output})
  install(FILES ${output} DESTINATION ${data}/${folder})
endfunction()

if(NOT CMAKE_CROSSCOMPILING AND NOT TALUS_IS_WIDER_BUILD)
  talus_install_printed(talus.1 man/man1 print manual)
  talus_install_printed(talus bash-completion/completions print bash)
  talus_install_printed(_talus zsh/vendor-completions print zsh)
  talus_install_printed(talus.fish fish/vendor_completions.d print fish)
endif()

install(DIRECTORY scenes problems DESTINATION ${data}/talus)
install(FILES docs/scene.schema.json DESTINATION ${data}/talus)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
if(TARGET talus_viewer)
  install(FILES packaging/talus.desktop DESTINATION ${data}/applications)
  install(FILES packaging/talus.svg DESTINATION ${data}/icons/hicolor/scalable/apps)
  # These are found at run time.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libgl1, fonts-dejavu-core")
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The talus project")
  set(CPACK_PACKAGE_DESCRIPTION "talus runs on any OpenCL device and the host's threads at once. It has a viewer,\n\
a collision library and a motion planner.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "openmpi-bin, ffmpeg, ocl-icd-opencl-dev, libtbb-dev, zlib1g-dev, libfmt-dev, \
nlohmann-json3-dev, libpugixml-dev, liburdfdom-dev")
  if(TALUS_NATIVE)
    configure_file(cmake/package_builds.cmake package_builds.cmake @ONLY)
    set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_BINARY_DIR}/package_builds.cmake)
  endif()
  include(CPack)
endif()
