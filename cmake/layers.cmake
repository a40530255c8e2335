# The layers of sim, from the bottom up. Each is a target, and may include only those before it, the scheduler and the
# kernels. No solver includes another. tests/app/test_layers.py checks the includes against this list.
set(TALUS_LAYERS
  core geometry io scene model world
  solvers/dem solvers/sph solvers/rigid solvers/cloth solvers/mpm
  coupling engine plan api)

set(talus_layer_objects "")
foreach(layer IN LISTS TALUS_LAYERS)
  string(MAKE_C_IDENTIFIER "talus_${layer}" target)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS sim/${layer}/*.cpp)
  add_library(${target} OBJECT ${sources})
  target_link_libraries(${target} PRIVATE talus_scheduler fmt::fmt)
  talus_join(${target})
  list(APPEND talus_layer_objects $<TARGET_OBJECTS:${target}>)
endforeach()
target_link_libraries(talus_io PRIVATE ZLIB::ZLIB pugixml::pugixml urdfdom::urdfdom_model console_bridge::console_bridge)
target_link_libraries(talus_scene PRIVATE talus_toml)
target_link_libraries(talus_engine PRIVATE pugixml::pugixml)
target_link_libraries(talus_api PRIVATE nlohmann_json::nlohmann_json)
target_link_libraries(talus_plan PRIVATE nlohmann_json::nlohmann_json talus_toml)
talus_join_cold(talus_api calls sim/api/sim*.cpp sim/api/quer*.cpp sim/api/rec*.cpp)
talus_join_cold(talus_scene text sim/scene/keys/*.cpp sim/scene/*_scene.cpp sim/scene/reference.cpp
  sim/scene/difference.cpp)
