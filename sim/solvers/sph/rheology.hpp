// The stresses of fluids with a rheology, and the tasks of kernels/solvers/sph/rheology.cl.
#pragma once

#include "sim/solvers/sph/cloud.hpp"

namespace talus {

struct FluidState;

struct ThickStresses {
    explicit ThickStresses(Executor& executor);
    // They follow the sum of the forces.
    std::vector<Task> tasks(const FluidState& s) const;

    std::array<Quads, 2> kept;  // normal and shear
    std::array<Quads, 3> rows;  // within a step
};

}  // namespace talus
