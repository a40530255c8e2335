// The inside of a Field.
#pragma once

#include "kernels/geometry/collide/fields.cl"
#include "sim/geometry/collide/collide.hpp"

namespace talus::collide {

// Lengths are from `middle`.
struct Field::Parts {
    Vec3 middle{};
    kernels::FieldShape shape{};
    std::vector<float> values;
    std::vector<float> points;
};

}  // namespace talus::collide
