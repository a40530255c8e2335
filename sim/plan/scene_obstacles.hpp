// A scene's walls and bodies as meshes to plan among.
#pragma once

#include "sim/plan/arm/problem.hpp"
#include "sim/scene/scene.hpp"

namespace talus {

// The walls that are there at that time, where their motions have taken them, and the bodies where they start. Throws
// BadInput, at `origin`, for too many triangles.
std::vector<Obstacle> obstacles_of(const Scene& scene, double time, const Origin& origin, const SceneRobot* skipped);

}  // namespace talus
