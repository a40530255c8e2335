// What the spheres' solver counts of its contacts and its spheres.
#pragma once

#include <cstdint>

namespace talus {

// Each overlapping pair counts once.
struct Census {
    std::size_t spheres = 0;  // loose ones
    std::size_t members = 0;  // of clumps
    std::uint64_t small_small = 0;
    std::uint64_t large_small = 0;
    std::uint64_t large_large = 0;
    std::uint64_t wall = 0;
    std::uint64_t deep = 0;     // of all those, the ones over contact.max_overlap
    std::uint64_t crushed = 0;  // and over three times that

    struct Overlap {
        std::uint32_t first = 0;
        std::uint32_t second = 0;
        double share = 0;  // of the smaller diameter
        bool same_centre = false;
    } deepest;                   // between spheres
    double deepest_at_wall = 0;  // likewise a share
};

// The greatest of each, among the loose spheres that move.
struct SphereExtremes {
    double density = 0;
    double radius = 0;
    double potential = 0;  // between two of them, J/kg
};

}  // namespace talus
