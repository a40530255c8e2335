// Finds a path for a robot with joints. docs/robots.md is the manual.
#pragma once

#include "sim/plan/arm/problem.hpp"
#include "sim/plan/search.hpp"

namespace talus {

struct ArmResult : SearchReport {
    std::vector<JointValues> path;  // from the start to the goal; empty if time ran out
    std::vector<double> times;      // of its rows, if it is timed
    double prepare_seconds = 0;     // before the search
    std::size_t link_pairs = 0;     // that are tested against each other
};

// The path does not depend on the clock or the number of threads. Throws BadInput for ends that no path can have.
ArmResult plan_arm(const collide::Engine& engine, ArmProblem problem, const PlanRequest& request, Notes& notes);

}  // namespace talus
