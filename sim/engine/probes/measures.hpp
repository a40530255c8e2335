// What probes measure in one frame, which has velocities, spins, masses and materials. Those that take the ranks
// measure all their frames together.
#pragma once

#include "sim/core/ranks.hpp"
#include "sim/geometry/shape/body_view.hpp"
#include "sim/scene/scene.hpp"

namespace talus {

// Lacey's index, by number: 0 where the material is wholly apart from the rest, and about 1 where they are mixed at
// random.
double mixing_index(const MixingProbe& probe, const Frame& frame, Ranks& ranks = Ranks::alone());

double run_out_of(const RunOutProbe& probe, const Frame& frame, const World& world, Ranks& ranks = Ranks::alone());
// Of a frame of material points, from those within a cell. With none there is no pressure, and the level is the bottom
// of the world.
double pressure_among(const Frame& frame, const World& world, const Vec3& point, Ranks& ranks = Ranks::alone());
double level_among(const Frame& frame, const World& world, const std::array<double, 2>& point);

struct Energies {
    double kinetic = 0;
    double rotational = 0;
    double potential = 0;  // 0 at the origin
};

inline Energies operator+(const Energies& a, const Energies& b) {
    return {a.kinetic + b.kinetic, a.rotational + b.rotational, a.potential + b.potential};
}

Energies energies_of(const Frame& frame, const Vec3& gravity);
Energies energies_of(std::span<const BodyView> bodies, const Vec3& gravity);

// Of a frame of fluid; none if that is incompressible.
double energy_of_compression(const Frame& frame, const Scene& scene);

}  // namespace talus
