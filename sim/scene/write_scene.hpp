// A scene as TOML that reads back to the same values, from any folder.
#pragma once

#include <string>

#include "sim/scene/scene.hpp"

namespace talus {

inline constexpr std::string_view resolved_heading = "# A resolved scene, with its defaults and tables written out.";

std::string scene_to_toml(Scene scene);

}  // namespace talus
