// Finds a path for a planning problem. docs/planning.md is the manual.
#pragma once

#include "sim/plan/problem.hpp"
#include "sim/plan/roads.hpp"

namespace talus {

enum class Planner { automatic, tree, roadmap, lazy };
inline constexpr std::array<std::string_view, 4> planner_names{"auto", "tree", "roadmap", "lazy"};

struct PlanRequest {
    Planner planner = Planner::automatic;
    std::uint64_t seed = 1;
    double seconds = 60;  // for the search
    Roads known = {};     // is asked first
    bool keeps_roads = false;
};

struct PlanResult {
    std::vector<Pose> path;         // from the start to the goal, both exactly; empty if time ran out
    std::string_view found_by;      // a planner's name, "straight" or "saved"
    double length = 0;              // the rms way of the robot's surface
    double first_length = 0;        // before the path was shortened
    double gap = 0;                 // that was left, in the same measure
    std::size_t poses = 0;          // that the search had
    std::size_t roadmap_edges = 0;  // that it checked
    double search_seconds = 0;
    Roads roads;  // where they are kept: the known ones, those of the search, and the path
};

// The path does not depend on the clock or the number of threads. Throws BadInput for ends that no path can have.
PlanResult plan_path(const collide::Engine& engine, const PlanProblem& problem, const PlanRequest& request);

}  // namespace talus
