// A sphere as even triangles.
#pragma once

#include "sim/geometry/shape/mesh.hpp"

namespace talus {

// An icosahedron whose triangles are quartered so many times. It faces outwards, and has the unit sphere's volume.
Mesh icosphere(int subdivisions);

}  // namespace talus
