// Frames of which each rank has a part.
#pragma once

#include "sim/core/frame.hpp"
#include "sim/core/ranks.hpp"

namespace talus {

// Collective. The first rank gets all particles, in the order of ids, and the others none.
Frame on_first_rank(const Frame& part, Ranks& ranks);

}  // namespace talus
