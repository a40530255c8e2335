// The stresses of material points as the grid feels them. A cell has eight points and one node, so the points' own
// stresses also have patterns that exert no force, and those can be larger than the stress itself.
//
// Each node fits a linear field to the points that reach it, by least squares, and a point reads the fits of its nodes.
// Unlike a mean, that keeps a gradient right up to a surface.
#pragma once

#include "sim/solvers/mpm/point_set.hpp"

namespace talus {

// The pressure and von Mises' stress.
using StressPair = std::array<float, 2>;

// Collective. They are in the order of the points.
void feel_stresses(const PointSet& set, std::span<StressPair> stresses);

}  // namespace talus
