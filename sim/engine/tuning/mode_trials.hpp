// Chooses the mode of a scene with any kinds of matter, by timing its first steps in each.
#pragma once

#include "sim/engine/execution.hpp"

namespace talus {

// `by_rule` has a device. Host mode is among those tried unless the request asks for that device.
Execution fastest_mode(const Execution& by_rule, const ExecutionRequest& request, const Model& model,
                       const InitialState& initial, const ParticleCounts& counts, Notes& notes);

}  // namespace talus
