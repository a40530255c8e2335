// Keeps matter on the two sides of a thin wall or body apart on the grid, where it is all of one field.
//
// A node gets a copy for each connected part of the matter that reaches it. Beyond the edge of a blade the matter is
// connected, so the cut ends there. A block's points are then split so that those of one patch agree on their copies.
#pragma once

#include "sim/solvers/mpm/sight.hpp"

namespace talus {

// It holds until the points have moved a cell, and needs them `sorted` if there is a cut. Returns the slots of the
// blocks as they then are. It is collective: ranks that share a node see the same matter around it, and so number its
// copies alike.
BlockSlots part_at_walls(PointSet& set, const Surroundings& around, const Scene& scene, bool& sorted);

}  // namespace talus
