#include "app/viewer/source/drives.hpp"

#include <fmt/core.h>

#include "sim/engine/touch/scale.hpp"

namespace talus {
namespace {

std::string name_or_place(const std::string& name, const char* kind, std::size_t index) {
    return name.empty() ? fmt::format("{} {}", kind, index) : name;
}

bool mimics_another(const Scene& scene, std::size_t index) {
    return std::ranges::any_of(scene.joints, [&](const Joint& other) {
        return std::ranges::any_of(other.mimics, [&](const auto& mimic) { return std::get<0>(mimic) == index; });
    });
}

Drive target_of(const Engine& engine, std::size_t index) {
    const Joint& joint = engine.scene().joints[index];
    const double unit = joint.unit() / (joint.turns() ? radians_in_degree : 1);
    const double reach = joint.turns() ? 180 : std::ranges::max(engine.scene().world.box.size()) / 2;
    return {
        Drive::Kind::joint_target,
        index,
        name_or_place(joint.name, "joint", index),
        joint.turns() ? "deg" : "m",
        joint.target.at(engine.time())[0] * unit,
        joint.limits ? std::array{(*joint.limits)[0] * unit, (*joint.limits)[1] * unit} : std::array{-reach, reach}};
}

// Up to twice the scene's speed, or as fast as a hand would move its body.
Drive motor_of(const Engine& engine, std::size_t index) {
    const Joint& joint = engine.scene().joints[index];
    const double reach = engine.scene().bodies[joint.body].form->shape.reach;
    const double by_hand = std::min(top_touch_speed(engine.model(), reach),
                                    std::sqrt(10 * reference_gravity(engine.scene().world) * reach));
    const double most = std::max(2 * std::abs(engine.first_scene().joints[index].motor_speed.value_or(0)),
                                 joint.turns() ? by_hand / reach : by_hand);
    return {Drive::Kind::motor_speed,
            index,
            name_or_place(joint.name, "joint", index),
            joint.turns() ? "rad/s" : "m/s",
            joint.motor_speed.value_or(0),
            {-most, most}};
}

WallVelocity present_velocity(const Engine& engine, std::size_t wall) {
    return velocity_of(engine.scene().walls[wall], engine.time(), engine.settings().step);
}

// Of a wall that slides, or turns about one axis, or both. One number could not stand for any other motion.
void add_wall_drives(const Engine& engine, std::size_t index, std::vector<Drive>& drives) {
    const Wall& wall = engine.first_scene().walls[index];
    Vec3 spin{};
    Vec3 velocity{};
    for (const WallMotion& motion : wall.motions) {
        if (const auto* turn = std::get_if<Turn>(&motion.kind); turn != nullptr && spin == Vec3{}) {
            spin = turn->spin;
        } else if (const auto* slide = std::get_if<Slide>(&motion.kind); slide != nullptr && velocity == Vec3{}) {
            velocity = slide->velocity;
        } else if (!std::holds_alternative<Belt>(motion.kind)) {
            return;
        }
    }
    const auto add = [&](Drive::Kind kind, const char* unit_name, const Vec3& stated, Vec3 WallVelocity::*part) {
        if (stated == Vec3{}) return;
        const double most = 3 * length(stated);
        drives.push_back({kind,
                          index,
                          name_or_place(wall.name, "wall", index),
                          unit_name,
                          dot(present_velocity(engine, index).*part, unit(stated)),
                          {-most, most},
                          unit(stated)});
    };
    add(Drive::Kind::wall_spin, "rad/s", spin, &WallVelocity::spin);
    add(Drive::Kind::wall_speed, "m/s", velocity, &WallVelocity::velocity);
}

}  // namespace

std::vector<Drive> drives_of(const Engine& engine) {
    const Scene& scene = engine.scene();
    std::vector<Drive> drives;
    for (std::size_t k = 0; k < scene.joints.size(); ++k) {
        const Joint& joint = scene.joints[k];
        if (!joint.target.empty()) {
            if (!mimics_another(scene, k)) drives.push_back(target_of(engine, k));
        } else if (joint.motor_speed && !joint.is_of_robot) {
            drives.push_back(motor_of(engine, k));
        }
    }
    for (std::size_t k = 0; k < scene.walls.size(); ++k) add_wall_drives(engine, k, drives);
    for (std::size_t k = 0; k < scene.feeds.size(); ++k) {
        const Feed& feed = scene.feeds[k];
        drives.push_back({Drive::Kind::feed_rate,
                          k,
                          name_or_place(feed.name, "feed", k),
                          feed.by_mass ? "kg/s" : "/s",
                          engine.feed_rate(k),
                          {0, 2 * feed.rate}});
    }
    return drives;
}

void set_drive(Engine& engine, const Drive& drive, double value) {
    switch (drive.kind) {
        case Drive::Kind::motor_speed: return engine.set_motor_speed(drive.index, value);
        case Drive::Kind::feed_rate: return engine.set_feed_rate(drive.index, value);
        case Drive::Kind::joint_target:
            return engine.set_joint_target(
                drive.index, engine.scene().joints.at(drive.index).turns() ? value * radians_in_degree : value);
        case Drive::Kind::wall_spin:
        case Drive::Kind::wall_speed:
            WallVelocity velocity = present_velocity(engine, drive.index);
            (drive.kind == Drive::Kind::wall_spin ? velocity.spin : velocity.velocity) = drive.axis * value;
            engine.drive_wall(drive.index, velocity);
    }
}

}  // namespace talus
