// Bodies made of particles that start within something. Their springs would throw them out, or their spheres would
// lock with those of another body, so they are moved clear before the start.
#pragma once

#include "sim/scene/scene.hpp"

namespace talus {

// How far to move each of the scene's bodies; empty if none needs it. Throws BadInput if there is no room.
std::vector<Vec3> part_bodies(const Scene& scene, Notes& notes);

}  // namespace talus
