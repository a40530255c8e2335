// Robots, as a scene gives them.
#pragma once

#include "sim/geometry/robot/trajectory.hpp"

namespace talus {

struct RobotFiles {
    std::filesystem::path urdf;
    std::optional<std::filesystem::path> srdf;
    Pose pose{};
    std::shared_ptr<const RobotModel> model = nullptr;  // in place; null in a scene read without its files
};

// What a scene changes of one joint.
struct RobotDrive {
    std::string joint;
    std::optional<double> target = std::nullopt;
    std::optional<double> motor_limit = std::nullopt;
    Origin origin = {};
};

struct SceneRobot {
    std::string name;
    RobotFiles files;
    std::size_t material = 0;
    JointValues joints;  // at the start
    Trajectory follow;
    double from = 0;
    std::vector<RobotDrive> drives;
    std::vector<std::string> links;  // with `drives`, they name its parts where it is read without its files
    Origin origin;
    std::size_t first_body = 0;  // among the scene's groups
    std::size_t first_joint = 0;
};

}  // namespace talus
