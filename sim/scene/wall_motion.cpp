#include "sim/scene/wall.hpp"

namespace talus {
namespace {

Pose pose_of(const Slide& slide, const TimeSpan& span, double time) {
    return {{}, slide.velocity * (time - span.from)};
}

Pose pose_of(const Turn& turn, const TimeSpan& span, double time) {
    return Pose::turned_about(turn.centre, Rotation::about(turn.spin * (time - span.from)));
}

Pose pose_of(const Vibration& vibration, const TimeSpan& span, double time) {
    const auto swing = [&](double cycles) { return std::sin((360 * cycles + vibration.phase) * radians_in_degree); };
    const double start = vibration.centred.value_or(false) ? 0 : swing(0);
    return {{}, vibration.amplitude * (swing(vibration.frequency * (time - span.from)) - start)};
}

// It fades in over one period, since a sudden start would send a steep front ahead.
Pose pose_of(const Paddle& paddle, const TimeSpan& span, double time) {
    double shift = 0;
    for (const auto& [amplitude, frequency, phase] : paddle.strokes)
        shift += amplitude * std::sin(frequency * (time - span.from) + phase);
    const double faded = std::sin(std::numbers::pi / 2 * std::min((time - span.from) / paddle.waves.period, 1.0));
    return {{}, paddle.direction * (shift * faded * faded)};
}

// That of a spectrum is five standard deviations.
double top_speed_of(const Paddle& paddle) {
    double sum = 0;
    double variance = 0;
    for (const Harmonic& each : paddle.strokes) {
        sum += each.amplitude * each.frequency;
        variance += std::pow(each.amplitude * each.frequency, 2) / 2;
    }
    return std::min(sum, 5 * std::sqrt(variance));
}

Pose pose_of(const Path& path, const TimeSpan& /*span*/, double time) {
    return Pose{{}, path.shifts.at(time)} *
           Pose::turned_about(path.centre, Rotation::about(path.turns.at(time) * radians_in_degree));
}

Pose pose_of(const Route& route, const TimeSpan& /*span*/, double time) {
    const auto& [times, poses, unplacing] = route;
    const auto next = static_cast<std::size_t>(std::ranges::upper_bound(times, time) - times.begin());
    if (next == 0 || next == times.size()) return (next == 0 ? poses.front() : poses.back()) * unplacing;
    return pose_between(poses[next - 1], poses[next], (time - times[next - 1]) / (times[next] - times[next - 1])) *
           unplacing;
}

double top_speed_of(const Route& route, double reach) {
    double top = 0;
    for (std::size_t k = 1; k < route.times.size(); ++k)
        top = std::max(
            top, travel_between(route.poses[k - 1], route.poses[k], reach) / (route.times[k] - route.times[k - 1]));
    return top;
}

Pose pose_of(const Belt& /*belt*/, const TimeSpan& /*span*/, double /*time*/) { return {}; }
Pose pose_of(const Servo& /*servo*/, const TimeSpan& /*span*/, double /*time*/) { return {}; }

std::optional<Vec3> centre_of_turn(const WallMotion& motion) {
    if (const auto* turn = std::get_if<Turn>(&motion.kind)) return turn->centre;
    const auto* path = std::get_if<Path>(&motion.kind);
    return path != nullptr && !path->turns.empty() ? std::optional(path->centre) : std::nullopt;
}

}  // namespace

Pose pose_after(std::span<const WallMotion> motions, double time) {
    Pose pose;
    for (const WallMotion& motion : motions) {
        const auto own = [&](const auto& kind) { return pose_of(kind, motion.span, motion.span.clamp(time)); };
        pose = std::visit(own, motion.kind) * pose;
    }
    return pose;
}

Pose pose_at(const Wall& wall, double time) { return pose_after(wall.motions, time); }

std::optional<std::size_t> period_broken_by(const Vec3& turn, const Vec3& normal, const World& world) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const bool about_it = turn[(axis + 1) % 3] == 0 && turn[(axis + 2) % 3] == 0;
        if (world.periodic[axis] && !about_it && length(cross(turn, normal)) > 1e-12 * length(turn)) return axis;
    }
    return std::nullopt;
}

// The first turn that is under way, or else the one that is nearest in time.
Vec3 shaft_at(const Wall& wall, double time) {
    Vec3 shaft = pivot_of(wall);
    double nearest = HUGE_VAL;
    for (std::size_t k = 0; k < wall.motions.size(); ++k) {
        const std::optional<Vec3> centre = centre_of_turn(wall.motions[k]);
        const double away = std::abs(wall.motions[k].span.clamp(time) - time);
        if (!centre || away >= nearest || wall.motions[k].span.from == wall.motions[k].span.until) continue;
        nearest = away;
        shaft = pose_after(std::span(wall.motions).first(k), time).inverse()(*centre);
    }
    return shaft;
}

Vec3 belt_velocity_at(const Wall& wall, double time) {
    Vec3 velocity{};
    for (const WallMotion& motion : wall.motions) {
        const auto* belt = std::get_if<Belt>(&motion.kind);
        if (belt != nullptr && motion.span.clamp(time) == time) velocity = velocity + belt->velocity;
    }
    return velocity;
}

double top_speed_of(const Wall& wall, const World& world) {
    const Box box = bounds_of(wall, world);
    const auto arm_from = [&](const Vec3& centre) { return length(centre - box.centre()) + length(box.size()) / 2; };
    double speed = 0;
    for (const WallMotion& motion : wall.motions) {
        if (const auto* slide = std::get_if<Slide>(&motion.kind)) speed += length(slide->velocity);
        if (const auto* belt = std::get_if<Belt>(&motion.kind)) speed += length(belt->velocity);
        if (const auto* turn = std::get_if<Turn>(&motion.kind)) speed += length(turn->spin) * arm_from(turn->centre);
        if (const auto* shake = std::get_if<Vibration>(&motion.kind))
            speed += length(shake->amplitude) * 2 * std::numbers::pi * shake->frequency;
        if (const auto* paddle = std::get_if<Paddle>(&motion.kind)) speed += top_speed_of(*paddle);
        if (const auto* path = std::get_if<Path>(&motion.kind))
            speed += path->shifts.top_rate() + path->turns.top_rate() * radians_in_degree * arm_from(path->centre);
        if (const auto* route = std::get_if<Route>(&motion.kind))
            speed += top_speed_of(*route, arm_from(pivot_of(wall)));
    }
    return speed;
}

}  // namespace talus
