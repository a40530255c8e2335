// Throws a new ball into a running simulation.
#pragma once

#include "sim/engine/engine.hpp"

namespace talus {

// Its size, density and speed fit the scene. It flies along `direction`, or another way where that has no room.
// In a scene with spheres it is one of them, and otherwise an exact body. Returns it as it starts. Throws BadInput if
// there is no room for it near the target.
Sphere throw_ball_at(Engine& engine, const Vec3& target, const Vec3& direction);

}  // namespace talus
