#include "sim/scene/write_scene.hpp"

#include <sstream>

#include "sim/scene/keys/sections.hpp"

namespace talus {

std::string scene_to_toml(Scene scene) {
    std::ostringstream text;
    text << resolved_heading;
    Keys keys(scene, &text);
    codec::declare_scene(keys, scene);
    return std::move(text).str();
}

}  // namespace talus
