// talus collide and talus plan as functions. Their answers are the commands' JSON. They throw BadInput.
#pragma once

#include <optional>
#include <string>
#include <variant>

#include "sim/core/bad_input.hpp"
#include "sim/geometry/shape/mesh.hpp"

namespace talus {

// x, y, z, qw, qx, qy, qz.
using PoseNumbers = std::array<double, 7>;

// As the commands' flags.
struct QueryPlace {
    std::string mode = "auto";
    std::string device = {};
    unsigned threads = 0;
};

struct CollideQuery {
    std::variant<std::string, Mesh> a;                   // a file, or the mesh itself
    std::optional<std::variant<std::string, Mesh>> b;    // without it, a is set against itself
    std::optional<PoseNumbers> pose = {};                // of b
    std::optional<std::vector<PoseNumbers>> poses = {};  // or else many
    std::string query = "intersect";
    std::optional<std::string> contacts = {};
    bool pairs = false;
    QueryPlace place = {};
};

std::string answer(const CollideQuery& query);

struct PlanQuery {
    std::string problem;  // a path, or the name of a shipped problem
    std::uint64_t seed = 1;
    double seconds = 60;
    std::string planner = "auto";
    std::optional<PoseNumbers> start = {};
    std::optional<PoseNumbers> goal = {};
    QueryPlace place = {};
    // As `start` and `goal`, for a robot with any number of joints.
    std::optional<std::vector<double>> start_values = {};
    std::optional<std::vector<double>> goal_values = {};
    bool timed = false;
};

// It has "path" too, which is empty if time ran out, and "notes".
std::string answer(const PlanQuery& query);

}  // namespace talus
