// The density, the velocity and the stress of the grains on a grid. docs/files.md gives the sums.
#pragma once

#include "sim/scene/scene.hpp"

namespace talus {

class SphereSystem;

// A frame of the kind "grid", the same on every rank. Collective.
Frame coarse_grained(const FieldGrid& grid, const Scene& scene, const World& world, SphereSystem& spheres);

}  // namespace talus
