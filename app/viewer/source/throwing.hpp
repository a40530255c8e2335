// Throws a new boulder into a running simulation.
#pragma once

#include "sim/engine/engine.hpp"

namespace talus {

// It is like the boulders that are there, and comes from `direction`'s side, or else from above. Throws
// BadInput if there is no room for it near the target.
void throw_boulder_at(Engine& engine, const Vec3& target, const Vec3& direction);

}  // namespace talus
