// A fluid whose only company is loose spheres, on one rank. Kernels hand them to it and their loads back. On a device,
// boulders go through their steps in the fluid's batches.
#pragma once

#include "sim/solvers/dem/solver.hpp"
#include "sim/solvers/sph/solver.hpp"

namespace talus {

// The boulders' work is done at `place`.
std::unique_ptr<Immersed> immersed_loose_spheres(FluidSolver& fluid, GranularSolver& spheres, const Sizes& radii,
                                                 Place place);

}  // namespace talus
