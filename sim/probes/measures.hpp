// What probes measure in one frame, which has velocities, spins, masses and materials.
#pragma once

#include "sim/scene/scene.hpp"

namespace talus {

std::vector<double> measure_region(const RegionProbe& probe, std::optional<std::size_t> material, const Frame& frame,
                                   const World& world);

// Lacey's index, by number: 0 where the material is wholly apart from the rest, and about 1 where they are mixed at
// random.
double mixing_index(const MixingProbe& probe, const Frame& frame);

struct Energies {
    double kinetic = 0;
    double rotational = 0;
    double potential = 0;  // 0 at the origin
};

Energies energies_of(const Frame& frame, const Vec3& gravity);

// Of a frame of fluid; none if that is incompressible.
double energy_of_compression(const Frame& frame, const Scene& scene);

}  // namespace talus
