// The vertices of cloths against walls and exact bodies.
#pragma once

#include "sim/solvers/cloth/touch.hpp"
#include "sim/world/moving_walls.hpp"

namespace talus {

// A partner is the place of a wall, or after those of a body.
Touches find_surface_contacts(const ClothRound& round, std::span<const WallSweep> walls, const Touches& before);

}  // namespace talus
