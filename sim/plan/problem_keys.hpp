// The keys that the problems of all kinds of robot have.
#pragma once

#include "sim/plan/arm/problem.hpp"
#include "sim/scene/keys/sections.hpp"

namespace talus {

Obstacle read_named_mesh(const Value& value, const Reading& reading);
// From the keys `obstacles`, and those of a scene at `time` but for the links of that robot.
std::vector<Obstacle> read_obstacles(const Section& root, const Reading& reading, const std::optional<Scene>& scene,
                                     const SceneRobot* robot = nullptr);
// A table with one shape and its pose, and with the other keys that the caller reads.
Solid read_solid(const Value& value, const Reading& reading, Names others = {});
Pose read_pose_keys(const Section& section, const Reading& reading);
// The scene of the key `scene`, if there is one. `entry` names the one of its `list` that is the robot. Its path is yet
// to be planned, so its key `motion` is not read.
std::optional<Scene> read_scene_of(const Section& root, const Reading& reading, const std::optional<Value>& entry,
                                   std::string_view list, std::string_view motion);

inline constexpr Range clearance_range{0, 1e15, "zero or a length"};

ArmProblem read_arm_problem(const Value& whole, const Reading& reading);

}  // namespace talus
