// An engine as the command line asks for one.
#pragma once

#include "scheduler/executor.hpp"
#include "sim/geometry/collide/collide.hpp"

namespace talus::collide {

struct EngineRequest {
    enum class Where { threads, device, gpu_or_threads } where;
    std::string device = {};  // an index, or part of a name
    std::optional<MemoryStrategy> memory = std::nullopt;
    unsigned threads = 0;
    unsigned lanes = 0;
};

// Throws BadInput for a device that is not there.
Engine engine_for(const EngineRequest& request, std::string& device_name);

}  // namespace talus::collide
