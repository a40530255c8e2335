// Takes out of the walls' meshes the detail that the scene's matter cannot feel. docs/walls.md gives the tolerances.
#pragma once

#include "sim/model/granular_settings.hpp"

namespace talus {

void simplify_wall_meshes(Scene& scene, const GranularSettings& settings);

}  // namespace talus
