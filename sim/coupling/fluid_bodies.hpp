// A fluid against the bodies that it resolves: the faces that their shapes give its particles, and the loads on them.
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
    const SolidMap* map;               // or null
    std::array<Vec3, CLUSTER> arms{};  // from its centre to each face
};

// Both follow the list, and run on threads. `clusters` names all that are in it. The first gives them their arms.
Task touch_bodies_task(FluidState& fluid, std::vector<BodyWetting>& wettings, const Words& clusters);
// Torques are over the spacing.
Task sum_bodies_task(FluidState& fluid, std::vector<BodyWetting>& wettings, const Buffer<kernels::FaceLoad>& loads);

}  // namespace talus
