#include "sim/solvers/cloth/stops.hpp"

#include <map>

#include "sim/core/disjoint_sets.hpp"
#include "sim/geometry/collide/common.hpp"

namespace talus {
namespace {

// The way that a spring has before its stop: shares of the thickness, and of a ball's radius.
constexpr double spring_travel = 0.25;
constexpr double ball_travel = 0.02;
// The cosine from which two normals are against each other.
constexpr double opposed = -0.9;
constexpr int most_layers = 16;

kernels::Rotor rotor_of(const BodyView& body) {
    const Vec3 x = spin_from(body, {1, 0, 0});
    const Vec3 y = spin_from(body, {0, 1, 0});
    kernels::Rotor rotor{};
    collide::store({x[0], y[1], spin_from(body, {0, 0, 1})[2]}, rotor.moments);
    collide::store({x[1], x[2], y[2]}, rotor.products);
    return rotor;
}

// Those of a list whose owners start with that vertex.
std::span<ClothTouch> touches_at(Touches& all, std::uint32_t vertex) {
    const auto first = std::ranges::lower_bound(all, std::uint64_t{vertex} << 32U, {}, &ClothTouch::owner);
    return {first, std::find_if(first, all.end(), [&](const ClothTouch& each) { return each.owner >> 32U != vertex; })};
}

}  // namespace

ClothStops::ClothStops(const ClothRound& round, std::int64_t substeps, const ClothCompany& company, double span,
                       std::uint32_t first_ball, AllTouches& touches)
    : round_(round),
      substep_(round.duration / static_cast<double>(substeps)),
      company_(company),
      span_(span),
      first_ball_(first_ball),
      touches_(touches),
      body_rotors_(company.bodies.size(), NONE),
      ball_rotors_(company.balls.size(), NONE) {
    for (const BodyOnCloth& body : company.bodies) heaviest_ = std::max(heaviest_, body.view.mass);
    std::vector<Plan> contacts;
    contacts.reserve(touches.surfaces.size() + touches.outlines.size());
    for (Touches* list : {&touches.surfaces, &touches.outlines}) {
        for (ClothTouch& touch : *list) contacts.push_back(plan_for(end_of(touch, false)));
    }
    for (ClothTouch& touch : touches.balls) {
        const ClothBall& ball = company.balls[touch.partner];
        if (ball.is_fluid()) continue;
        const double closing = std::max(-opening_of(touch, round, company.balls), 0.0);
        if (!touches.surfaces.empty() || touch.contact.gap - touch.allowance - 2 * closing * round.duration <
                                             -spring_travel / 2 * round.cloth_at(touch.contact.nodes[1]).thickness)
            contacts.push_back(plan_for(end_of(touch, true)));
    }
    if (!touches.surfaces.empty()) add_pinches(contacts);
    // Where they cannot all hold, the last does.
    for (const Kind kind : {Kind::body, Kind::ball, Kind::wall}) {
        for (const Plan& plan : contacts) {
            if (plan.ends[1].kind == kind) add_if_needed(plan);
        }
    }
    if (plans_.empty()) return;
    choose_yielding_bodies();
    lay_out();
}

ClothStops::End ClothStops::end_of(ClothTouch& touch, bool is_ball) const {
    const auto walls = static_cast<std::uint32_t>(round_.scene.walls.size());
    if (is_ball || touch.partner < walls) return {is_ball ? Kind::ball : Kind::wall, touch.partner, &touch};
    return {Kind::body, touch.partner - walls, &touch};
}

// 0 if it does not move by the cloth.
double ClothStops::mass_of(const End& end) const {
    if (end.kind == Kind::body) return company_.bodies[end.index].view.mass;
    const double inverse = end.kind == Kind::ball ? company_.balls[end.index].inverse_mass : 0;
    return inverse > 0 ? 1 / inverse : 0;
}

// For a body or a ball.
Vec3 ClothStops::arm_of(const End& end, const Vec3& at) const {
    if (end.kind == Kind::ball) return normal_of(*end.touch) * -company_.balls[end.index].radius;
    return round_.scene.world.separation(at, company_.bodies[end.index].view.pose.shift);
}

Vec3 ClothStops::velocity_of(const End& end, const Vec3& at) const {
    if (end.kind == Kind::wall) return vec_at(end.touch->contact.surface);
    if (end.kind == Kind::body) return company_.bodies[end.index].view.velocity_at(arm_of(end, at));
    const ClothBall& ball = company_.balls[end.index];
    return ball.velocity + cross(ball.spin, arm_of(end, at));
}

ClothStops::Plan ClothStops::plan_for(const End& end) const {
    const ClothTouch& touch = *end.touch;
    const ClothPoint point = point_of(touch, end.kind == Kind::ball);
    const Vec3 normal = normal_of(touch) * (end.kind == Kind::ball ? -1 : 1);
    return {PLAIN_STOP,
            {End{Kind::cloth, 0, nullptr}, end},
            point,
            point.of(round_.positions) - normal * (round_.cloth_at(point.vertices[0]).thickness / 2),
            normal,
            touch.contact.gap,
            touch.contact.friction};
}

// `normal` is the way that `front` pushes the vertex.
std::optional<ClothStops::Backing> ClothStops::backing_of(std::uint32_t vertex, const End& front, const Vec3& normal,
                                                          int layers) const {
    std::optional<Backing> nearest;
    for (ClothTouch& touch : touches_at(touches_.surfaces, vertex)) {
        const End end = end_of(touch, false);
        if (dot(normal_of(touch), normal) > opposed || (end.kind == front.kind && end.index == front.index)) continue;
        const double gap = touch.contact.gap * -dot(normal_of(touch), normal);
        if (!nearest || gap < nearest->gap) nearest = {end, gap, touch.contact.friction};
    }
    const ClothTouch* layer = nullptr;
    for (const ClothTouch& touch : touches_at(touches_.itself, vertex)) {
        if (dot(normal_of(touch), normal) < opposed && (layer == nullptr || touch.contact.gap < layer->contact.gap))
            layer = &touch;
    }
    if (layer == nullptr || layers == 0) return nearest;
    std::optional<Backing> behind = backing_of(point_of(*layer, true).nearest_vertex(), front, normal, layers - 1);
    if (!behind) return nearest;
    behind->gap += layer->contact.gap;
    behind->friction = std::min<double>(behind->friction, layer->contact.friction);
    return nearest && nearest->gap < behind->gap ? nearest : behind;
}

void ClothStops::add_pinches(std::span<const Plan> contacts) {
    struct Pinch {
        const Plan* front;
        Backing backing;
        double rank;
    };
    // A few carry a body as well as thousands would: for each two things, the nearest in each part of it.
    std::map<std::array<std::int64_t, 8>, Pinch> chosen;
    for (const Plan& plan : contacts) {
        const End& front = plan.ends[1];
        const std::uint32_t vertex = plan.point.nearest_vertex();
        // Its springs are damped enough for one so light.
        if (front.kind == Kind::ball && mass_of(front) > 0 && mass_of(front) < round_.fabric.masses[vertex]) continue;
        // Two things that meet at a vertex are found from one that moves.
        if (mass_of(front) == 0 && plan.point.weights[0] == 1) continue;
        std::optional<Backing> backing = backing_of(vertex, front, plan.normal, most_layers);
        if (!backing || mass_of(front) + mass_of(backing->end) == 0) continue;
        const End back = backing->end;
        double gap = 0;
        for (std::size_t k = 0; k < 3; ++k) {
            if (plan.point.weights[k] == 0) continue;
            const auto own = plan.point.vertices[k] == vertex
                                 ? backing
                                 : backing_of(plan.point.vertices[k], front, plan.normal, most_layers);
            // A corner that hangs over the edge of the backing is taken as level with the others.
            const bool shares = own && own->end.kind == back.kind && own->end.index == back.index;
            gap += plan.point.weights[k] * (shares ? own->gap : backing->gap);
        }
        backing->gap = plan.slack + gap;
        const double closing = dot(velocity_of(front, plan.at) - velocity_of(back, plan.at), plan.normal);
        if (backing->gap > round_.margin(std::max(closing, 0.0))) continue;
        const End& lighter =
            mass_of(back) == 0 || (mass_of(front) > 0 && mass_of(front) < mass_of(back)) ? front : back;
        const Vec3 arm = arm_of(lighter, plan.at);
        const double part = lighter.kind == Kind::ball ? HUGE_VAL : company_.bodies[lighter.index].view.reach() / 2;
        const auto axis = std::ranges::max_element(plan.normal, {}, [](double each) { return std::abs(each); });
        const auto cell = [&](std::size_t k) { return std::llround(arm[k] / part); };
        const Pinch pinch{&plan, *backing, backing->gap - 1e-3 * length(arm)};
        Pinch& best =
            chosen
                .try_emplace({static_cast<std::int64_t>(front.kind), front.index, static_cast<std::int64_t>(back.kind),
                              back.index, axis - plan.normal.begin(), cell(0), cell(1), cell(2)},
                             pinch)
                .first->second;
        if (pinch.rank < best.rank) best = pinch;
    }
    for (const auto& [key, pinch] : chosen) {
        const Plan& plan = *pinch.front;
        const auto [cloth, front] = plan.ends;
        const auto [back, gap, friction] = pinch.backing;
        plans_.push_back({PINCH_STOP, {back, front}, plan.point, plan.at, plan.normal, gap, 0});
        plans_.push_back({SIDE_STOP, {cloth, front}, plan.point, plan.at, plan.normal, 0, plan.friction});
        plans_.push_back({SIDE_STOP, {back, cloth}, plan.point, plan.at, plan.normal, 0, friction});
    }
}

void ClothStops::add_if_needed(Plan plan) {
    const End& end = plan.ends[1];
    const double closing = dot(velocity_of(end, plan.at) - plan.point.of(round_.velocities), plan.normal);
    double travel = end.kind == Kind::body ? 0 : spring_travel * round_.cloth_at(plan.point.vertices[0]).thickness;
    if (end.kind == Kind::ball) travel += ball_travel * company_.balls[end.index].radius;
    plan.slack += std::max(travel - end.touch->allowance, 0.0);
    // Many balls lie on a cloth, and few of them press it hard.
    const double watched = end.kind == Kind::ball ? travel / 2 + 2 * std::max(closing, 0.0) * round_.duration
                                                  : round_.margin(std::abs(closing)) + round_.fabric.thinnest;
    if (plan.slack < watched) plans_.push_back(plan);
}

// One that gives way makes one island of all that touch it. A heavy one can wait for the round's end.
void ClothStops::choose_yielding_bodies() {
    // The share of a change in its speed that the cloth's inertia and stiffness may take back within the round.
    std::vector<double> answers(company_.bodies.size());
    const double substeps = round_.duration / substep_;
    for (const Plan& plan : plans_) {
        for (const End& end : plan.ends) {
            if (end.kind != Kind::body || mass_of(end) == 0) continue;
            const std::uint32_t vertex = plan.point.nearest_vertex();
            const Vec3 lever = cross(arm_of(end, plan.at), plan.normal);
            const double yielding = 1 / mass_of(end) + dot(lever, spin_from(company_.bodies[end.index].view, lever));
            answers[end.index] += plan.kind != PLAIN_STOP || round_.fabric.inverse_masses[vertex] == 0
                                      ? HUGE_VAL
                                      : yielding * round_.fabric.masses[vertex] * (substeps * substeps + 16);
        }
    }
    for (std::size_t k = 0; k < answers.size(); ++k) {
        if (answers[k] < 1) continue;
        const BodyView& body = company_.bodies[k].view;
        body_rotors_[k] = static_cast<std::uint32_t>(rotors.size());
        rotors.push_back(rotor_of(body));
        body_flights.push_back({{}, static_cast<float>(1 / body.mass)});
    }
}

void ClothStops::join(kernels::ClothStop& stop, const Plan& plan, const End& end, double sign) {
    const auto add_node = [&](std::size_t node, double weight) {
        stop.nodes[stop.node_count] = static_cast<std::uint32_t>(node);
        stop.weights[stop.node_count++] = static_cast<float>(sign * weight);
    };
    if (end.kind == Kind::cloth) {
        for (std::size_t k = 0; k < 3; ++k) {
            if (plan.point.weights[k] > 0) add_node(plan.point.vertices[k], plan.point.weights[k]);
        }
        return;
    }
    Vec3 velocity = velocity_of(end, plan.at);
    std::uint32_t rotor = NONE;
    double period = 0;
    if (end.kind == Kind::body) {
        const BodyOnCloth& body = company_.bodies[end.index];
        const Vec3 gain = (body.acceleration + cross(body.angular_acceleration, arm_of(end, plan.at))) * substep_;
        collide::store(vec_at(stop.gain) - gain * sign, stop.gain);
        rotor = body_rotors_[end.index];
        if (rotor != NONE) add_node(first_ball_ + company_.balls.size() + rotor, 1);
        // A load on it answers late, and would rock if it were lifted briskly.
        period = plan.kind == PINCH_STOP && rotor != NONE ? span_ * std::sqrt(heaviest_ / body.view.mass) : span_;
    } else if (mass_of(end) > 0) {
        const ClothBall& ball = company_.balls[end.index];
        if (ball_rotors_[end.index] == NONE) {
            const auto turning = static_cast<float>(ball.inverse_moment());
            ball_rotors_[end.index] = static_cast<std::uint32_t>(rotors.size());
            rotors.push_back({{}, {turning, turning, turning}, {}});
        }
        rotor = ball_rotors_[end.index];
        add_node(first_ball_ + end.index, 1);
        velocity = velocity - ball.velocity;
        period = ball.period;
    }
    collide::store(vec_at(stop.surface) - velocity * sign, stop.surface);
    if (rotor == NONE) return;
    collide::store(arm_of(end, plan.at) * sign, stop.arms[stop.rotor_count]);
    stop.rotors[stop.rotor_count++] = rotor;
    // Its own solver may press it in again, but only so often.
    stop.recovery = std::min(stop.recovery, static_cast<float>(stop_recovery / period));
}

void ClothStops::lay_out() {
    std::vector<kernels::ClothStop> loose(plans_.size());
    DisjointSets joined(first_ball_ + company_.balls.size() + body_flights.size());
    for (std::size_t k = 0; k < plans_.size(); ++k) {
        const Plan& plan = plans_[k];
        kernels::ClothStop& stop = loose[k];
        stop.kind = plan.kind;
        stop.slack = static_cast<float>(plan.slack);
        stop.recovery = static_cast<float>(stop_recovery / round_.duration);
        stop.friction = static_cast<float>(plan.friction);
        collide::store(plan.normal, stop.normal);
        join(stop, plan, plan.ends[0], 1);
        join(stop, plan, plan.ends[1], -1);
        for (const std::uint32_t node : std::span(stop.nodes, stop.node_count)) joined.join(stop.nodes[0], node);
    }
    std::vector<std::uint32_t> island_of(first_ball_ + company_.balls.size() + body_flights.size(), NONE);
    places_.resize(loose.size());
    for (std::size_t k = 0; k < loose.size(); ++k) {
        std::uint32_t& island = island_of[joined.of(loose[k].nodes[0])];
        if (island == NONE) {
            island = static_cast<std::uint32_t>(islands.size() - 1);
            islands.push_back(0);
        }
        ++islands[island + 1];
        places_[k] = island;
    }
    std::partial_sum(islands.begin(), islands.end(), islands.begin());
    std::vector<std::uint32_t> next = islands;
    stops.resize(loose.size());
    for (std::size_t k = 0; k < loose.size(); ++k) {
        places_[k] = next[places_[k]]++;
        stops[places_[k]] = loose[k];
    }
}

void ClothStops::hand_out() {
    std::vector<Wrench> impulses(company_.bodies.size());
    std::vector<Wrench> swept(impulses.size());
    for (std::size_t k = 0; k < plans_.size(); ++k) {
        const kernels::ClothStop& stop = stops[places_[k]];
        for (std::size_t side = 0; side < 2 && vec_at(stop.swept) != Vec3{}; ++side) {
            const End& end = plans_[k].ends[side];
            const double sign = side == 0 ? 1 : -1;
            const Vec3 impulse = vec_at(stop.impulse) * sign;
            if (end.kind == Kind::wall) collide::store(impulse_of(*end.touch) - impulse, end.touch->contact.impulse);
            if (end.kind == Kind::ball) collide::store(impulse_of(*end.touch) + impulse, end.touch->contact.impulse);
            if (end.kind != Kind::body) continue;
            const Vec3 arm = arm_of(end, plans_[k].at);
            impulses[end.index].add(impulse, arm);
            swept[end.index].add(vec_at(stop.swept) * (sign * substep_), arm);
        }
    }
    const double duration = round_.duration;
    const double lead = (duration + substep_) / 2;
    for (std::size_t k = 0; k < impulses.size(); ++k) {
        BodyOnCloth& body = company_.bodies[k];
        BodyView& view = body.view;
        if (view.mass == 0) {
            view = view.after(duration);
            continue;
        }
        const Vec3 moved = (view.velocity + body.acceleration * lead) * duration + swept[k].force * (1 / view.mass);
        const Vec3 turned =
            (view.spin + body.angular_acceleration * lead) * duration + spin_from(view, swept[k].torque);
        view.velocity = view.velocity + body.acceleration * duration + impulses[k].force * (1 / view.mass);
        view.spin = view.spin + body.angular_acceleration * duration + spin_from(view, impulses[k].torque);
        view.pose = {Rotation::about(turned) * view.pose.rotation, view.pose.shift + moved};
        body.impulse = body.impulse + impulses[k];
        body.turned = body.turned + turned;
    }
}

}  // namespace talus
