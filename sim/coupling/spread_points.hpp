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

// How much of what a probe has read is on its side of a wall, from 1 down to 0 where the middle of that matter is
// behind it.
inline double share_in_sight(const VolumeGrid::Reading& reading, double width, const Vec3& normal, double distance) {
    const double ahead = distance + width * width * dot(reading.gradient(), normal) / reading.value.at[0];
    return std::clamp(0.6 + 2 * ahead / width, 0.0, 1.0);
}

// Of a probe from a flat surface, behind which it finds that share of matter. The logistic curve stands for the
// kernel's integral.
inline double distance_for_share(double share, double width) {
    share = std::clamp(share, 1e-4, 1 - 1e-4);
    return width / 1.65 * std::log((1 - share) / share);
}

}  // namespace talus
