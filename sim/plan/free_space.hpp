// The poses of a problem's robot, in the form of the kernels, and what the planners ask about them on any thread.
#pragma once

#include "kernels/plan/poses.h"
#include "sim/geometry/collide/model.hpp"
#include "sim/plan/problem.hpp"

namespace talus {

using kernels::Placing;

inline std::size_t any_under(std::size_t count, std::uint64_t& random) {
    return std::min(static_cast<std::size_t>(kernels::next_random(&random) * static_cast<float>(count)), count - 1);
}

// Poses as the points that kernels::nearest_poses() scans.
class PoseIndex {
public:
    void add(const kernels::PosePoint& point);
    std::uint32_t nearest(const kernels::PosePoint& to) const {
        return kernels::nearest_poses(words_.data(), count_, to, 1).index[0];
    }
    const std::vector<float>& words() const { return words_; }

private:
    std::vector<float> words_;
    std::uint32_t count_ = 0;
};

class FreeSpace {
public:
    // Throws BadInput for ends that no path can have.
    FreeSpace(const collide::Engine& engine, const PlanProblem& problem);

    Placing placing_of(const Pose& pose) const;
    // Within the bounds.
    Pose pose_of(const Placing& placing) const;
    kernels::PosePoint point_of(const Placing& placing) const { return kernels::point_of_pose(&robot, placing); }
    // The rms of how far the two move the robot's surface apart.
    float distance(const Placing& a, const Placing& b) const;

    // With the robot at that pose.
    kernels::Meshes meshes_at(const Placing& placing) const;
    float free_share(const kernels::Course& course, const kernels::Margins& care, float& stretch) const;
    bool is_free(const Placing& from, const Placing& to, const kernels::Margins& care) const;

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
