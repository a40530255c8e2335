// A fluid against cloths. Its particles near them are balls for the cloth to push and drag over a span, and then it
// takes the impulses. A face with the fluid's own pressure would throw a cloth about, which weighs a fiftieth of a
// layer.
#pragma once

#include "sim/solvers/cloth/solver.hpp"
#include "sim/solvers/sph/solver.hpp"

namespace talus {

// `balls` are those that the cloth will push, which it keeps in checkpoints.
std::unique_ptr<Immersed> immersed_cloth(FluidSolver& fluid, const ClothSolver& cloth, std::vector<ClothBall>& balls);

}  // namespace talus
