// The steps of a fluid in a scene with porous continua. See kernels/solvers/sph/pores.cl.
#pragma once

#include "kernels/solvers/sph/pores.cl"
#include "scheduler/task_graph.hpp"
#include "sim/solvers/sph/cloud.hpp"

namespace talus {

struct FluidState;

struct Pores {
    explicit Pores(Executor& executor);

    // All of a weakly compressible step, around the task that compresses.
    std::vector<Task> tasks(const FluidState& s, const Task& compress) const;

    Buffer<kernels::Skeleton> skeletons;  // the coupling gives these before each step
    Quads pores;
    Quads drags;  // they go with the particles
};

}  // namespace talus
