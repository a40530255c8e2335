// Material points apart from any grid, with all that they remember: on their way to another rank, and in the
// checkpoints of several ranks.
#pragma once

#include "sim/solvers/mpm/contacts.hpp"

namespace talus {

struct ContinuumState;

// Before a sort: hands those that will be in another rank's block over to it. Collective. Returns how many have gone.
std::size_t migrate_points(ContinuumState& state);

void save_loose_points(ContinuumState& state, const Archive& whole);
// Into an empty set. A sort has to follow.
void restore_loose_points(ContinuumState& state, const Archive& whole);

}  // namespace talus
