// The walls' planned poses in the form that the spheres' kernels read.
#pragma once

#include "kernels/solvers/dem/wall_loads.cl"
#include "sim/world/wall_tables.hpp"
#include "sim/world/walls.hpp"

namespace talus {

class WallSchedule {
public:
    WallSchedule(const Scene& scene, const Walls& walls, const Space& space, double step);

    std::vector<kernels::WallPose> planned_poses() const;
    // For the probes of loads on walls: once, or for each planned step if the walls move.
    std::vector<kernels::WallGauge> planned_gauges() const;
    // No wall has come nearer to any point by more than this, in the step that ends at `step`.
    double approach_in(std::int64_t step) const;

private:
    const Scene& scene_;
    const Walls& walls_;
    const Space& space_;
    double step_;
    std::vector<Pose> frames_;
    std::vector<WallProbe> gauges_;
};

}  // namespace talus
