// Builds the trees of kernels/plan/arm/pieces.h.
#pragma once

#include <span>

#include "kernels/plan/arm/pieces.h"
#include "sim/geometry/robot/solid.hpp"

namespace talus {

struct PieceForest {
    std::vector<kernels::Piece> pieces;
    std::vector<float> hull_points;

    // Returns its root. The groups of its meshes get convex hulls.
    std::uint32_t add_link(std::span<const Solid> solids);
    // Swollen by the clearance. Returns the number of roots, which come first.
    std::uint32_t add_obstacles(std::span<const Solid> solids, double clearance);
};

}  // namespace talus
