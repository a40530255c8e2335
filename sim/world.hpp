// The simulated region.
#pragma once

#include "sim/geometry.hpp"

namespace talus {

constexpr std::array<const char*, 3> axis_names{"x", "y", "z"};

struct World {
    Box box;
    std::array<bool, 3> periodic{};
    Vec3 gravity{0, 0, -9.81};

    // From b to the nearest image of a.
    Vec3 separation(const Vec3& a, const Vec3& b) const {
        Vec3 way = a - b;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (periodic[axis]) way[axis] = std::remainder(way[axis], box.max[axis] - box.min[axis]);
        }
        return way;
    }

    // The image of a point within the periodic faces.
    Vec3 wrap(Vec3 point) const {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const double period = box.max[axis] - box.min[axis];
            if (periodic[axis]) point[axis] -= period * std::floor((point[axis] - box.min[axis]) / period);
        }
        return point;
    }
};

}  // namespace talus
