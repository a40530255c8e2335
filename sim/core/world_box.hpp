// The simulated region.
#pragma once

#include <vector>

#include "sim/core/vectors.hpp"

namespace talus {

constexpr std::array<const char*, 3> axis_names{"x", "y", "z"};

// By a logarithmic strain along each axis.
inline Vec3 stretched(Vec3 point, const Vec3& centre, const Vec3& strain) {
    for (std::size_t axis = 0; axis < 3; ++axis) point[axis] += (point[axis] - centre[axis]) * std::expm1(strain[axis]);
    return point;
}

inline Box stretched(const Box& box, const Vec3& strain) {
    return {stretched(box.min, box.centre(), strain), stretched(box.max, box.centre(), strain)};
}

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

    // From a point to itself, and to its images beyond the periodic faces.
    std::vector<Vec3> image_shifts() const {
        std::vector<Vec3> shifts{Vec3{}};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            for (std::size_t k = 0, count = periodic[axis] ? shifts.size() : 0; k < 2 * count; ++k) {
                Vec3 shift = shifts[k / 2];
                shift[axis] = (k % 2 == 0 ? 1 : -1) * box.size()[axis];
                shifts.push_back(shift);
            }
        }
        return shifts;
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
