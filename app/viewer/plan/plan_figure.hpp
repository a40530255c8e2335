// A planned motion as the window shows it, for either kind of robot.
#pragma once

#include "sim/api/query_plans.hpp"

namespace talus {

struct PlanFigure {
    using Row = Roads::Row;

    const PlanAnswer& answer;
    Mesh obstacles = {};
    std::vector<Mesh> parts = {};
    std::vector<Row> ends = {};        // the start, and the goal if that is known
    std::vector<double> travels = {};  // to each row of the path, in any unit
    std::vector<JointVariable> joints = {};

    std::function<std::vector<Pose>(const Row&)> poses_at = {};  // of the parts
    std::function<Row(const Row&, const Row&, double share)> between = {};
    // The point that draws the path and the roads.
    std::function<Vec3(const Row&)> marker_at = {};
    // What collides there, in words.
    std::function<std::string(const Row&)> touch_at = {};
};

PlanFigure figure_of(const AnyProblem& problem, const PlanAnswer& answer);

}  // namespace talus
