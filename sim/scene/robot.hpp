// Robots, as a scene gives them.
#pragma once

#include "sim/geometry/robot/robot.hpp"

namespace talus {

struct RobotFiles {
    std::filesystem::path urdf;
    std::optional<std::filesystem::path> srdf;
    Pose pose{};
    std::shared_ptr<const RobotModel> model = nullptr;  // in place; null in a scene read without its files
};

}  // namespace talus
