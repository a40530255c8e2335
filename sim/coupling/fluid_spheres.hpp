// Spheres and bodies in a fluid. The fluid advances by a span against them as they are at its end. What it gives them
// acts evenly over their next steps, so each gets the impulse that the other lost.
#pragma once

#include "sim/solvers/dem/solver.hpp"
#include "sim/solvers/sph/solver.hpp"

namespace talus {

// `spheres` is null in a scene without any.
std::unique_ptr<Immersed> immersed_spheres(FluidSolver& fluid, const Environment& environment, const Model& model,
                                           GranularSolver* spheres);

}  // namespace talus
