// What the tests of bodies and cloth share.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numbers>

#include "sim/scene/read_scene.hpp"
#include "tests/support/scenes.hpp"

namespace talus {

inline constexpr const char* in_space = "world.gravity=[0,0,0]";
inline constexpr const char* on_a_floor =
    "walls=[{name='floor', material='wood', plane={point=[0,0,0], normal=[0,0,1]}}]";

// A world of 4 m about the origin, with wood and sand, and then those keys.
inline Scene scene_with(const std::string& keys, const std::vector<std::string>& overrides, Notes& notes) {
    return parse_scene(R"(world = { min = [-2, -2, -2], max = [2, 2, 2] }
materials.wood = { density = 500, young = 1e6, restitution = 0.01 }
materials.sand = { density = 2500, young = 1e6 }
)" + keys,
                       "test.toml", overrides, notes);
}

inline Scene scene_with(const std::string& keys, const std::vector<std::string>& overrides = {}) {
    Notes notes;
    return scene_with(keys, overrides, notes);
}

inline Scene shipped(const std::string& name, const std::vector<std::string>& overrides) {
    Notes notes;
    return load_scene(name, overrides, notes);
}

class SolidTest : public EachVariant {
protected:
    static std::unique_ptr<Engine> after(double seconds, const std::string& keys,
                                         const std::vector<std::string>& overrides = {}) {
        auto engine = start(scene_with(keys, overrides));
        engine->advance_to(engine->steps_in(seconds));
        return engine;
    }
};

// Of all matter: linear, and angular about the origin.
inline Wrench momentum_of(Engine& engine) {
    Wrench sum;
    for (const BodyView& body : engine.bodies()) {
        sum.add(body.velocity * body.mass, body.pose.shift);
        sum.torque = sum.torque + body.angular_momentum();
    }
    for (const Frame& frame : engine.frames({{FieldId::velocity, FieldId::spin, FieldId::mass}})) {
        for (std::size_t i = 0; frame.is_of_matter() && frame.kind != "body" && i < frame.ids.size(); ++i) {
            const double mass = frame.find(FieldId::mass)[i];
            sum.add(frame.vector(FieldId::velocity, i) * mass, frame.positions[i]);
            sum.torque = sum.torque +
                         frame.vector(FieldId::spin, i) * (0.4 * mass * std::pow(frame.find(FieldId::radius)[i], 2));
        }
    }
    return sum;
}

MATCHER_P2(IsWithin, tolerance, right, "") { return length(arg - right) <= tolerance; }

}  // namespace talus
