// Continua against cloths. Their points near a cloth are balls for it to push over a span, and they then take the
// impulses over the same span.
#pragma once

#include "sim/solvers/cloth/solver.hpp"
#include "sim/solvers/mpm/solver.hpp"

namespace talus {

// `balls` are those that the cloth will push, which it keeps in checkpoints.
std::unique_ptr<PointPartner> cloth_on_continua(ContinuumSolver& continua, const ClothSolver& cloth,
                                                std::vector<ClothBall>& balls);

}  // namespace talus
