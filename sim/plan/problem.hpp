// A planning problem: a rigid robot among meshes, and where it is to go.
#pragma once

#include <filesystem>
#include <variant>

#include "sim/core/bad_input.hpp"
#include "sim/core/embedded.hpp"
#include "sim/geometry/collide/collide.hpp"
#include "sim/plan/arm/problem.hpp"

namespace talus {

struct PlanProblem {
    struct End {
        Pose pose;
        Origin origin;
    };
    struct Obstacle {
        std::string name;  // for messages
        Mesh mesh;
    };

    Mesh robot;
    std::vector<Obstacle> obstacles;
    Box bounds;               // on the robot's origin
    std::array<End, 2> ends;  // the start and the goal
    double clearance = 0;
    std::vector<std::filesystem::path> files = {};  // all that were read

    Mesh all_obstacles() const;
};

using AnyProblem = std::variant<PlanProblem, ArmProblem>;

// The files of problems/, embedded at build time.
std::span<const EmbeddedFile> shipped_problems();

// `name` is a path or the name of a shipped problem. Throws BadInput.
AnyProblem read_problem(const std::string& name, Notes& notes);

// Refuses an end that is out of bounds, within `least_gap` of an obstacle, or inside one that the other is not in.
// Returns the smaller of their distances.
double check_ends(const PlanProblem& problem, const collide::Model& obstacles, const collide::Model& robot,
                  double least_gap);

}  // namespace talus
