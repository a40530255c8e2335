// A fluid against the bodies that it resolves: the faces that their shapes give its particles.
// The entries are among those of WetBoulders, whose kernels take each body for a sphere first.
#pragma once

#include "kernels/coupling/fluid_boulders.cl"
#include "sim/coupling/solid_map.hpp"
#include "sim/geometry/shape/body_view.hpp"
#include "sim/solvers/sph/state.hpp"

namespace talus {

// A cluster near a body.
struct BodyWetting {
    std::uint32_t entry;  // among the faces
    std::uint32_t cluster;
    const BodyView* body;
    const SolidMap* map;  // or null
};

// It follows the list, and runs on threads. `clusters` names all that are in it.
Task touch_bodies_task(FluidState& fluid, const std::vector<BodyWetting>& wettings, const Words& clusters,
                       const Buffer<kernels::WetPatches>& patches);

}  // namespace talus
