#include "sim/plan/free_space.hpp"

#include <cfloat>

#include "sim/geometry/shape/mass.hpp"

namespace talus {
namespace {

std::array<collide::Model, 2> models_of(const collide::Engine& engine, const PlanProblem& problem) {
    std::array<std::optional<collide::Model>, 2> models;
    collide::for_items(engine, 2, 1,
                       [&](std::size_t k) { models.at(k).emplace(k == 0 ? problem.all_obstacles() : problem.robot); });
    return {std::move(models[0].value()), std::move(models[1].value())};
}

}  // namespace

FreeSpace::FreeSpace(const collide::Engine& engine, const PlanProblem& problem)
    : models_(models_of(engine, problem)), bounds_(problem.bounds) {
    const collide::Hierarchy& still = obstacles();
    size = static_cast<float>(body().radius);
    collide::store(body().middle, robot.middle);
    for (const Vec3& vertex : problem.robot.vertices)
        robot.reach = std::max(robot.reach, static_cast<float>(1.00001 * length(vertex)));
    // Bounds far beyond the obstacles would only cost precision: a way round them needs the robot's own size.
    Box used = Box::about(still.middle, still.radius + 4 * robot.reach + 2 * problem.clearance);
    for (const PlanProblem::End& end : problem.ends) used.include(end.pose.shift, 2 * robot.reach);
    const Box kept{bounds_.clamp(used.min) - still.middle, bounds_.clamp(used.max) - still.middle};
    collide::store(kept.min, robot.low);
    collide::store(kept.max, robot.high);
    // Only a robot near the obstacles has pairs to test, but a long edge rounds its middle by its ends.
    const double span = still.radius + 2 * robot.reach + std::max(length(kept.min), length(kept.max)) / 4;
    robot.slack = static_cast<float>(32 * FLT_EPSILON * span);
    robot.unit = static_cast<float>(std::ldexp(1, -std::ilogb(span)));
    robot.stretch = 8 * size / std::sqrt(static_cast<float>(problem.robot.triangles.size()));
    // On fine meshes, the pairs of triangles within a distance grow with its fourth power.
    berth = std::min(0.01F * size, 0.04F * robot.stretch);
    measure_spreads();

    const double room =
        check_ends(problem, models_[0], models_[1], problem.clearance + 8 * robot.slack) - problem.clearance;
    for (std::size_t k = 0; k < 2; ++k) ends.at(k) = placing_of(problem.ends.at(k).pose);
    const auto least = static_cast<float>(std::min(2.5e-4 * size, room / 32));
    caution = {static_cast<float>(problem.clearance) + std::max(robot.slack, least), 0, least};
}

void FreeSpace::measure_spreads() {
    const MassProperties shell = mass_of_shell(models_[1].mesh());
    const double whole = (shell.moments[0] + shell.moments[1] + shell.moments[2]) / 2;
    collide::store(shell.frame.shift, robot.centre);
    for (std::size_t k = 0; k < 3; ++k) {
        Vec3 spread{};
        // A thin robot's turn about its length has to count for something.
        spread[k] = std::sqrt((1.003 * whole - shell.moments[k]) / shell.volume);
        collide::store(shell.frame.rotation(spread), robot.spreads[k]);
    }
}

Placing FreeSpace::placing_of(const Pose& pose) const {
    return kernels::placing_from(xyz_of<float>(pose.shift - obstacles().middle), static_cast<float>(pose.rotation.w),
                                 xyz_of<float>(pose.rotation.v));
}

Pose FreeSpace::pose_of(const Placing& placing) const {
    return {Rotation{placing.w, vec_at(placing.v)}.normalised(),
            bounds_.clamp(obstacles().middle + vec_at(placing.at))};
}

float FreeSpace::distance(const Placing& a, const Placing& b) const {
    const kernels::PosePoint from = point_of(a);
    const kernels::PosePoint to = point_of(b);
    float sum = 0;
    for (std::size_t k = 0; k < POSE_WORDS; ++k) sum += (to.word[k] - from.word[k]) * (to.word[k] - from.word[k]);
    return std::sqrt(sum);
}

float FreeSpace::length_between(const Placing& from, const Placing& to) const {
    // In parts, since the distance is a chord.
    float sum = 0;
    Placing last = from;
    for (const float share : {0.25F, 0.5F, 0.75F, 1.0F}) {
        const Placing next = between(from, to, share);
        sum += distance(std::exchange(last, next), next);
    }
    return sum;
}

Placing FreeSpace::between(const Placing& from, const Placing& to, float share) {
    const kernels::Course course = kernels::course_between(from, to);
    return kernels::placing_along(&course, share);
}

kernels::Meshes FreeSpace::meshes_at(const Placing& placing) const {
    const collide::Hierarchy& a = obstacles();
    const collide::Hierarchy& b = body();
    return {a.nodes.data(), b.nodes.data(), a.triangles.data(), b.triangles.data(),
            kernels::relation_at(&robot, &placing)};
}

float FreeSpace::free_share(const kernels::Course& course, const kernels::Margins& care, float& stretch) const {
    kernels::Meshes meshes = meshes_at(course.from);
    return kernels::free_share(&meshes, &robot, &course, care, false, &stretch);
}

bool FreeSpace::is_free(const Placing& from, const Placing& to, const kernels::Margins& care) const {
    kernels::Meshes meshes = meshes_at(from);
    return kernels::is_free_between(&meshes, &robot, from, to, care);
}

}  // namespace talus
