// A planning problem for a robot with joints.
#pragma once

#include "sim/geometry/robot/inverse_kinematics.hpp"

namespace talus {

struct Obstacle {
    std::string name;  // for messages
    Solid solid;
};

struct ArmProblem {
    struct End {
        JointValues joints;  // empty where it is a link's pose
        LinkTarget target;
        Origin origin;
    };
    struct Upright {
        std::size_t link;
        Vec3 axis;         // in the link's frame
        double tolerance;  // rad
        Origin origin;
    };

    // In place. A part that it holds is its last link.
    RobotModel robot;
    bool holds = false;
    std::vector<Obstacle> obstacles;
    std::vector<End> ends;  // the start, any stops on the way, and the goal
    std::optional<Upright> upright;
    double clearance = 0;
    JointValues accelerations;
    std::vector<std::filesystem::path> files;  // all that were read

    std::string name_of_end(std::size_t end) const {
        return end == 0 ? "the start" : end + 1 == ends.size() ? "the goal" : "via point " + std::to_string(end);
    }
    // Throws BadInput for ends that are outside the limits. Narrows the slides that have far more travel than it needs.
    void check_and_bound();
    // Such as: the link "hand".
    std::string name_of_link(std::size_t link) const;
};

}  // namespace talus
