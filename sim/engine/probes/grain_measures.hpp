// What probes measure of the spheres in a region from their contacts, their bonds and their attributes.
#pragma once

#include "sim/scene/scene.hpp"

namespace talus {

class SphereSystem;

// The frame has the masses, materials and temperatures of the loose spheres, and each body as a sphere. Collective.
std::vector<double> measure_grains(const GrainProbe& probe, std::optional<std::size_t> material, const Scene& scene,
                                   const World& world, SphereSystem& spheres, const Frame& frame);

}  // namespace talus
