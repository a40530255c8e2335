// How a user's hand draws a body or a cloth in the viewer.
#pragma once

#include "sim/core/vectors.hpp"

namespace talus {

// For a thing of that size, which is `way` from where it should be. It is carried, and the pull is weak enough for a
// wall or a joint to resist.
inline Vec3 hand_acceleration(const Vec3& way, const Vec3& velocity, const Vec3& gravity, double size, double step) {
    const double most = 5 * std::max(length(gravity), 9.81);
    const double rate = std::min(std::sqrt(most / size), 0.2 / step);
    const Vec3 near = length(way) > 2 * size ? unit(way) * (2 * size) : way;
    const Vec3 wanted = (near * rate - velocity * 2) * rate;
    return (length(wanted) > most ? unit(wanted) * most : wanted) - gravity;
}

}  // namespace talus
