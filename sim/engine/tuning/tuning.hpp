// Chooses by measurement what the user left to talus, and remembers it for scenes of the same kind.
//
// The mode, the skin and the threshold change the order of sums, so they are measured only under mode
// auto. The memory strategy, the grid build and the grouping change no result, and are measured in any mode.
#pragma once

#include "sim/engine/tuning/options.hpp"
#include "sim/model/model.hpp"

namespace talus {

// Whether mode auto considers a device for that matter.
bool may_gain_on_device(const Scene& scene, const ExecutionRequest& request, const ParticleCounts& counts);

// Where the run goes, with the settings of its spheres: by rule, or by measurement where the request allows it. Throws
// BadInput.
Choices choose(const ExecutionRequest& request, const Model& model, const InitialState& initial, Notes& notes);

}  // namespace talus
