// Refuses a start or a goal that no path can have.
#include <fmt/format.h>

#include "sim/core/disjoint_sets.hpp"
#include "sim/core/world_box.hpp"
#include "sim/plan/problem.hpp"

namespace talus {
namespace {

// How often the mesh's closed pieces wind round the point. Only an open piece gives a part of a turn.
long winding_of(const Mesh& mesh, const Vec3& point) {
    DisjointSets pieces(mesh.vertices.size());
    for (const auto& [a, b, c] : mesh.triangles) {
        pieces.join(a, b);
        pieces.join(a, c);
    }
    std::vector<double> turns(mesh.vertices.size());
    for (std::size_t k = 0; k < mesh.triangles.size(); ++k) {
        const Corners at = mesh.corners(k);
        const Vec3 a = unit(at[0] - point);
        const Vec3 b = unit(at[1] - point);
        const Vec3 c = unit(at[2] - point);
        turns[pieces.of(mesh.triangles[k][0])] +=
            std::atan2(dot(a, cross(b, c)), 1 + dot(a, b) + dot(b, c) + dot(c, a)) / (2 * std::numbers::pi);
    }
    long sum = 0;
    for (const double each : turns) sum += std::abs(each - std::round(each)) < 1e-6 ? std::lround(each) : 0;
    return sum;
}

const std::string& obstacle_with(const PlanProblem& problem, std::size_t triangle) {
    std::size_t k = 0;
    for (; triangle >= problem.obstacles[k].mesh.triangles.size(); ++k)
        triangle -= problem.obstacles[k].mesh.triangles.size();
    return problem.obstacles[k].name;
}

}  // namespace

double check_ends(const PlanProblem& problem, const collide::Model& obstacles, const collide::Model& robot,
                  double least_gap) {
    const auto refuse = [&](std::size_t k, const std::string& cause, const std::string& remedy) {
        const auto& [pose, origin] = problem.ends.at(k);
        throw BadInput(
            origin, fmt::format("the {}, at [{:g}], {}", k == 0 ? "start" : "goal", fmt::join(pose.shift, ", "), cause),
            remedy);
    };
    double tightest = HUGE_VAL;
    for (std::size_t k = 0; k < 2; ++k) {
        const Pose& pose = problem.ends.at(k).pose;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (problem.bounds.clamp(pose.shift)[axis] != pose.shift[axis])
                refuse(k,
                       fmt::format("is out of bounds: {} must be from {:g} to {:g}", axis_names[axis],
                                   problem.bounds.min[axis], problem.bounds.max[axis]),
                       "move it, or widen min and max");
        }
        const collide::Separation gap = collide::separation(obstacles, robot, pose);
        const std::string place =
            fmt::format("{} at [{:.6g}]", obstacle_with(problem, gap.triangles[0]), fmt::join(gap.points[0], ", "));
        if (gap.distance == 0) refuse(k, "collides with " + place, "move it clear; touching counts");
        if (gap.distance < least_gap)
            refuse(k, fmt::format("is only {:.3g} from {}", gap.distance, place),
                   fmt::format("leave {:.4g} or more, for {}rounding", 1.001 * least_gap,
                               problem.clearance > 0 ? "the clearance and " : ""));
        tightest = std::min(tightest, gap.distance);
    }
    for (const auto& [name, mesh] : problem.obstacles) {
        std::array<long, 2> windings{};
        for (std::size_t k = 0; k < 2; ++k)
            windings.at(k) = std::abs(winding_of(mesh, problem.ends.at(k).pose(problem.robot.corners(0)[0])));
        if (windings[0] != windings[1])
            refuse(windings[0] > windings[1] ? 0 : 1, "collides: it lies wholly inside a closed part of " + name,
                   "move it out");
    }
    return tightest;
}

}  // namespace talus
