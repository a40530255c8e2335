# The libraries that other projects link, talus::simulator and talus::collide, and what cmake --install puts in place.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# Joins source headers into an installed one. All that they declare is promised to later releases, so keep them small.
function(talus_public_library name preamble)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(joined "#pragma once\n${preamble}")
  foreach(header IN LISTS ARGN)
    file(READ ${header} text)
    string(REGEX REPLACE "#pragma once\n|#include \"[^\n]*\n" "" text "${text}")
    string(APPEND joined "\n${text}")
  endforeach()
  file(CONFIGURE OUTPUT include/talus/${name}.hpp CONTENT "@joined@" @ONLY)

  add_library(talus_${name} INTERFACE)
  add_library(talus::${name} ALIAS talus_${name})
  set_target_properties(talus_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(talus_${name} INTERFACE cxx_std_20)
  target_include_directories(talus_${name} INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
  target_link_libraries(talus_${name} INTERFACE $<LINK_ONLY:talus_sim>)
endfunction()

talus_public_library(collide "" sim/core/bad_input.hpp sim/core/vectors.hpp sim/geometry/shape/mesh.hpp sim/core/pose.hpp sim/geometry/collide/collide.hpp)
talus_public_library(simulator "\n#include <talus/collide.hpp>\n" sim/api/table.hpp sim/api/simulator.hpp
  sim/api/recording_reader.hpp sim/api/queries.hpp)

# A wheel holds what cmake/python.cmake installs.
if(SKBUILD)
  return()
endif()
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/talus)
write_basic_package_version_file(talus-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(TARGETS talus_collide talus_simulator talus_sim talus_scheduler talus_options EXPORT talus-targets
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT talus-targets NAMESPACE talus:: DESTINATION ${package_folder})
install(FILES cmake/talus-config.cmake ${PROJECT_BINARY_DIR}/talus-config-version.cmake DESTINATION ${package_folder})
install(DIRECTORY ${PROJECT_BINARY_DIR}/include/ TYPE INCLUDE)
