// Gives a wall another motion during a run.
#include "sim/scene/wall.hpp"

namespace talus {
namespace {

bool is_belt(const WallMotion& motion) { return std::holds_alternative<Belt>(motion.kind); }

// What drive() has left, exactly.
std::optional<WallVelocity> driven_velocity(std::span<const WallMotion> motions, double time) {
    if (motions.size() < 2) return std::nullopt;
    const auto* turn = std::get_if<Turn>(&motions[motions.size() - 2].kind);
    const auto* slide = std::get_if<Slide>(&motions.back().kind);
    const auto goes_on = [&](const WallMotion& each) { return each.span.from <= time && std::isinf(each.span.until); };
    const auto is_over = [&](const WallMotion& each) {
        return is_belt(each) || each.span.until <= std::max(time, each.span.from);
    };
    if (turn == nullptr || slide == nullptr || !std::ranges::all_of(motions.last(2), goes_on) ||
        !std::ranges::all_of(motions.first(motions.size() - 2), is_over))
        return std::nullopt;
    return WallVelocity{slide->velocity, turn->spin};
}

}  // namespace

WallVelocity velocity_of(const Wall& wall, double time, double span) {
    if (const auto driven = driven_velocity(wall.motions, time)) return *driven;
    const Vec3 shaft = shaft_at(wall, time);
    const Pose from = pose_at(wall, time);
    const Pose to = pose_at(wall, time + span);
    return {(to(shaft) - from(shaft)) * (1 / span), (to.rotation * from.rotation.inverse()).turn() * (1 / span)};
}

void drive(Wall& wall, const WallVelocity& steady, double time, double remembered) {
    const Vec3 shaft = pose_at(wall, time)(shaft_at(wall, time));
    std::vector<WallMotion>& motions = wall.motions;
    if (driven_velocity(motions, time) && motions.back().span.from == time) motions.resize(motions.size() - 2);
    const auto moving = std::stable_partition(motions.begin(), motions.end(), is_belt);
    for (WallMotion& motion : std::span(moving, motions.end())) motion.span.until = motion.span.clamp(time);

    // Those that are long over become one, so that a controller does not lengthen the list for ever. The pose at the
    // start stays, since a fill's volume is worked out from it.
    const auto recent = std::find_if(moving, motions.end(), [&](const WallMotion& motion) {
        return motion.span.until > std::max(remembered, motion.span.from);
    });
    if (recent - moving > 1 && remembered > 0) {
        Wall past;
        past.motions.assign(moving, recent);
        const Pose first = pose_at(past, 0);
        const Pose last = pose_at(past, time);
        const auto degrees = [](const Pose& pose) { return pose.rotation.turn() * (1 / radians_in_degree); };
        *moving = {
            Path{{{0, remembered}, {first.shift, last.shift}}, {{0, remembered}, {degrees(first), degrees(last)}}},
            {0, remembered}};
        motions.erase(moving + 1, recent);
    }
    motions.push_back({Turn{steady.spin, shaft}, {time}});
    motions.push_back({Slide{steady.velocity}, {time}});
}

}  // namespace talus
