# What cmake --install puts in place: the program, and the collision library as talus::collide with its one header.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# All that these declare is promised to later releases, so keep them small. They are joined in this order.
set(public_headers sim/bad_input.hpp sim/geometry.hpp sim/mesh.hpp sim/pose.hpp sim/collide/collide.hpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${public_headers})
set(joined "#pragma once\n")
foreach(header IN LISTS public_headers)
  file(READ ${header} text)
  string(REGEX REPLACE "#pragma once\n|#include \"[^\n]*\n" "" text "${text}")
  string(APPEND joined "\n${text}")
endforeach()
file(CONFIGURE OUTPUT include/talus/collide.hpp CONTENT "@joined@" @ONLY)

add_library(talus_collide INTERFACE)
add_library(talus::collide ALIAS talus_collide)
set_target_properties(talus_collide PROPERTIES EXPORT_NAME collide)
target_compile_features(talus_collide INTERFACE cxx_std_20)
target_include_directories(talus_collide INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
target_link_libraries(talus_collide INTERFACE $<LINK_ONLY:talus_sim>)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/talus)
write_basic_package_version_file(talus-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(TARGETS talus)
install(TARGETS talus_collide talus_sim talus_scheduler talus_options EXPORT talus-targets
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT talus-targets NAMESPACE talus:: DESTINATION ${package_folder})
install(FILES cmake/talus-config.cmake ${PROJECT_BINARY_DIR}/talus-config-version.cmake DESTINATION ${package_folder})
install(DIRECTORY ${PROJECT_BINARY_DIR}/include/ TYPE INCLUDE)
