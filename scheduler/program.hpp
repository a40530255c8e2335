// Compiles the kernels for a device, or takes them from the cache. Private to the scheduler.
#pragma once

#include "scheduler/opencl.hpp"

namespace talus {

// One for each device, until the process ends: a GPU takes a third of a second to make one.
cl::Context context_for(const cl::Device& device);

// Programs are kept as long. Throws DeviceError.
cl::Program build_program(const cl::Context& context, const cl::Device& device, std::string_view source,
                          const std::string& options, bool may_cache);

}  // namespace talus
