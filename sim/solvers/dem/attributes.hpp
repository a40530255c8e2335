// The table of attributes: numbers that a sphere carries beside its motion. Sorting, migration between ranks,
// checkpoints and frames follow from an attribute's row, and a scene pays only for those that it uses.
#pragma once

#include "sim/scene/scene.hpp"

namespace talus {

struct Attribute {
    FieldId field;                  // which gives its name and its unit
    bool (*is_used)(const Scene&);  // otherwise it is 0 for every sphere
    double (*initial)(const Material&, double time);
};

inline constexpr std::array sphere_attributes{
    Attribute{FieldId::entry_time, [](const Scene& scene) { return !scene.feeds.empty(); },
              [](const Material&, double time) { return time; }},
    Attribute{FieldId::temperature, [](const Scene& scene) { return scene.has_heat(); },
              [](const Material&, double) { return room_temperature; }},
    Attribute{FieldId::temperature_remainder, [](const Scene& scene) { return scene.has_heat(); },
              [](const Material&, double) { return 0.0; }},
    Attribute{FieldId::porosity, [](const Scene& scene) { return scene.air.has_value(); },
              [](const Material&, double) { return 1.0; }},
};

}  // namespace talus
