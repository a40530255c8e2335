// The surface of a fluid as a closed mesh, from its particles alone.
#pragma once

#include <span>

#include "sim/geometry/shape/mesh.hpp"

namespace talus {

// It lies where a smooth count of the particles has fallen to half of what it is inside, and faces outwards. `cell` is
// about the size of a triangle. Time and memory follow the number of particles, however far apart they are.
Mesh surface_of(std::span<const Vec3> particles, double spacing, double cell);

}  // namespace talus
