// Times a path: straight lines at trapezoidal speeds, joined by parabolic blends at its corners.
#pragma once

#include <functional>

#include "sim/geometry/robot/robot.hpp"

namespace talus {

struct Trajectory {
    std::vector<double> times;
    std::vector<JointValues> rows;
};

inline constexpr double time_between_rows = 0.01;

using MotionTest = std::function<bool(const JointValues& from, const JointValues& to)>;

// From rest to rest, in even steps of up to 0.01 s. A blend shrinks until the motions between its rows pass the test,
// and at the least is a stop at the corner, which has a row of its own. The path's own edges are taken to pass.
// No blend passes its corner at more than `most_cut`.
Trajectory trajectory_along(std::vector<JointValues> path, const RobotModel& robot, const JointValues& accelerations,
                            const MotionTest& is_free, double most_cut = HUGE_VAL);

}  // namespace talus
