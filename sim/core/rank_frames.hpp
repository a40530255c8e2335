// Frames of which each rank has a part.
#pragma once

#include "sim/core/frame.hpp"
#include "sim/core/ranks.hpp"

namespace talus {

// Deals the rows out again, so that the ranks hold them one after another, each but the last a multiple of `multiple`.
// Particles, whose parts are in the order of ids, come in that order as a whole. Lines keep the order of ranks.
Frame dealt_in_order(const Frame& part, Ranks& ranks, std::size_t multiple);

// All on the first rank.
inline Frame on_first_rank(const Frame& part, Ranks& ranks) { return dealt_in_order(part, ranks, UINT32_MAX); }

}  // namespace talus
