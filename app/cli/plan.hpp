// talus plan: a path for a rigid body among meshes.
#pragma once

#include <CLI/CLI.hpp>

#include "app/viewer/settings.hpp"
#include "sim/engine/execution.hpp"
#include "sim/plan/plan.hpp"

namespace talus {

struct PlanOptions {
    std::string problem;
    std::string out;
    std::string roadmap;
    std::string saved_roadmap;
    std::array<std::optional<PlanProblem::End>, 2> ends;
    PlanRequest request;
    ExecutionRequest execution;
    bool json = false;
    bool view = false;
    ViewSettings window;
    std::string screenshot;
    double share = 0;
};

void add_plan(CLI::App& app, PlanOptions& options);

}  // namespace talus
