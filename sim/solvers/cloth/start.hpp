// Where cloths start, against the walls, the bodies and the periodic faces.
#pragma once

#include "sim/model/fabric.hpp"

namespace talus {

// As at rest, but that a vertex just on a thin wall takes a side: the upper one, or that of its neighbours. Throws
// BadInput for a cloth that starts through a wall or a body, does not fit a period, or has a pin that holds nothing.
std::vector<Vec3> starting_positions(const Scene& scene, const Fabric& fabric);

}  // namespace talus
