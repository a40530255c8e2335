// The particles that a scene's fluids start with, and those that an inlet brings at a time.
#pragma once

#include <span>

#include "sim/core/ranks.hpp"
#include "sim/scene/clumps.hpp"
#include "sim/scene/extents.hpp"

namespace talus {

struct FluidParticle {
    Vec3 position{};
    std::array<float, 3> velocity{};
    float pressure = 0;
    std::uint32_t fluid = 0;
    std::uint32_t number = 0;  // among those that are made together, on all ranks
};

// Whether its fill, which has those bounds, takes in the point.
bool fills_point(const Fluid& fluid, const Box& bounds, const World& world, const Vec3& point);

// Of each of its particles, in cubes of the spacing: a lattice is stretched to fit its box or its inlet.
double particle_volume_of(const Fluid& fluid, const Scene& scene);

// Whether a flow is plane, with that axis across it.
inline bool is_thin_for_fluids(const Scene& scene, std::size_t axis) {
    return scene.world.periodic[axis] && scene.world.box.size()[axis] < 1.5 * scene.fluids[0].spacing;
}

// The part of gravity that pressure can balance.
Vec3 settling_part(const Vec3& gravity, const World& world);

// On lattices, clear of the walls, the spheres and the earlier fluids, and at rest under their weight. Each rank
// brings its spheres, and gets a share of the particles. Throws BadInput.
std::vector<FluidParticle> fill_fluids(const Scene& scene, std::span<const Sphere> spheres,
                                       std::span<const Clump> clumps = {}, Ranks& ranks = Ranks::alone());

// A sphere this large is a wall to the fluid. A smaller one is a grain within it.
inline bool is_resolved(double radius, double spacing) {
    return static_cast<float>(radius) >= static_cast<float>(spacing);
}

}  // namespace talus
