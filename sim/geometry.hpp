// Points, boxes and the world in doubles, for scenes and results. The solvers have their own types.
#pragma once

#include <array>
#include <cmath>

namespace talus {

using Vec3 = std::array<double, 3>;

constexpr Vec3 operator+(const Vec3& a, const Vec3& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
constexpr Vec3 operator-(const Vec3& a, const Vec3& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
constexpr Vec3 operator*(const Vec3& a, double s) { return {a[0] * s, a[1] * s, a[2] * s}; }
constexpr double dot(const Vec3& a, const Vec3& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
inline double length(const Vec3& a) { return std::sqrt(dot(a, a)); }

constexpr std::array<const char*, 3> axis_names{"x", "y", "z"};

struct Box {
    Vec3 min{};
    Vec3 max{};

    Vec3 size() const { return max - min; }
};

// The simulated region.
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
