// Checks on the spheres' part of a checkpoint. All throw DamagedState.
#pragma once

#include "sim/core/archive.hpp"
#include "sim/model/fill/saved_grains.hpp"
#include "sim/solvers/dem/state.hpp"

namespace talus {

void check_saved(const GranularState& state, const SavedSphere& sphere);
// `spheres` are those of the clumps' set.
void check_saved(const GranularState& state, std::span<const SavedClump> clumps, std::vector<std::uint32_t> members);

}  // namespace talus
