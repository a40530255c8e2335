// Points, boxes and rays in doubles, for scenes and results. The solvers have their own types.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace talus {

using Vec3 = std::array<double, 3>;

constexpr Vec3 operator+(const Vec3& a, const Vec3& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
constexpr Vec3 operator-(const Vec3& a, const Vec3& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
constexpr Vec3 operator*(const Vec3& a, double s) { return {a[0] * s, a[1] * s, a[2] * s}; }
constexpr double dot(const Vec3& a, const Vec3& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
constexpr Vec3 cross(const Vec3& a, const Vec3& b) {
    return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}
// From three numbers of a kernel's record.
constexpr Vec3 vec_at(const float* at) { return {at[0], at[1], at[2]}; }
// And to those.
constexpr std::array<float, 3> narrowed(const Vec3& v) {
    return {static_cast<float>(v[0]), static_cast<float>(v[1]), static_cast<float>(v[2])};
}
inline double length(const Vec3& a) { return std::sqrt(dot(a, a)); }
inline Vec3 unit(const Vec3& a) { return a * (1 / length(a)); }

struct Box {
    Vec3 min{};
    Vec3 max{};

    bool contains(const Vec3& point) const { return clamp(point) == point; }
    Vec3 size() const { return max - min; }
    Vec3 centre() const { return (min + max) * 0.5; }

    // The box's point that is nearest.
    Vec3 clamp(const Vec3& point) const {
        return {std::clamp(point[0], min[0], max[0]), std::clamp(point[1], min[1], max[1]),
                std::clamp(point[2], min[2], max[2])};
    }

    // Bit k of the number picks the upper side along axis k.
    Vec3 corner(unsigned number) const {
        return {((number & 1U) != 0 ? max : min)[0], ((number & 2U) != 0 ? max : min)[1],
                ((number & 4U) != 0 ? max : min)[2]};
    }

    // The box that holds nothing, to be grown.
    static Box none() { return {{HUGE_VAL, HUGE_VAL, HUGE_VAL}, {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}}; }
    bool is_none() const { return min[0] > max[0]; }

    double volume() const { return is_none() ? 0 : size()[0] * size()[1] * size()[2]; }
    static Box about(const Vec3& centre, double reach) {
        return {centre - Vec3{reach, reach, reach}, centre + Vec3{reach, reach, reach}};
    }

    bool meets(const Box& other) const {
        return min[0] <= other.max[0] && other.min[0] <= max[0] && min[1] <= other.max[1] && other.min[1] <= max[1] &&
               min[2] <= other.max[2] && other.min[2] <= max[2];
    }

    void include(const Vec3& point, double radius = 0) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            min[axis] = std::min(min[axis], point[axis] - radius);
            max[axis] = std::max(max[axis], point[axis] + radius);
        }
    }
};

// Its direction has unit length.
struct Ray {
    Vec3 origin{};
    Vec3 direction{};

    Vec3 at(double distance) const { return origin + direction * distance; }
};

}  // namespace talus
