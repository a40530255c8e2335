// What front ends report of single solvers. Each is empty in a scene without that matter.
#pragma once

#include "sim/engine/solvers.hpp"
#include "sim/solvers/dem/solver.hpp"
#include "sim/solvers/sph/solver.hpp"

namespace talus {

inline Census census_of(const Solvers& solvers) {
    return solvers.grains != nullptr ? solvers.spheres()->census() : Census{};
}

// Of the spheres' neighbour lists.
inline std::uint64_t rebuilds_of(const Solvers& solvers) {
    return solvers.grains != nullptr ? solvers.spheres()->rebuilds() : 0;
}

inline std::vector<FeedTotal> feed_totals_of(const Solvers& solvers) {
    return solvers.grains != nullptr ? solvers.grains->feed_totals() : std::vector<FeedTotal>{};
}

inline FluidTotals fluid_totals_of(const Solvers& solvers) {
    return solvers.fluid != nullptr ? solvers.fluid->totals() : FluidTotals{};
}

}  // namespace talus
