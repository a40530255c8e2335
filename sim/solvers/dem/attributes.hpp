// The table of attributes: numbers that a sphere carries beside its motion. Sorting, migration between ranks,
// checkpoints and frames follow from an attribute's row, and a scene pays only for those that it uses.
#pragma once

#include "sim/model/breakage.hpp"

namespace talus {

// A sphere as it enters a run.
struct Newcomer {
    const Material& material;
    std::uint32_t id;
    double radius;
    double time;
};

struct Attribute {
    FieldId field;                  // which gives its name and its unit
    bool (*is_used)(const Scene&);  // otherwise it is 0 for every sphere
    double (*initial)(const Newcomer&) = [](const Newcomer&) { return 0.0; };
};

inline constexpr std::array sphere_attributes{
    Attribute{FieldId::entry_time, [](const Scene& scene) { return !scene.feeds.empty(); },
              [](const Newcomer& sphere) { return sphere.time; }},
    Attribute{FieldId::temperature, [](const Scene& scene) { return scene.has_heat(); },
              [](const Newcomer&) { return room_temperature; }},
    Attribute{FieldId::temperature_remainder, [](const Scene& scene) { return scene.has_heat(); }},
    Attribute{FieldId::porosity, [](const Scene& scene) { return scene.air.has_value(); },
              [](const Newcomer&) { return 1.0; }},
    Attribute{FieldId::fracture_energy, [](const Scene& scene) { return scene.has_breakage(); },
              [](const Newcomer& sphere) { return fracture_energy_of(sphere.material, sphere.radius, sphere.id); }},
    // See follow_loads() for these two.
    Attribute{FieldId::peak_energy, [](const Scene& scene) { return scene.has_breakage(); }},
    Attribute{FieldId::broken, [](const Scene& scene) { return scene.has_breakage(); }},
};

}  // namespace talus
