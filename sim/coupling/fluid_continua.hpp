// A fluid against continua. Those that are impermeable are one more face of the particles near them, and those that are
// porous are a skeleton around the particles within. The fluid advances by a span against them as they are at its end.
// What it gives their points acts evenly over the next span, so each gets the impulse that the other lost.
#pragma once

#include "sim/solvers/mpm/solver.hpp"
#include "sim/solvers/sph/solver.hpp"

namespace talus {

// Before the fluid is started or restored, and after the continua have been.
void immerse_continua(FluidSolver& fluid, ContinuumSolver& continua);

}  // namespace talus
