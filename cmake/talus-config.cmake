# Read by find_package(talus), for the targets talus::simulator and talus::collide.
include(CMakeFindDependencyMacro)
foreach(package OpenCL TBB Threads ZLIB fmt nlohmann_json pugixml urdfdom)
  find_dependency(${package})
endforeach()
include(${CMAKE_CURRENT_LIST_DIR}/talus-targets.cmake)
