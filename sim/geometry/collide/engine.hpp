// An engine as the command line asks for one.
#pragma once

#include "sim/engine/execution.hpp"
#include "sim/geometry/collide/collide.hpp"

namespace talus::collide {

// Left to choose, it takes a GPU, or else threads. Throws BadInput for a device that is not there.
Engine engine_for(const ExecutionRequest& request, std::string& device_name);

}  // namespace talus::collide
