// What exact bodies do to walls, for servos, probes and the fields of meshes.
#include "sim/solvers/rigid/state.hpp"

namespace talus {
namespace {

// Calls `visit` with the place of each pair of a body and a wall, and its points.
template <class Visit>
void for_each_wall_manifold(RigidState& state, const Visit& visit) {
    const auto counts = state.executor.read(state.counts[0]);
    const auto manifolds = state.executor.read(state.manifolds[0]);
    for (std::uint32_t k = 0; k < state.pairs.size(); ++k) {
        if (state.pairs[k].b >= state.count() && counts[k] > 0) visit(k, std::span(manifolds[k].points, counts[k]));
    }
}

WallForce wall_force_at(const RigidState& state, const kernels::BodyPair& pair, const kernels::ContactPoint& point,
                        const Vec3& force) {
    return {pair.b - state.count(), state.bodies[pair.a].pose.shift + vec_at(point.at), force,
            dot(force, vec_at(point.normal))};
}

// From how far the body has moved and turned in the step.
double slip_at(RigidState& state, const kernels::BodyPair& pair, const kernels::ContactPoint& point,
               const WallForce& force) {
    const kernels::BodyVelocity& motion = state.executor.read(state.body_velocities)[pair.a];
    const WallSweep& wall = state.walls[force.wall];
    const Vec3 normal = vec_at(point.normal);
    const Vec3 own = (vec_at(motion.moved) + cross(vec_at(motion.turned), vec_at(point.at))) * (1 / state.plan.step);
    return slip_of(force.force, normal, state.surface_of(pair).friction,
                   own - wall.velocity_at(force.point - vec_at(motion.moved)) - wall.belt_at(normal));
}

}  // namespace

void RigidSolver::for_each_wall_force(const WallForceVisit& visit) {
    RigidState& state = *state_;
    const double substep = state.step.substep;
    for_each_wall_manifold(state, [&](std::uint32_t k, std::span<const kernels::ContactPoint> points) {
        for (const kernels::ContactPoint& point : points) {
            if (vec_at(point.impulse) == Vec3{}) continue;
            WallForce force = wall_force_at(state, state.pairs[k], point, vec_at(point.impulse) * (1 / substep));
            force.stiffness = state.builds[state.pairs[k].a].start.mass / (substep * substep);
            visit(force);
        }
    });
}

void report_wall_impulses(RigidState& state, const WallImpulseVisit& visit) {
    const auto sums = state.summed_pairs.empty() ? std::span<const kernels::ManifoldImpulses>()
                                                 : state.executor.read(state.summed_impulses);
    std::size_t next = 0;
    for_each_wall_manifold(state, [&](std::uint32_t k, std::span<const kernels::ContactPoint> points) {
        const bool solved = next < sums.size() && state.summed_pairs[next] == k;
        for (std::size_t index = 0; index < points.size(); ++index) {
            const Vec3 mean = solved ? vec_at(sums[next].at[index]) * (1 / state.plan.step)
                                     : vec_at(points[index].impulse) * (1 / double{state.step.substep});
            if (mean == Vec3{}) continue;
            WallForce force = wall_force_at(state, state.pairs[k], points[index], mean);
            if (solved) force.slip = slip_at(state, state.pairs[k], points[index], force);
            visit(force, state.plan.step);
        }
        next += solved ? 1 : 0;
    });
    for (const WallForce& force : state.wall_impacts) visit(force, state.plan.step);
}

}  // namespace talus
