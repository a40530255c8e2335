#include "sim/world/walls.hpp"

#include <fmt/core.h>

#include "sim/core/archive.hpp"
#include "sim/world/bearing_area.hpp"

namespace talus {

WallDrive::WallDrive(const Scene& scene, const Space& space, const GranularSettings& settings)
    : walls_(scene.walls),
      gauges_(wall_loads_among(scene.probes)),
      world_(scene.world),
      space_(space),
      step_(settings.step),
      usual_speed_(1e-3 * settings.radius_min / settings.step),
      least_radius_(settings.radius_min),
      steps_in_servo_plan_(scene.has_exact_bodies() && !scene.has_spheres() ? 1 : 16) {
    for (std::size_t index = 0; index < walls_.size(); ++index) {
        frames_.push_back(frame_of(walls_[index], world_, space));
        for (const WallMotion& motion : walls_[index].motions) {
            moves_ = true;
            const auto* servo = std::get_if<Servo>(&motion.kind);
            if (servo == nullptr) continue;
            servos_.push_back({index, *servo, motion.span});
            if (servo->by_stress) servos_.back().whole_area = projected_area(walls_[index], world_, servo->direction);
        }
    }
}

void WallDrive::start(std::int64_t step, const std::vector<double>& travel) {
    planned_at_ = step / steps_in_plan() * steps_in_plan();
    for (std::size_t k = 0; k < std::min(travel.size(), servos_.size()); ++k) servos_[k].travel = travel[k];
}

bool WallDrive::needs_areas() const {
    // In so many plans, a servo moves by an eighth of a radius at its usual top speed.
    constexpr std::int64_t plans_between_measures = 8;
    const bool again = planned_at_ / steps_in_plan() % plans_between_measures == 0;
    const double time = static_cast<double>(planned_at_ + steps_in_plan()) * step_;
    return std::ranges::any_of(servos_, [&](const Steered& each) {
        return each.servo.by_stress && each.span.clamp(time) == time && (again || each.area == 0);
    });
}

void WallDrive::measure_areas(std::span<const WallForce> contacts) {
    const std::int64_t now = planned_at_ + steps_in_plan();
    const double time = static_cast<double>(now) * step_;
    std::vector<PosedWall> present;
    for (std::size_t index = 0; index < walls_.size(); ++index) {
        const Wall& wall = walls_[index];
        if (now >= steps_in(wall.from, step_) && now < steps_in(wall.until.value_or(HUGE_VAL), step_))
            present.push_back({&wall, pose_of(index, now)});
    }
    for (Steered& each : servos_) {
        if (!each.servo.by_stress || each.span.clamp(time) != time) continue;
        std::vector<Vec3> points;
        for (const WallForce& contact : contacts) {
            if (contact.wall == each.wall && dot(contact.force, each.servo.direction) < 0)
                points.push_back(contact.point);
        }
        if (points.empty()) continue;
        const std::optional<double> area = bearing_area({&walls_[each.wall], pose_of(each.wall, now)}, present, world_,
                                                        each.servo.direction, points, least_radius_);
        if (!area)
            throw std::runtime_error(fmt::format(
                "{}: at {:g} s the other walls do not enclose what this plane presses, so the area that its "
                "stress acts on is not known; add area, in m^2",
                walls_[each.wall].origin.text(), time));
        each.area = *area;
    }
}

void WallDrive::replan(std::span<const WallLoad> loads) {
    // Each plan closes this share of the gap to the force, if nothing gives way. More would ring.
    constexpr double gain = 0.5;
    // That alone lags behind a sample that keeps giving way. The integral term takes over this share of its speed in
    // each plan, but only near the force, and for no more than such a gap, and lets go sooner, so that it hardly
    // overshoots.
    constexpr double integral_gain = 0.01;
    constexpr double unwinding_gain = 0.1;
    constexpr double widest_gap = 0.2;
    const std::int64_t next = planned_at_ + steps_in_plan();
    for (Steered& each : servos_) {
        const WallLoad& load = loads[each.wall];
        const double force = each.servo.load * (each.area > 0 ? each.area : each.whole_area);
        const double missing = force + dot(load.force, each.servo.direction);
        const double most = each.servo.max_speed.value_or(usual_speed_);
        const double plan = static_cast<double>(steps_in_plan()) * step_;
        const double resistance = plan * std::max(load.stiffness, 1e-100) + load.impedance;
        const double wanted = gain * missing / resistance;
        const bool there = next >= steps_in(walls_[each.wall].from, step_);
        const double time = static_cast<double>(next) * step_;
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
    planned_at_ = next;
}

double WallDrive::travel_in(const Steered& each, double time) const {
    return each.travel +
           each.speed * (each.span.clamp(time) - each.span.clamp(static_cast<double>(planned_at_) * step_));
}

std::vector<double> WallDrive::servo_travel(std::int64_t step) const {
    std::vector<double> travel(servos_.size());
    std::ranges::transform(servos_, travel.begin(), [&](const Steered& each) { return travel_at(each, step); });
    return travel;
}

Pose WallDrive::pose_in(std::size_t wall, double time) const {
    Pose pose = pose_at(walls_[wall], time);
    for (const Steered& each : servos_) {
        if (each.wall == wall) pose.shift = pose.shift + each.servo.direction * travel_in(each, time);
    }
    return pose;
}

std::vector<kernels::WallPose> WallDrive::planned_poses() const {
    std::vector<kernels::WallPose> poses;
    for (std::size_t wall = 0; wall < walls_.size(); ++wall) {
        Pose before = pose_of(wall, planned_at_ - 1) * frames_[wall];
        for (std::int64_t step = planned_at_;
             step <= planned_at_ + (walls_[wall].motions.empty() ? 0 : steps_in_plan()); ++step) {
            const Pose moved = pose_of(wall, step);
            const Pose now = moved * frames_[wall];
            const Vec3 spin = (now.rotation * before.rotation.inverse()).turn() * (1 / step_);
            const Vec3 belt =
                moved.rotation(belt_velocity_at(walls_[wall], std::max(static_cast<double>(step) - 0.5, 0.0) * step_));
            kernels::WallPose& pose = poses.emplace_back(kernel_pose(now, world_, space_));
            for (std::size_t axis = 0; axis < 3 && !walls_[wall].motions.empty(); ++axis) {
                pose.velocity[axis] = static_cast<float>((now.shift[axis] - before.shift[axis]) / step_);
                pose.spin[axis] = static_cast<float>(spin[axis]);
                pose.belt[axis] = static_cast<float>(belt[axis]);
            }
            before = now;
        }
    }
    return poses;
}

Vec3 WallDrive::centre_of(const WallProbe& probe, std::int64_t step) const {
    if (probe.centre) return *probe.centre;
    return pose_of(probe.wall, step)(shaft_at(walls_[probe.wall], static_cast<double>(step) * step_));
}

std::vector<kernels::WallGauge> WallDrive::planned_gauges() const {
    std::vector<kernels::WallGauge> planned;
    for (std::int64_t step = planned_at_; step <= planned_at_ + (moves_ ? steps_in_plan() : 0); ++step) {
        for (const WallProbe& probe : gauges_) {
            const bool is_torque = probe.quantity == WallProbe::Quantity::torque;
            planned.push_back({{}, static_cast<std::uint32_t>(probe.wall), is_torque ? 1U : 0U});
            if (is_torque)
                std::ranges::copy(kernel_pose({{}, centre_of(probe, step)}, world_, space_).centre,
                                  std::begin(planned.back().centre));
        }
    }
    return planned;
}

double WallDrive::approach_in(std::int64_t step) const {
    double most = 0;
    for (std::size_t index = 0; index < walls_.size(); ++index) {
        const Wall& wall = walls_[index];
        if (wall.motions.empty() || step >= steps_in(wall.until.value_or(HUGE_VAL), step_)) continue;
        const Pose before = pose_of(index, step - 1) * frames_[index];
        const Pose now = pose_of(index, step) * frames_[index];
        const Box box = bounds_of(wall, world_);
        const bool plane = std::holds_alternative<Plane>(wall.shape);
        const double arm = length(box.size()) / 2 + (plane ? length(now.shift - box.centre()) : 0);
        // Planes and cylinders come no nearer by turning about their own axes, nor planes by sliding.
        const Vec3 axis = now.rotation({0, 0, 1});
        const double angle = plane || std::holds_alternative<Cylinder>(wall.shape)
                                 ? length(axis - before.rotation({0, 0, 1}))
                                 : length((now.rotation * before.rotation.inverse()).turn());
        const Vec3 way = now.shift - before.shift;
        most = std::max(most, (plane ? std::abs(dot(way, axis)) : length(way)) + angle * arm);
    }
    return most;
}

void WallDrive::save(CheckpointWriter& out) const {
    out.add("walls.planned_at", planned_at_);
    for (const Steered& each : servos_) out.add("walls.servos", std::array{each.travel, each.speed});
    for (std::size_t k = 0; integrates_ && k < servos_.size(); ++k)
        out.add("walls.steering", std::array{servos_[k].area, servos_[k].steady_speed});
}

void WallDrive::restore(const Checkpoint& in, std::int64_t step) {
    planned_at_ = in.one<std::int64_t>("walls.planned_at");
    const auto saved = in.all<std::array<double, 2>>("walls.servos", servos_.size());
    require(planned_at_ >= 0 && planned_at_ <= step && (!moves_ || step - planned_at_ <= steps_in_plan()) &&
                are_sane(saved),
            "walls");
    for (std::size_t k = 0; k < saved.size(); ++k) {
        servos_[k].travel = saved[k][0];
        servos_[k].speed = saved[k][1];
    }
    integrates_ = in.count<double>("walls.steering") > 0;
    const auto steering = in.all<std::array<double, 2>>("walls.steering", integrates_ ? servos_.size() : 0);
    require(are_sane(steering), "walls");
    for (std::size_t k = 0; k < steering.size(); ++k) {
        servos_[k].area = steering[k][0];
        servos_[k].steady_speed = steering[k][1];
    }
}

}  // namespace talus
