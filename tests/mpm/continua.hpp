// What the tests of continua share.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/scenes.hpp"

namespace talus {

// A soft cube of 4 cm and 512 points, on the plane z = 0 but with no floor.
inline Scene cube_scene(const std::vector<std::string>& overrides = {}) {
    return scene_from(R"(
world = { min = [-1, -1, -1], max = [1, 1, 1] }
materials.stuff = { density = 1000, young = 1e5, poisson = 0.25, friction = 0.5 }
continua = [{ material = "stuff", model = "elastic", fill = { min = [0, 0, 0], max = [0.04, 0.04, 0.04] }, cell = 0.01 }]
)",
                      overrides);
}
inline constexpr double cube_mass = 0.064;
inline const std::string with_floor = "walls=[{name='wall', material='stuff', plane={point=[0,0,0], normal=[0,0,1]}}]";
inline const std::string without_gravity = "world.gravity=[0,0,0]";
inline const std::string load_probe = "probes=[{name='load', wall_force='wall'}]";

// The number that follows the words.
inline std::string advice_in(const std::string& message, const std::string& words) {
    const std::size_t at = message.find(words) + words.size();
    return message.substr(at, message.find_first_of(" ,", at) - at);
}

inline Frame points_of(Engine& engine) {
    return engine.solvers().continua->frame({{FieldId::velocity, FieldId::spin, FieldId::mass}});
}

struct Bulk {
    double mass = 0;
    Vec3 centre{};
    Vec3 momentum{};
    Vec3 angular_momentum{};  // about the origin
    Box bounds = Box::none();

    Vec3 velocity() const { return momentum * (1 / mass); }
};

// A point that carries an affine velocity has the inertia of its stencil, half the square of a cell.
inline Bulk bulk_of(Engine& engine, const std::function<bool(std::size_t)>& counts = nullptr) {
    const Frame frame = points_of(engine);
    const double cell = engine.scene().continua[0].cell;
    Bulk bulk;
    for (std::size_t i = 0; i < frame.ids.size(); ++i) {
        if (counts && !counts(i)) continue;
        const double mass = frame.find(FieldId::mass)[i];
        const Vec3 velocity = frame.vector(FieldId::velocity, i);
        bulk.mass += mass;
        bulk.centre = bulk.centre + frame.positions[i] * mass;
        bulk.momentum = bulk.momentum + velocity * mass;
        bulk.angular_momentum =
            bulk.angular_momentum +
            (cross(frame.positions[i], velocity) + frame.vector(FieldId::spin, i) * (cell * cell / 2)) * mass;
        bulk.bounds.include(frame.positions[i]);
    }
    bulk.centre = bulk.centre * (1 / bulk.mass);
    return bulk;
}

}  // namespace talus
