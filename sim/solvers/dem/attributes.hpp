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
};

}  // namespace talus
