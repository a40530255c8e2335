// Small planning problems, and an oracle for paths that rests on the library's exact distances.
#pragma once

#include "sim/plan/plan.hpp"
#include "tests/collide/shapes.hpp"

namespace talus {

inline PlanProblem problem_of(Mesh robot, Mesh obstacles, const Box& bounds, const Pose& start, const Pose& goal) {
    return {std::move(robot),
            {{"the test's obstacles", std::move(obstacles)}},
            bounds,
            {{{start, {"start"}}, {goal, {"goal"}}}}};
}

// A stick of 1 by 0.2 by 0.2 lies across a square hole in a wall with no thickness, and is to get to its other side.
inline PlanProblem hole_problem(double hole) {
    Mesh wall;
    for (int k = 0; k < 4; ++k) {
        const Rotation turn = Rotation::about({k * std::numbers::pi / 2, 0, 0});
        wall.append(sheet(turn({0, -hole / 2, hole / 2}), turn({0, 3, 0}), turn({0, 0, 3}), 1));
    }
    return problem_of(cuboid({{-0.1, -0.5, -0.1}, {0.1, 0.5, 0.1}}), wall, {{-1.5, -1, -1}, {1.5, 1, 1}},
                      {{}, {-1, 0.5, 0}}, {{}, {1, 0.5, 0.5}});
}

inline double reach_of(const Mesh& mesh) {
    return length(std::ranges::max(mesh.vertices, {}, [](const Vec3& vertex) { return length(vertex); }));
}

// Conservative advancement. It is 0 for a way that touches, and else the least distance that it came upon.
inline double least_distance(const collide::Model& obstacles, const collide::Model& robot, const Pose& from,
                             const Pose& to) {
    const double reach = reach_of(robot.mesh());
    double least = collide::separation(obstacles, robot, to).distance;
    for (double share = 0; share < 1;) {
        const double distance = collide::separation(obstacles, robot, pose_between(from, to, share)).distance;
        if (distance < 1e-6 * reach) return 0;
        least = std::min(least, distance);
        share += distance / travel_between(from, to, reach);
    }
    return least;
}

inline void expect_solves(const PlanProblem& problem, std::span<const Pose> path) {
    ASSERT_GE(path.size(), 2);
    EXPECT_LT(travel_between(path.front(), problem.ends[0].pose, 1), 1e-15);
    EXPECT_LT(travel_between(path.back(), problem.ends[1].pose, 1), 1e-15);
    const collide::Model obstacles(problem.all_obstacles());
    const collide::Model robot(problem.robot);
    for (std::size_t k = 1; k < path.size(); ++k) {
        ASSERT_EQ(problem.bounds.clamp(path[k].shift), path[k].shift) << k;
        ASSERT_GT(least_distance(obstacles, robot, path[k - 1], path[k]), problem.clearance) << k;
    }
}

inline std::vector<double> numbers_of(std::span<const Pose> path) {
    std::vector<double> numbers;
    for (const auto& [turn, at] : path)
        numbers.insert(numbers.end(), {at[0], at[1], at[2], turn.w, turn.v[0], turn.v[1], turn.v[2]});
    return numbers;
}

}  // namespace talus
