#include "sim/solvers/rigid/substep_view.hpp"

namespace talus {
namespace {

NearPoint near_point(const kernels::ContactPoint& point, const Vec3& to_b, const Sides& speeds) {
    const std::array arms{vec_at(point.at), vec_at(point.at) - to_b};
    const Vec3 velocity =
        speeds[0].force + cross(speeds[0].torque, arms[0]) - speeds[1].force - cross(speeds[1].torque, arms[1]);
    return {arms, vec_at(point.normal), point.gap, dot(velocity, vec_at(point.normal)), false};
}

}  // namespace

SubstepView::SubstepView(RigidState& state) : state_(state) {}

void SubstepView::begin(std::int64_t substep) {
    Executor& executor = state_.executor;
    executor.fetch({reads(state_.manifolds[0]), reads(state_.body_velocities)});
    geometry_ = {executor.read(state_.shapes).data(), executor.read(state_.numbers).data(),
                 executor.read(state_.words).data(), executor.read(state_.samples).data(),
                 executor.read(state_.pieces).data()};
    solver_bodies_ = executor.read(state_.solver_bodies);
    manifolds_ = executor.read(state_.manifolds[0]);
    counts_ = executor.read(state_.counts[0]);
    body_velocities_ = executor.read(state_.body_velocities);
    start_ = state_.plan.step * static_cast<double>(substep) / static_cast<double>(state_.settings.substeps);
}

std::span<const kernels::ContactPoint> SubstepView::first_points(std::uint32_t k) const {
    if (k >= state_.pairs.size()) return {};
    return {std::begin(manifolds_[k].points), counts_[k]};
}

// Without what the kernels have added so far for the turning of its inertia.
Vec3 SubstepView::bare_spin(std::uint32_t body) const {
    return vec_at(body_velocities_[body].spin) -
           state_.courses[body].precession * ((start_ - length() / 2) / state_.plan.step);
}

Vec3 SubstepView::turned_at(std::uint32_t body, double moment) const {
    return vec_at(body_velocities_[body].turned) -
           state_.courses[body].precession * (start_ * start_ / (2 * state_.plan.step)) + bare_spin(body) * moment;
}

Pose SubstepView::pose_at(std::uint32_t body, double moment) const {
    if (body >= state_.ground()) return {};
    if (body >= state_.count()) {
        const WallSweep& wall = state_.walls[body - state_.count()];
        return {Rotation::about(wall.spin * (start_ + moment)) * wall.pose.rotation,
                wall.centre + wall.velocity * (start_ + moment)};
    }
    const Pose& first = state_.bodies[body].pose;
    if (!state_.moves(body)) return first;
    return {state_.rotation_after(body, turned_at(body, moment)),
            first.shift + vec_at(body_velocities_[body].moved) + vec_at(body_velocities_[body].velocity) * moment};
}

Wrench SubstepView::speeds_of(std::uint32_t body, const Pose& pose) const {
    const kernels::BodyVelocity& motion = body_velocities_[body];
    if (!state_.moves(body)) return {vec_at(motion.velocity), vec_at(motion.spin)};
    return {vec_at(motion.velocity),
            spin_with(pose.rotation, state_.builds[body].per_moment, state_.momentum_from(body, bare_spin(body)))};
}

// How far its turning carries the points that the other may touch, for each radian.
double SubstepView::lever_of(std::uint32_t body, std::uint32_t other) const {
    if (body >= state_.count())
        return talus::length(state_.bodies[other].pose.shift - state_.walls[body - state_.count()].centre) +
               state_.builds[other].start.reach();
    const kernels::Shape& shape = state_.builds[body].start.form->shape;
    return shape.reach - shape.radius;
}

double SubstepView::top_speed(std::uint32_t k) const {
    const auto& [a, b, piece, before] = pair(k);
    return talus::length(vec_at(body_velocities_[a].velocity) - vec_at(body_velocities_[b].velocity)) +
           talus::length(vec_at(body_velocities_[a].spin)) * lever_of(a, b) +
           talus::length(vec_at(body_velocities_[b].spin)) * lever_of(b, a);
}

bool SubstepView::stays_clear(std::uint32_t k) const {
    const auto& [a, b, piece, before] = pair(k);
    if (k >= state_.pairs.size() || counts_[k] > 0 || b >= state_.count() || (marks(k) & VIOLENT_PAIR) != 0)
        return false;
    const double so_far = talus::length(vec_at(body_velocities_[a].moved) - vec_at(body_velocities_[b].moved)) +
                          talus::length(vec_at(body_velocities_[a].turned)) * lever_of(a, b) +
                          talus::length(vec_at(body_velocities_[b].turned)) * lever_of(b, a);
    return so_far + top_speed(k) * rest() <
           kernels::reach_between(&state_.step, &solver_bodies_[a], &solver_bodies_[b]);
}

kernels::SolverBody SubstepView::solver_body_at(std::uint32_t body, const Pose& pose) const {
    kernels::SolverBody solver_body = solver_bodies_[body];
    set_pose(solver_body, pose);
    return solver_body;
}

void SubstepView::find_points(std::uint32_t k, double moment, double ahead, std::vector<NearPoint>& found) const {
    const auto& [a, b, piece, before] = pair(k);
    found.clear();
    if (has_rows(k)) {
        const Vec3 to_b = vec_of(-kernels::way_between(&state_.step, &solver_bodies_[a], &solver_bodies_[b]));
        const auto of_both = [&, a = a, b = b](auto linear, auto angular) {
            return Sides{{{vec_at(body_velocities_[a].*linear), vec_at(body_velocities_[a].*angular)},
                          {vec_at(body_velocities_[b].*linear), vec_at(body_velocities_[b].*angular)}}};
        };
        const Sides speeds = of_both(&kernels::BodyVelocity::velocity, &kernels::BodyVelocity::spin);
        const Sides ways = of_both(&kernels::BodyVelocity::moved, &kernels::BodyVelocity::turned);
        for (std::uint32_t index = 0; index < counts_[k]; ++index) {
            if (((marks(k) >> index) & 1U) != 0) continue;
            const kernels::ContactPoint& first = manifolds_[k].points[index];
            NearPoint& point = found.emplace_back(near_point(first, to_b, speeds));
            point.gap -= near_point(first, to_b, ways).closing + point.closing * moment;
            point.loaded = kernels::is_loaded(&state_.step, &solver_bodies_[a], &solver_bodies_[b], &first);
        }
        return;
    }
    const std::array poses{pose_at(a, moment), pose_at(b, moment)};
    const std::array both{solver_body_at(a, poses[0]), solver_body_at(b, poses[1])};
    const Sides speeds{speeds_of(a, poses[0]), speeds_of(b, poses[1])};
    const kernels::Xyz<float> to_b = -kernels::way_between(&state_.step, &both[0], &both[1]);
    const Vec3 way = (speeds[1].force - cross(speeds[1].torque, vec_of(to_b)) - speeds[0].force) * ahead;
    const auto reach = static_cast<float>(top_speed(k) * ahead + 2 * kernels::tie_between(&both[0], &both[1]));
    kernels::Gathered<float> gathered;
    const bool flipped =
        kernels::touch_pair(&geometry_, &both[0], &both[1], piece, to_b, xyz_of<float>(way), reach, &gathered);
    for (const kernels::Touching<float>& each : std::span(std::begin(gathered.contacts), gathered.count))
        found.push_back(
            near_point(kernels::point_from(&each, &both[0], &both[1], to_b, flipped), vec_of(to_b), speeds));
}

bool SubstepView::hides(std::uint32_t body, double moment, const kernels::LocalContact& support, std::uint32_t k,
                        const NearPoint& point) const {
    const bool of_a = pair(k).a == body;
    const kernels::LocalContact contact = foothold_of(point, of_a);
    const std::uint32_t other = of_a ? pair(k).b : pair(k).a;
    if (!kernels::may_hide(&geometry_, &solver_bodies_[body], support, &solver_bodies_[other], pair(k).piece, contact,
                           static_cast<float>(point.gap)))
        return false;
    const std::array both{solver_body_at(body, pose_at(body, moment)), solver_body_at(other, pose_at(other, moment))};
    return kernels::parts(&geometry_, &both[0], support, &both[1], pair(k).piece,
                          -kernels::way_between(&state_.step, &both[0], &both[1]));
}

// The kernels move it through the whole substep with its new speeds, so it is set back by what it had not yet gained.
void SubstepView::strike(std::uint32_t body, double moment, const Wrench& impulse) {
    Course& course = state_.courses[body];
    const Vec3 turned = turned_at(body, moment);
    course = {state_.rotation_after(body, turned), turned, course.precession, true};
    state_.bodies[body].asleep = 0;
    state_.bodies[body].quiet = 0;
    const Wrench change{impulse.force * (1 / state_.builds[body].start.mass), state_.spin_from(body, impulse.torque)};
    const auto body_velocities = state_.executor.write(state_.body_velocities);
    body_velocities_ = body_velocities;
    kernels::Kick& kick = state_.executor.write(state_.kicks)[body];
    const auto add = [](const Vec3& more, float* to) { collide::store(vec_at(to) + more, to); };
    add(change.force, body_velocities[body].velocity);
    add(change.torque, body_velocities[body].spin);
    add(change.force * -moment, body_velocities[body].moved);
    add(change.torque * -moment, body_velocities[body].turned);
    add(change.force, kick.before);
    add(change.torque, kick.before + 4);
}

void SubstepView::add_pair(const kernels::BodyPair& pair) {
    const auto key = [](const kernels::BodyPair& each) { return std::tuple(each.a, each.b, each.piece); };
    if (std::ranges::binary_search(state_.pairs, key(pair), {}, key)) return;
    for (auto [at, end] = added_of_.equal_range(state_.moves(pair.a) ? pair.a : pair.b); at != end; ++at) {
        if (key(this->pair(at->second)) == key(pair)) return;
    }
    for (const std::uint32_t body : {pair.a, pair.b}) {
        if (state_.moves(body)) added_of_.emplace(body, pair_count());
    }
    added_.push_back(pair);
}

void SubstepView::look_ahead(std::uint32_t body, double allowance) {
    const double step = state_.plan.step;
    const auto way_of = [&](std::uint32_t index) {
        return talus::length(vec_at(body_velocities_[index].moved)) +
               talus::length(vec_at(body_velocities_[index].velocity)) * rest();
    };
    const kernels::BodyVelocity& motion = body_velocities_[body];
    const Vec3 end = vec_at(motion.moved) + vec_at(motion.velocity) * rest();
    Box foreseen{};
    foreseen.include(vec_at(solver_bodies_[body].velocity) * step);
    const double turning = talus::length(vec_at(motion.turned) + vec_at(motion.spin) * rest()) * lever_of(body, body);
    if (talus::length(end - foreseen.clamp(end)) + turning <= solver_bodies_[body].margin + allowance) return;
    if (!grid_) {
        std::vector<BodyView> views(state_.count());
        for (std::uint32_t index = 0; index < state_.count(); ++index) {
            views[index] = state_.builds[index].start;
            views[index].pose = state_.bodies[index].pose;
            longest_way_ = std::max(longest_way_, way_of(index));
        }
        grid_.emplace(state_.scene.world, views);
    }
    longest_way_ = std::max(longest_way_, way_of(body));
    const Vec3& centre = state_.bodies[body].pose.shift;
    const double reach = state_.builds[body].start.reach() + solver_bodies_[body].margin + way_of(body);
    grid_->for_each_near(centre, reach + longest_way_, [&](std::uint32_t other) {
        const auto [a, b] = std::minmax(body, other);
        const double apart = talus::length(state_.scene.world.separation(centre, state_.bodies[other].pose.shift));
        if (a == b || state_.bodies[other].gone != 0 ||
            apart > reach + state_.builds[other].start.reach() + way_of(other))
            return;
        for (std::uint32_t piece = 0; piece < state_.manifolds_between(a, b); ++piece) add_pair({a, b, piece, NO_PAIR});
    });
    std::vector<kernels::BodyPair> with_walls;
    list_wall_pairs(state_, body, reach, with_walls);
    for (const kernels::BodyPair& each : with_walls) add_pair(each);
}

}  // namespace talus
