// Joint values that put a link where it is wanted, by Levenberg and Marquardt's damped least squares.
#pragma once

#include <span>

#include "sim/geometry/robot/robot.hpp"

namespace talus {

// What it leaves out is free.
struct LinkTarget {
    std::size_t link = 0;
    std::optional<Vec3> position = std::nullopt;
    std::optional<Rotation> orientation = std::nullopt;
    std::optional<Vec3> upright = std::nullopt;  // an axis of the link that is to point along z
};

struct Miss {
    double distance = 0;
    double angle = 0;
};

// Moves the values, within their limits, to the nearest least miss of all the targets. Returns that of the first.
Miss reach_for(const RobotModel& robot, std::span<const LinkTarget> targets, JointValues& values, double enough = 1e-9);

}  // namespace talus
