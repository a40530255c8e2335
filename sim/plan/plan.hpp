// Finds a path for a planning problem. docs/planning.md is the manual.
#pragma once

#include "sim/plan/problem.hpp"
#include "sim/plan/search.hpp"

namespace talus {

struct PlanResult : SearchReport {
    std::vector<Pose> path;  // from the start to the goal, both exactly; empty if time ran out

    std::vector<Roads::Row> rows() const;
};

// The path does not depend on the clock or the number of threads. Throws BadInput for ends that no path can have.
PlanResult plan_path(const collide::Engine& engine, const PlanProblem& problem, const PlanRequest& request);

}  // namespace talus
