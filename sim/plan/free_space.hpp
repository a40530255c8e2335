// The poses of a problem's robot, in the form of the kernels, and what the planners ask about them on any thread.
#pragma once

#include "kernels/plan/poses.h"
#include "sim/geometry/collide/model.hpp"
#include "sim/plan/problem.hpp"

namespace talus {

using kernels::Placing;

class FreeSpace {
public:
    using State = Placing;

    // Throws BadInput for ends that no path can have.
    FreeSpace(const collide::Engine& engine, const PlanProblem& problem);

    Placing placing_of(const Pose& pose) const;
    // Within the bounds.
    Pose pose_of(const Placing& placing) const;
    kernels::PosePoint point_of(const Placing& placing) const { return kernels::point_of_pose(&robot, placing); }
    // The rms of how far the two move the robot's surface apart.
    float distance(const Placing& a, const Placing& b) const;

    // Along the motion between them.
    float length_between(const Placing& from, const Placing& to) const;
    static Placing between(const Placing& from, const Placing& to, float share);

    // With the robot at that pose.
    kernels::Meshes meshes_at(const Placing& placing) const;
    float free_share(const kernels::Course& course, const kernels::Margins& care, float& stretch) const;
    bool is_free(const Placing& from, const Placing& to, const kernels::Margins& care) const;

    bool is_good_shortcut(const Placing& from, const Placing& to) const {
        return is_free(from, to, {caution.clearance, berth, 0.2F * berth});
    }

    const collide::Hierarchy& obstacles() const { return models_[0].parts().hierarchy; }
    const collide::Hierarchy& body() const { return models_[1].parts().hierarchy; }
    bool is_in_bounds(const Pose& pose) const { return bounds_.clamp(pose.shift) == pose.shift; }

    kernels::Robot robot{};
    kernels::Margins caution{};
    float size = 0;   // the robot's radius about its middle
    float berth = 0;  // a usual distance to keep from the obstacles
    std::array<Placing, 2> ends{};

private:
    void measure_spreads();

    std::array<collide::Model, 2> models_;
    Box bounds_;
};

}  // namespace talus
