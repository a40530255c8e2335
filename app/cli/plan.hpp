// talus plan: a path for a rigid body, or for a robot with joints.
#pragma once

#include <CLI/CLI.hpp>

#include "app/viewer/settings.hpp"
#include "sim/engine/execution.hpp"
#include "sim/plan/search.hpp"

namespace talus {

struct PlanOptions {
    std::vector<std::string> problems;
    std::string out;
    std::string roadmap;
    std::string saved_roadmap;
    std::array<std::optional<std::vector<double>>, 2> ends;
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
