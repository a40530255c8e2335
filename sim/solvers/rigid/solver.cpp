#include "sim/solvers/rigid/solver.hpp"

#include <fmt/core.h>

#include "scheduler/parallel.hpp"
#include "sim/geometry/collide/common.hpp"
#include "sim/model/materials.hpp"
#include "sim/solvers/rigid/impacts.hpp"

namespace talus {
namespace {

using collide::store;

// Of the speed of a fall through the body's thickness.
constexpr double quiet_speed = 1e-3;

void start_courses(RigidState& state) {
    for (std::uint32_t index = 0; index < state.count(); ++index)
        state.courses[index] = {state.bodies[index].pose.rotation};
    const auto hold = [&](std::uint32_t body) {
        if (body < state.count()) state.courses[body].held = true;
    };
    const auto counts = state.executor.read(state.counts[0]);
    for (std::uint32_t k = 0; k < state.pairs.size(); ++k) {
        if (!state.has_rows(k, counts[k])) continue;
        hold(state.pairs[k].a);
        hold(state.pairs[k].b);
    }
    for (const JointBuild& joint : state.joint_builds) {
        if (state.holds(joint)) std::ranges::for_each(joint.bodies, hold);
    }
}

void start_motions(RigidState& state) {
    start_courses(state);
    state.kicks.renew(state.count());
    const auto body_velocities = state.executor.write(state.body_velocities);
    const auto kicks = state.executor.write(state.kicks);
    const double share = 1 / static_cast<double>(state.settings.substeps);
    for_items(state.executor, "load bodies", state.count(), 2 * body_grain, [&](std::uint32_t index) {
        const BodyState& body = state.bodies[index];
        body_velocities[index] = {};
        kicks[index] = {};
        if (!state.moves(index) || body.asleep != 0 || body.gone != 0) return;
        store(body.velocity, body_velocities[index].velocity);
        const Vec3 spin = state.spin_from(index, body.momentum);
        const Vec3& per = state.builds[index].per_moment;
        Course& course = state.courses[index];
        if (course.held && (per[0] != per[1] || per[1] != per[2]))
            course.precession =
                spin_with(turned_freely(course.from, per, body.momentum * state.plan.step), per, body.momentum) - spin;
        // Each substep then moves it with the spin of its middle.
        store(spin - course.precession * (share / 2), body_velocities[index].spin);
        store((state.gravity * state.plan.step + body.impulse.force * (1 / state.builds[index].start.mass)) * share,
              kicks[index].push);
        store((state.spin_from(index, body.impulse.torque) + course.precession) * share, kicks[index].push + 4);
    });
    std::ranges::fill(body_velocities.subspan(state.count(), state.walls.size() + 1), kernels::BodyVelocity{});
    for (std::size_t wall = 0; wall < state.walls.size(); ++wall) {
        store(state.walls[wall].velocity, body_velocities[state.count() + wall].velocity);
        store(state.walls[wall].spin, body_velocities[state.count() + wall].spin);
    }
}

// False if it has blown up.
bool move_body(RigidState& state, std::uint32_t index, const kernels::BodyVelocity& motion) {
    BodyState& body = state.bodies[index];
    const BodyView& build = state.builds[index].start;
    const double step = state.plan.step;
    const Wrench impulse = std::exchange(body.impulse, {});
    const Course& course = state.courses[index];
    const bool is_free = !course.held;
    const Vec3 before = body.pose.shift;
    Vec3 mean_spin = vec_at(motion.turned) * (1 / step) - course.precession * 0.5;
    if (is_free) {
        // In double precision, and exactly for a steady force.
        const Vec3 gain = state.gravity * step + impulse.force * (1 / build.mass);
        body.pose.shift = body.pose.shift + (body.velocity + gain * 0.5) * step;
        body.velocity = body.velocity + gain;
        mean_spin = state.spin_from(index, body.momentum + impulse.torque * 0.5);
        body.momentum = body.momentum + impulse.torque;
    } else {
        body.pose.shift = body.pose.shift + vec_at(motion.moved);
        body.velocity = vec_at(motion.velocity);
        body.momentum =
            state.momentum_from(index, vec_at(motion.spin) - course.precession * (1 - state.step.substep / (2 * step)));
    }
    if (const auto across = build.form->across) {
        body.pose.shift[*across] = before[*across];
        body.velocity[*across] = 0;
        for (const std::size_t axis : {(*across + 1) % 3, (*across + 2) % 3}) body.momentum[axis] = mean_spin[axis] = 0;
    }
    const double speed = length(body.velocity) + length(mean_spin) * build.reach();
    if (!(speed < 1e12)) return false;
    body.pose.rotation = state.rotation_after(index, mean_spin * step);
    body.pose.shift = state.scene.world.wrap(body.pose.shift);
    const bool quiet = state.scene.rigid.sleep && !is_free &&
                       speed + length(vec_at(motion.moved)) / step <
                           quiet_speed * std::sqrt(4 * length(state.gravity) * build.form->shape.core);
    body.quiet = quiet ? body.quiet + step : 0;
    return true;
}

// In one wait.
void fetch_results(RigidState& state) {
    std::vector results{reads(state.body_velocities), reads(state.joint_rows), reads(state.summed_impulses)};
    if (state.sums_wall_impulses) results.push_back(reads(state.manifolds[0]));
    state.executor.fetch(results);
}

std::optional<std::uint32_t> move_bodies(RigidState& state) {
    const auto body_velocities = state.executor.read(state.body_velocities);
    std::uint32_t wild = 0;
    for_items(state.executor, "place bodies", state.count(), body_grain, [&](std::uint32_t index) {
        const BodyState& body = state.bodies[index];
        if (state.moves(index) && body.asleep == 0 && body.gone == 0 &&
            !move_body(state, index, body_velocities[index]))
            kernels::atomic_max(&wild, ~state.builds[index].start.id);
    });
    return wild == 0 ? std::nullopt : std::optional(~wild);
}

// Calls `visit` with each point and its pair.
template <class Visit>
void for_each_point(RigidState& state, const Visit& visit) {
    const auto counts = state.executor.read(state.counts[0]);
    const auto manifolds = state.executor.read(state.manifolds[0]);
    for (std::size_t k = 0; k < state.pairs.size(); ++k) {
        for (const kernels::ContactPoint& point : std::span(manifolds[k].points, counts[k]))
            visit(point, state.pairs[k]);
    }
}

std::vector<std::uint32_t> places_in(const RigidState& state) {
    std::vector<std::uint32_t> places(state.scene.body_count(), NONE);
    for (std::uint32_t index = 0; index < state.count(); ++index)
        places[state.builds[index].start.id - state.plan.first_id] = index;
    return places;
}

}  // namespace

RigidSolver::RigidSolver(Executor& executor, const Scene& scene, const RigidPlan& plan)
    : state_(std::make_unique<RigidState>(executor, scene, plan)), places_(places_in(*state_)) {
    set_constants();
}

RigidSolver::~RigidSolver() = default;

void RigidSolver::start(Notes& notes) {
    see_world(0);
    find_bounds(*state_);
    find_contacts(*state_);
    look_ahead_of_servos(*state_, false);
    warn_of_overlaps(notes);
}

void RigidSolver::set_constants() {
    RigidState& state = *state_;
    const std::size_t count = state.scene.materials.size();
    std::vector<bool> used(count);
    for (const BodyBuild& build : state.builds) used[build.start.material] = true;
    const bool full = std::exchange(state.step.resists_rolling, 0) != 0;
    state.surface_table.clear();
    for (std::size_t k = 0; k < count * count; ++k) {
        const PairProperties pair = pair_properties(state.scene, k / count, k % count);
        const auto [friction, rolling, twisting] =
            narrowed({pair.friction, pair.rolling_friction, pair.twisting_friction});
        // The pull-off force of Johnson, Kendall and Roberts.
        const auto pull_off = static_cast<float>(3 * std::numbers::pi * pair.surface_energy);
        state.surface_table.push_back(
            {friction, static_cast<float>(pair.restitution), rolling, twisting, pull_off, {}});
        if (used[k / count] && rolling + twisting + pull_off > 0) state.step.resists_rolling = 1;
    }
    state.executor.assign(state.surfaces, state.surface_table);
    if (!full) state.executor.assign(state.couples[0], std::vector<kernels::Couple>(state.pairs.size() + 1));
    for (BodyState& body : state.bodies) body.quiet = 0;
}

void RigidSolver::warn_of_overlaps(Notes& notes) {
    RigidState& state = *state_;
    double deepest = 0.02;
    std::optional<kernels::BodyPair> worst;
    for_each_point(state, [&](const kernels::ContactPoint& point, const kernels::BodyPair& pair) {
        const auto core = [&](std::uint32_t body) {
            return body < state.count() ? state.builds[body].start.form->shape.core : FAR_AWAY;
        };
        const double share = -point.gap / (2 * std::min(core(pair.a), core(pair.b)));
        if (share > deepest) worst = pair;
        deepest = std::max(deepest, share);
    });
    if (!worst) return;
    const auto describe = [&](std::uint32_t index) {
        if (index >= state.count()) return "the wall of " + state.scene.walls[index - state.count()].origin.text();
        const BodyBuild& build = state.builds[index];
        return fmt::format("body {} (from {})", build.start.id, state.scene.bodies[build.group].origin.text());
    };
    notes.push_back(
        fmt::format("{} and {} start with an overlap of {:.0f}% of a body's thickness, and will be eased apart",
                    describe(worst->a), describe(worst->b), 100 * deepest));
}

void RigidSolver::see_world(double time) {
    RigidState& state = *state_;
    const Vec3 gravity = state.scene.gravity_at(time + state.plan.step / 2);
    std::vector<WallSweep> walls = state.plan.walls.sweeps(time, state.plan.step);
    if (gravity != state.gravity ||
        !std::ranges::equal(walls, state.walls, {}, &WallSweep::present, &WallSweep::present)) {
        for (BodyState& body : state.bodies) body.quiet = 0;
    }
    state.gravity = gravity;
    store(gravity, state.step.gravity);
    state.step.gain = static_cast<float>(length(gravity) * state.plan.step);
    state.walls = std::move(walls);
}

std::optional<std::uint32_t> RigidSolver::step(double time) {
    RigidState& state = *state_;
    see_world(time);
    time_joints(state, time);
    bool still = std::ranges::none_of(state.walls, &WallSweep::moves);
    for (std::uint32_t index = 0; still && index < state.count(); ++index) {
        const BodyState& body = state.bodies[index];
        still = !state.moves(index) || body.gone != 0 || (body.asleep != 0 && body.quiet > 0);
    }
    state.sums_wall_impulses = on_wall_impulse != nullptr;
    state.summed_pairs.clear();
    state.wall_impacts.clear();
    state.duration += state.plan.step;
    if (still) {
        rest_joints(state);
    } else {
        find_bounds(state);
        find_contacts(state);
        settle_islands(state);
        Impacts impacts(state);
        link_contacts(state);
        prepare_joints(state, time);
        start_motions(state);
        solve_constraints(state, impacts);
        fetch_results(state);
        if (const auto wild = move_bodies(state)) return wild;
        finish_joints(state);
        look_ahead_of_servos(state, true);
    }
    if (on_wall_impulse) report_wall_impulses(state, on_wall_impulse);
    if (!still || !state.scene.outlets.empty()) remove_departed(time + state.plan.step);
    return std::nullopt;
}

void RigidSolver::remove_departed(double time) {
    RigidState& state = *state_;
    const Scene& scene = state.scene;
    bool any = false;
    for (std::uint32_t index = 0; index < state.count(); ++index) {
        BodyState& body = state.bodies[index];
        // A robot does not come apart where it reaches over an outlet, or out of the world.
        if (!state.moves(index) || body.gone != 0 || scene.bodies[state.builds[index].group].is_of_robot) continue;
        const std::optional<std::size_t> outlet = outlet_at(scene, body.pose.shift, time);
        if (!outlet && scene.world.box.clamp(body.pose.shift) == body.pose.shift) continue;
        const BodyView& build = state.builds[index].start;
        departures_.push_back(
            {build.id, outlet, build.material, build.mass, body.pose.shift, 0, static_cast<float>(build.radius())});
        body.gone = 1;
        any = any || body.asleep != 0;
    }
    for (std::size_t index = 0; any && index < state.bodies.size(); ++index) state.bodies[index].quiet = 0;
}

void RigidSolver::push(std::uint32_t id, const Wrench& impulse) {
    const std::uint32_t place = id - state_->plan.first_id;
    if (place >= places_.size() || !state_->moves(places_[place])) return;
    BodyState& body = state_->bodies[places_[place]];
    body.impulse = body.impulse + impulse;
    if (impulse.force != Vec3{} || impulse.torque != Vec3{}) body.quiet = 0;
}

void RigidSolver::displace(std::uint32_t id, const Vec3& shift, const Vec3& turn) {
    const std::uint32_t place = id - state_->plan.first_id;
    if (place >= places_.size() || !state_->moves(places_[place])) return;
    Pose& pose = state_->bodies[places_[place]].pose;
    pose = {Rotation::about(turn) * pose.rotation, pose.shift + shift};
}

void RigidSolver::replace(const BodyView& view, bool is_removed) {
    const std::uint32_t place = view.id - state_->plan.first_id;
    if (place >= places_.size() || places_[place] == NONE) return;
    BodyState& body = state_->bodies[places_[place]];
    body.pose = view.pose;
    body.velocity = view.velocity;
    body.momentum = view.angular_momentum();
    body.gone = is_removed ? 1 : 0;
    body.quiet = 0;
}

std::vector<BodyView> RigidSolver::views() const {
    const RigidState& state = *state_;
    std::vector<BodyView> all;
    all.reserve(state.count());
    for (std::uint32_t index = 0; index < state.count(); ++index) {
        const BodyView& start = state.builds[index].start;
        if (state.bodies[index].gone == 0 && !start.form->is_bare) all.push_back(view_of(start.id));
    }
    return all;
}

BodyView RigidSolver::view_of(std::uint32_t id) const {
    const std::uint32_t index = places_[id - state_->plan.first_id];
    const BodyState& body = state_->bodies[index];
    BodyView view = state_->builds[index].start;
    view.pose = body.pose;
    view.velocity = body.velocity;
    view.spin = state_->spin_from(index, body.momentum);
    view.asleep = body.asleep != 0;
    return view;
}

RigidTotals RigidSolver::totals() {
    RigidTotals totals;
    for (const BodyState& body : state_->bodies) totals.asleep += body.gone == 0 ? body.asleep : 0;
    for_each_point(*state_, [&](const kernels::ContactPoint& point, const kernels::BodyPair&) {
        totals.contacts += point.gap < 0 || vec_at(point.impulse) != Vec3{} ? 1 : 0;
        totals.deepest = std::max<double>(totals.deepest, -point.gap);
    });
    return totals;
}

JointReading RigidSolver::joint(std::size_t index) const {
    const RigidState& state = *state_;
    const JointBuild& build = *std::ranges::find(state.joint_builds, index, &JointBuild::source);
    Wrench load = state.joints[index].impulses[0] * (1 / double{state.step.substep});
    load.torque = load.torque - cross(state.bodies[build.bodies[0]].pose.rotation(build.anchors[0]), load.force);
    const BodyState& body = state.bodies[build.bodies[0]];
    return {load,
            state.joint_impulses[index],
            state.duration,
            state.joints[index].travel,
            (body.pose.rotation * build.frames[0])({0, 0, 1}),
            state.spin_from(build.bodies[0], body.momentum),
            state.scene.joints[index].type == JointType::slider};
}

BodiesAhead RigidSolver::ahead_of(std::size_t wall) const { return state_->ahead[wall]; }

}  // namespace talus
