// Dense random packings: overlapping spheres are pushed apart until none overlap.
#pragma once

#include "sim/model/fill/room.hpp"

namespace talus {

// Spheres that may be moved within a region.
struct PackedGroup {
    std::size_t first;
    std::size_t count;
    const Room* room;
};

// The other spheres stay, and those with no radius are not there yet. False if they jam.
bool push_apart(const World& world, Obstacles& obstacles, std::span<const PackedGroup> groups, std::span<Ball> spheres);

}  // namespace talus
