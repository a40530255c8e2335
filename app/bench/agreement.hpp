// Whether two variants computed the same physics.
#pragma once

#include "sim/core/frame.hpp"

namespace talus {

// Modes round differently, and a granular flow is chaotic, so they are compared over a few steps only.
inline constexpr int steps_of_agreement = 50;
// The same for a scene with other matter, in the steps of its slowest solver.
inline constexpr int spans_of_agreement = 6;
inline constexpr double most_deviation = 0.01;

// The frames have velocities and spins, and `reference` and `other` both came from `start`. This is the
// root-mean-square difference between their surface velocities, over how much those changed, or over
// `least_change` in m/s if that is more. It is 1 if they hold different particles, or any value is not finite.
double deviation_between(const Frame& start, const Frame& reference, const Frame& other, double least_change);

bool have_same_bits(const Frame& a, const Frame& b);

}  // namespace talus
