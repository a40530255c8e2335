// The spheres' solver as the solvers beside it hold it, since a change during a run may replace it.
#pragma once

#include "sim/solvers/dem/solver.hpp"
#include "sim/world/moving_walls.hpp"

namespace talus {

using GranularHandle = const std::unique_ptr<GranularSolver>&;

inline WallPoseAt wall_poses_of(GranularHandle spheres) {
    return [&spheres](std::size_t wall, double time) { return spheres->wall_pose(wall, time); };
}

}  // namespace talus
