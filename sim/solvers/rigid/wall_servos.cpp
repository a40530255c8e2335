// What a wall's servo has to know of exact bodies. They hardly give way, so it must slow down before it meets one.
#include "sim/core/disjoint_sets.hpp"
#include "sim/solvers/rigid/state.hpp"

namespace talus {
namespace {

// Calls `visit` with the pair, the point, its gap now, and how fast it closes: in the mean of the step, and at its end.
template <class Visit>
void for_each_gap(RigidState& state, bool has_stepped, const Visit& visit) {
    const auto counts = state.executor.read(state.counts[0]);
    const auto manifolds = state.executor.read(state.manifolds[0]);
    const auto solver_bodies = state.executor.read(state.solver_bodies);
    const auto body_velocities =
        has_stepped ? state.executor.read(state.body_velocities) : std::span<const kernels::BodyVelocity>();
    const auto way_of = [&](std::uint32_t body, const Vec3& arm) {
        return has_stepped ? vec_at(body_velocities[body].moved) + cross(vec_at(body_velocities[body].turned), arm)
                           : Vec3{};
    };
    const auto velocity_of = [&](std::uint32_t body, const Vec3& arm) {
        return has_stepped ? vec_at(body_velocities[body].velocity) + cross(vec_at(body_velocities[body].spin), arm)
                           : Vec3{};
    };
    for (std::size_t k = 0; k < state.pairs.size(); ++k) {
        const kernels::BodyPair& pair = state.pairs[k];
        const auto way = kernels::way_between(&state.step, &solver_bodies[pair.a], &solver_bodies[pair.b]);
        const Vec3 to_a{way.x, way.y, way.z};
        for (const kernels::ContactPoint& point : std::span(manifolds[k].points, counts[k])) {
            const Vec3 arm = vec_at(point.at);
            const auto along = [&](const auto& of) {
                return dot(of(pair.a, arm) - of(pair.b, arm + to_a), vec_at(point.normal));
            };
            visit(pair, point, point.gap - along(way_of), along(way_of) / state.plan.step, along(velocity_of));
        }
    }
}

BodiesAhead bodies_ahead_of(RigidState& state, std::uint32_t wall, const Servo& servo, bool has_stepped) {
    const std::uint32_t own = state.count() + wall;
    const auto presses = [](const kernels::ContactPoint& point) { return vec_at(point.impulse) != Vec3{}; };
    const double speed = dot(state.walls[wall].velocity, servo.direction);
    const double horizon = 2 * state.plan.step;
    DisjointSets pushed(state.ground());
    for_each_gap(state, has_stepped, [&](const kernels::BodyPair& pair, const auto& point, double gap, double, double) {
        if ((presses(point) || gap < 4 * speed * horizon) && state.moves(pair.a) &&
            (state.moves(pair.b) || pair.b == own))
            pushed.join(pair.a, pair.b);
    });
    BodiesAhead ahead;
    double weight = 0;
    for_each_gap(state, has_stepped,
                 [&](const kernels::BodyPair& pair, const auto& point, double gap, double mean, double last) {
                     const double closing = std::max(mean, last);
                     // The share of the wall's way that closes it.
                     double share = -dot(vec_at(point.normal), servo.direction);
                     if (pair.b == own && presses(point)) {
                         ahead.pressed_lag += mean * share;
                         weight += share * share;
                         return;
                     }
                     if (pair.b != own) {
                         const bool is_pushed =
                             pushed.of(pair.a) == pushed.of(own) || pushed.of(pair.b) == pushed.of(own);
                         share = is_pushed && speed > 0 && !presses(point) ? closing / speed : 0;
                     }
                     if (share < 0.1) return;
                     const double room = std::max(gap, 0.0) / share;
                     if (room - closing / share * horizon >= ahead.room - ahead.closing * horizon) return;
                     const double mass = state.builds[state.moves(pair.a) ? pair.a : pair.b].start.mass;
                     ahead.room = room;
                     ahead.closing = closing / share;
                     ahead.stiffness = mass / std::pow(state.step.substep, 2);
                 });
    ahead.presses = weight > 0 ? 1 : 0;
    if (weight > 0) ahead.pressed_lag /= weight;
    return ahead;
}

}  // namespace

const Servo* servo_of(const Wall& wall) {
    for (const WallMotion& motion : wall.motions) {
        if (const auto* servo = std::get_if<Servo>(&motion.kind)) return servo;
    }
    return nullptr;
}

double lookout_of(const RigidState& state, std::uint32_t wall) {
    const Servo* servo = servo_of(state.scene.walls[wall]);
    if (servo == nullptr) return 0;
    // Among spheres a servo keeps its speed for up to 16 of the bodies' steps.
    const double steps = state.scene.has_spheres() ? 32 : 4;
    return std::max(length(state.walls[wall].velocity), servo->max_speed.value_or(0)) * state.plan.step * steps;
}

void look_ahead_of_servos(RigidState& state, bool has_stepped) {
    for (std::uint32_t wall = 0; wall < state.walls.size(); ++wall) {
        if (const Servo* servo = servo_of(state.scene.walls[wall]))
            state.ahead[wall] = bodies_ahead_of(state, wall, *servo, has_stepped);
    }
}

}  // namespace talus
