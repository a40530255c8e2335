// The points of some continua on a VolumeGrid: those near its probes, and the loads that the probes give them.
#pragma once

#include "sim/coupling/volume_grid.hpp"
#include "sim/solvers/mpm/solver.hpp"

namespace talus {

class SpreadPoints {
public:
    // `kinds` has the values of a unit of each continuum's volume, with 0 for the first of one that is left out. The
    // second to the fourth are multiplied by the velocity.
    SpreadPoints(ContinuumSolver& continua, const char* task, double width, std::vector<VolumeGrid::Values> kinds);

    // A probe outside this finds nothing. It has no end along a periodic axis.
    Box reach() const;
    // As the points were that much earlier.
    void spread(std::span<const Vec3> probes, double early);
    // After the grid's push(): adds its forces, times that.
    void add_loads(double factor, std::vector<PointLoad>& loads) const;
    std::uint32_t continuum_near(std::uint32_t probe) const;

    VolumeGrid grid;

private:
    ContinuumSolver& continua_;
    std::vector<VolumeGrid::Values> kinds_;
    // A point that is wider than a cell of the grid is several sources. These are their ways from it, in its spacings.
    std::vector<Vec3> parts_;
    std::vector<LentPoint> points_;
    std::vector<Vec3> sources_;
};

// Of a probe from a flat surface, behind which it finds that share of matter. The logistic curve stands for the
// kernel's integral.
inline double distance_for_share(double share, double width) {
    share = std::clamp(share, 1e-4, 1 - 1e-4);
    return width / 1.65 * std::log((1 - share) / share);
}

// How much of what a probe has read is on its side of a wall, from 1 down to 0 where the middle of that matter is
// behind it. The gradient gives the way to that middle, which is too short at the rim of the kernel.
inline double share_in_sight(const VolumeGrid::Reading& reading, double width, const Vec3& normal, double distance) {
    const Vec3 way = reading.gradient() * (width * width / reading.value.at[0]);
    const double at_rim = std::clamp(2 * length(way) / width - 2, 0.0, 1.0);
    const double further = std::max(distance_for_share(reading.value.at[0], width) / (length(way) + 1e-30) - 1, 0.0);
    const double ahead = distance + dot(way, normal) * (1 + at_rim * further);
    return std::clamp(0.1 + 2 * ahead / width, 0.0, 1.0);
}

}  // namespace talus
