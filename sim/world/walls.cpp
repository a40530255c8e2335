#include "sim/world/walls.hpp"

#include <fmt/core.h>

#include "sim/world/bearing_area.hpp"

namespace talus {

Walls::Walls(const Scene& scene, const Clock& clock, double least_radius)
    : scene_(scene),
      clock_(clock),
      least_radius_(least_radius),
      steps_in_servo_plan_(scene.has_exact_bodies() && !scene.has_spheres() ? 1 : 16) {
    for (std::size_t index = 0; index < scene_.walls.size(); ++index) {
        for (const WallMotion& motion : scene_.walls[index].motions) {
            moves_ = true;
            const auto* servo = std::get_if<Servo>(&motion.kind);
            if (servo == nullptr) continue;
            servos_.push_back({index, *servo, motion.span});
            if (servo->by_stress)
                servos_.back().whole_area = projected_area(scene_.walls[index], scene_.world, servo->direction);
        }
    }
}

void Walls::start(const std::vector<double>& travel) {
    planned_at_ = clock_.steps / steps_in_plan() * steps_in_plan();
    for (std::size_t k = 0; k < std::min(travel.size(), servos_.size()); ++k) servos_[k].travel = travel[k];
}

void Walls::start_moving() {
    if (!std::exchange(moves_, true)) start({});
}

void Walls::plan_ahead(std::span<WallContactSource* const> sources, Ranks& ranks) {
    if (!moves_ || clock_.steps != planned_at_ + steps_in_plan()) return;
    if (needs_areas()) {
        std::vector<WallForce> contacts;
        for (WallContactSource* source : sources)
            source->for_each_wall_force([&](const WallForce& each) { contacts.push_back(each); });
        measure_areas(ranks.gather(contacts));
    }
    if (!servos_.empty()) {
        std::vector<WallLoad> loads(scene_.walls.size());
        for (WallContactSource* source : sources) source->add_wall_loads(loads);
        for (WallLoad& load : loads) {
            std::array all{load.force[0], load.force[1], load.force[2], load.stiffness, load.impedance};
            ranks.reduce(all, Reduction::sum);
            load = {{all[0], all[1], all[2]}, all[3], all[4], load.bodies};
        }
        for (Steered& each : servos_) steer(each, loads[each.wall]);
    }
    planned_at_ = clock_.steps;
}

bool Walls::needs_areas() const {
    // In so many plans, a servo moves by an eighth of a radius at its usual top speed.
    constexpr std::int64_t plans_between_measures = 8;
    const bool again = planned_at_ / steps_in_plan() % plans_between_measures == 0;
    const double time = clock_.seconds_at(planned_at_ + steps_in_plan());
    return std::ranges::any_of(servos_, [&](const Steered& each) {
        return each.servo.by_stress && each.span.clamp(time) == time && (again || each.area == 0);
    });
}

void Walls::measure_areas(std::span<const WallForce> contacts) {
    const std::int64_t now = planned_at_ + steps_in_plan();
    const double time = clock_.seconds_at(now);
    std::vector<PosedWall> present;
    for (std::size_t index = 0; index < scene_.walls.size(); ++index) {
        if (is_present(index, now)) present.push_back({&scene_.walls[index], pose_of(index, now)});
    }
    for (Steered& each : servos_) {
        if (!each.servo.by_stress || each.span.clamp(time) != time) continue;
        std::vector<Vec3> points;
        for (const WallForce& contact : contacts) {
            if (contact.wall == each.wall && dot(contact.force, each.servo.direction) < 0)
                points.push_back(contact.point);
        }
        if (points.empty()) continue;
        const std::optional<double> area = bearing_area({&scene_.walls[each.wall], pose_of(each.wall, now)}, present,
                                                        scene_.world, each.servo.direction, points, least_radius_);
        if (!area)
            throw std::runtime_error(fmt::format(
                "{}: at {:g} s the other walls do not enclose what this plane presses, so the area that its "
                "stress acts on is not known; add area, in m^2",
                scene_.walls[each.wall].origin.text(), time));
        each.area = *area;
    }
}

void Walls::steer(Steered& each, const WallLoad& load) const {
    // Each plan closes this share of the gap to the force, if nothing gives way. More would ring.
    constexpr double gain = 0.5;
    // That alone lags behind a sample that keeps giving way. The integral term takes over this share of its speed in
    // each plan, but only near the force, and for no more than such a gap, and lets go sooner, so that it hardly
    // overshoots.
    constexpr double integral_gain = 0.01;
    constexpr double unwinding_gain = 0.1;
    constexpr double widest_gap = 0.2;
    const std::int64_t next = planned_at_ + steps_in_plan();
    const double force = each.servo.load * (each.area > 0 ? each.area : each.whole_area);
    const double missing = force + dot(load.force, each.servo.direction);
    const double most = each.servo.max_speed.value_or(1e-3 * least_radius_ / clock_.step);
    const double plan = clock_.seconds_at(steps_in_plan());
    const double resistance = plan * std::max(load.stiffness, 1e-100) + load.impedance;
    const double wanted = gain * missing / resistance;
    const bool there = next >= clock_.steps_in(scene_.walls[each.wall].from);
    const double time = clock_.seconds_at(next);
    if (integrates_ && there && each.span.clamp(time) == time && std::abs(missing) < widest_gap * force)
        each.steady_speed += (wanted * each.steady_speed < 0 ? unwinding_gain : integral_gain) * wanted;
    const double steadiest = std::min(gain * widest_gap * force / resistance, most);
    each.steady_speed = std::clamp(each.steady_speed, -steadiest, steadiest);
    const double last = (travel_at(each, next) - each.travel) / plan;
    // Exact bodies are so stiff that the wall has to keep pace with those that slide away, and to come to the next
    // by halves, with no more speed left than gives half the force.
    const BodiesAhead& bodies = load.bodies;
    const double pace = missing > force / 2 ? bodies.presses * std::max(last - bodies.pressed_lag, 0.0) : 0;
    const double allowed =
        std::max(last - bodies.closing, 0.0) + gain * (bodies.room + force / bodies.stiffness) / plan;
    each.travel = travel_at(each, next);
    each.speed = there ? std::clamp(std::min(wanted + each.steady_speed + pace, allowed), -most, most) : 0;
}

double Walls::travel_in(const Steered& each, double time) const {
    return each.travel + each.speed * (each.span.clamp(time) - each.span.clamp(clock_.seconds_at(planned_at_)));
}

std::vector<double> Walls::servo_travel() const {
    std::vector<double> travel(servos_.size());
    std::ranges::transform(servos_, travel.begin(), [&](const Steered& each) { return travel_at(each, clock_.steps); });
    return travel;
}

Pose Walls::pose_in(std::size_t wall, double time) const {
    Pose pose = pose_at(scene_.walls[wall], time);
    for (const Steered& each : servos_) {
        if (each.wall == wall) pose.shift = pose.shift + each.servo.direction * travel_in(each, time);
    }
    return pose;
}

bool Walls::is_present(std::size_t wall, std::int64_t step) const {
    return step >= clock_.steps_in(scene_.walls[wall].from) &&
           step < clock_.steps_in(scene_.walls[wall].until.value_or(HUGE_VAL));
}

WallPoses Walls::poses(std::int64_t step) const {
    WallPoses all(scene_.walls.size());
    for (std::size_t k = 0; k < all.size(); ++k) {
        if (is_present(k, step)) all[k] = pose_of(k, step);
    }
    return all;
}

std::vector<WallSweep> Walls::sweeps(double time, double span) const {
    std::vector<WallSweep> sweeps(scene_.walls.size());
    for (std::size_t k = 0; k < sweeps.size(); ++k) {
        const Wall& wall = scene_.walls[k];
        const Vec3 middle = middle_of(wall, scene_.world);
        const Pose from = pose_in(k, time);
        sweeps[k] = {time + span / 2 >= wall.from && time + span / 2 < wall.until.value_or(HUGE_VAL), from,
                     from(middle)};
        if (wall.motions.empty()) continue;
        const Pose to = pose_in(k, time + span);
        sweeps[k].velocity = (to(middle) - from(middle)) * (1 / span);
        sweeps[k].spin = (to.rotation * from.rotation.inverse()).turn() * (1 / span);
        sweeps[k].belt = from.rotation(belt_velocity_at(wall, time + span / 2));
        sweeps[k].gravity = scene_.gravity_at(time);
    }
    return sweeps;
}

Vec3 Walls::centre_of(const WallProbe& probe, std::int64_t step) const {
    if (probe.centre) return *probe.centre;
    return pose_of(probe.wall, step)(shaft_at(scene_.walls[probe.wall], clock_.seconds_at(step)));
}

void Walls::serialize(const Archive& archive) {
    const auto of_servos = [&](const char* name, double Steered::*first, double Steered::*second) {
        std::vector<std::array<double, 2>> values(servos_.size());
        for (std::size_t k = 0; k < values.size(); ++k) values[k] = {servos_[k].*first, servos_[k].*second};
        archive.values(name, values);
        require(are_sane(values), "walls");
        for (std::size_t k = 0; k < values.size(); ++k)
            std::tie(servos_[k].*first, servos_[k].*second) = std::pair(values[k][0], values[k][1]);
    };
    archive.value("planned_at", planned_at_);
    require(
        planned_at_ >= 0 && planned_at_ <= clock_.steps && (!moves_ || clock_.steps - planned_at_ <= steps_in_plan()),
        "walls");
    of_servos("servos", &Steered::travel, &Steered::speed);
    integrates_ = integrates_ && archive.has("steering");
    if (integrates_) of_servos("steering", &Steered::area, &Steered::steady_speed);
}

}  // namespace talus
