// A fluid whose only company is loose spheres that it resolves. Kernels hand them to it and their loads back, so on a
// device both go through their steps in one batch.
#pragma once

#include "sim/solvers/dem/solver.hpp"
#include "sim/solvers/sph/solver.hpp"

namespace talus {

// The boulders' work is done at `place`.
std::unique_ptr<Immersed> immersed_loose_boulders(FluidSolver& fluid, GranularSolver& spheres, Place place);

}  // namespace talus
