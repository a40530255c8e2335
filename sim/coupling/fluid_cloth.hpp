// A fluid against cloths. Its particles near them are balls for the cloth to push and drag over a span, and then it
// takes the impulses. A face with the fluid's own pressure would throw a cloth about, which weighs a fiftieth of a
// layer.
#pragma once

#include "sim/solvers/cloth/solver.hpp"
#include "sim/solvers/sph/solver.hpp"

namespace talus {

// Their keys follow those of spheres.
inline constexpr std::uint64_t first_fluid_key = std::uint64_t{1} << 32U;

// At the end of a span, by key.
std::vector<ClothBall> fluid_near_cloth(FluidSolver& fluid, const ClothSolver& cloth);
// Takes the fluid through the next, with what the cloth has given those. False if it has blown up.
[[nodiscard]] bool advance_against(FluidSolver& fluid, std::span<const ClothBall> balls);

}  // namespace talus
