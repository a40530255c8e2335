// Cubic cells that tile space, as the keys of a hash table.
#pragma once

#include <cstdint>
#include <glm/glm.hpp>

#include "sim/core/vectors.hpp"

namespace talus {

// In cells of that side.
inline glm::dvec3 in_cells(const Vec3& point, double side) { return glm::dvec3(point[0], point[1], point[2]) / side; }

// Of the cell that holds a place. Cells that are two million apart share one.
inline std::uint64_t cell_key(const glm::dvec3& place) {
    const auto part = [&](int axis) {
        return static_cast<std::uint64_t>(std::llround(std::floor(place[axis]))) & 0x1fffffU;
    };
    return part(0) | part(1) << 21U | part(2) << 42U;
}

// Calls `visit` with the keys of the eight cells whose middles surround a place, and their trilinear weights.
template <class Visit>
void for_cells_around(const glm::dvec3& place, const Visit& visit) {
    const glm::dvec3 share = glm::fract(place - 0.5);
    for (unsigned corner = 0; corner < 8; ++corner) {
        const glm::dvec3 side(corner & 1U, corner >> 1U & 1U, corner >> 2U);
        const glm::dvec3 weights = glm::mix(1.0 - share, share, side);
        visit(cell_key(place - 0.5 + side), weights.x * weights.y * weights.z);
    }
}

}  // namespace talus
