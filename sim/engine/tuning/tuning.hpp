// Chooses by measurement what the user left to talus, and remembers it for scenes of the same kind.
//
// The mode, the skin and the threshold change the order of sums, so they are measured only under mode
// auto. The memory strategy, the grid build and the grouping change no result, and are measured in any mode.
#pragma once

#include "sim/engine/tuning/options.hpp"

namespace talus {

// `by_rule` is what holds unless something is measured to be faster.
Choices tune(const Choices& by_rule, const ExecutionRequest& request, const Scene& scene, const Population& population,
             Notes& notes);

}  // namespace talus
