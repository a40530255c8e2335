// What every kind of robot is asked, and reports.
#pragma once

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
    bool is_timed = false;  // for a robot with joints
};

struct SearchReport {
    std::string_view found_by;      // a planner's name, "straight" or "saved"
    double length = 0;              // the rms way of a rigid robot's surface, or the way in joint space
    double first_length = 0;        // before the path was shortened
    double gap = 0;                 // that was left, in the same measure
    std::size_t poses = 0;          // that the search had
    std::size_t roadmap_edges = 0;  // that it checked
    double search_seconds = 0;
    Roads roads;  // where they are kept: the known ones, those of the search, and the path
};

}  // namespace talus
