// A scene as TOML that reads back to the same values, from any folder.
#pragma once

#include <string>

#include "sim/scene/scene.hpp"

namespace talus {

std::string scene_to_toml(const Scene& scene);
// The section that names the files which its tables came from. Empty without any.
std::string sources_to_toml(const Scene& scene);

}  // namespace talus
