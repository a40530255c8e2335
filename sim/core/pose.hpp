// Rotations and rigid placements, in doubles.
#pragma once

#include <numbers>

#include "sim/core/vectors.hpp"

namespace talus {

inline constexpr double radians_in_degree = std::numbers::pi / 180;

// A unit quaternion.
struct Rotation {
    double w = 1;
    Vec3 v{};

    // About the vector, by its length in radians.
    static Rotation about(const Vec3& turn) {
        const double angle = length(turn);
        return angle == 0 ? Rotation{} : Rotation{std::cos(angle / 2), turn * (std::sin(angle / 2) / angle)};
    }

    // The least one that takes the z axis to a unit vector.
    static Rotation from_z_to(const Vec3& way) {
        const Vec3 axis{-way[1], way[0], 0};
        if (length(axis) == 0) return way[2] > 0 ? Rotation{} : Rotation{0, {1, 0, 0}};
        return about(unit(axis) * std::atan2(length(axis), way[2]));
    }

    Vec3 operator()(const Vec3& point) const { return point + cross(v, cross(v, point) + point * w) * 2; }
    Rotation inverse() const { return {w, v * -1}; }

    // Undoes the drift of rounding.
    Rotation normalised() const {
        const double scale = 1 / std::sqrt(w * w + dot(v, v));
        return {w * scale, v * scale};
    }

    // The inverse of about(), by the shorter arc.
    Vec3 turn() const {
        const double sine = length(v);
        return sine == 0 ? Vec3{} : v * (std::copysign(2 * std::atan2(sine, std::abs(w)), w) / sine);
    }
};

// `b` first, then `a`.
inline Rotation operator*(const Rotation& a, const Rotation& b) {
    return {a.w * b.w - dot(a.v, b.v), b.v * a.w + a.v * b.w + cross(a.v, b.v)};
}

// Turns about the origin, and then shifts.
struct Pose {
    Rotation rotation{};
    Vec3 shift{};

    static Pose turned_about(const Vec3& centre, const Rotation& rotation) {
        return {rotation, centre - rotation(centre)};
    }

    Vec3 operator()(const Vec3& point) const { return rotation(point) + shift; }
    Pose inverse() const { return {rotation.inverse(), rotation.inverse()(shift) * -1}; }
};

inline Pose operator*(const Pose& a, const Pose& b) { return {a.rotation * b.rotation, a(b.shift)}; }

// A share of the way: along a line, and along the shorter arc.
inline Pose pose_between(const Pose& from, const Pose& to, double share) {
    return {Rotation::about((to.rotation * from.rotation.inverse()).turn() * share) * from.rotation,
            from.shift + (to.shift - from.shift) * share};
}

// On that way, no point within `reach` of the origin goes further.
inline double travel_between(const Pose& from, const Pose& to, double reach) {
    return length(to.shift - from.shift) + reach * length((to.rotation * from.rotation.inverse()).turn());
}

}  // namespace talus
