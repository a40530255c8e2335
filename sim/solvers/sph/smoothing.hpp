// The world in the fluid's quanta, and the kernel's constants, which sums over a cubic lattice give.
#pragma once

#include "kernels/solvers/sph/clusters.cl"
#include "sim/model/fluid_settings.hpp"
#include "sim/world/space.hpp"

namespace talus {

struct FluidSpace {
    FluidSpace(const World& world, const FluidSettings& settings);

    // Of a point in or near the world, with no wrapping.
    int coordinate_of(const Vec3& position, std::size_t axis) const {
        return static_cast<int>(std::lround((position[axis] - world.box.min[axis]) / quantum));
    }
    kernels::FluidPosition fixed_position(const Vec3& position, float volume) const {
        return {{coordinate_of(position, 0), coordinate_of(position, 1), coordinate_of(position, 2)}, volume};
    }
    Vec3 position_of(const int* at) const {
        return world.box.min + Vec3{at[0] * quantum, at[1] * quantum, at[2] * quantum};
    }

    kernels::FineWorld fine_world(std::int64_t step, std::size_t count) const;

    World world;
    double spacing;
    double support;
    double quantum;
    Space fine;  // that walls and outlets are given in
    kernels::Smoothing smoothing{};
    float yielding = 0;  // see PressureSolve
    float stiffest = 0;
    // Of DFSPH's pressure, beside what its gradient does, and what that adds to a solve's largest eigenvalue.
    double diffusion = 0;
    double diffusing = 0;
};

}  // namespace talus
