// Joins tasks on a device with one lane into one launch. kernels/core/side_by_side.h has the kernels' side.
#pragma once

#include "scheduler/task.hpp"

namespace talus {

// `kernel` runs the kernels of these parts, in this order. None may write what another uses.
Task side_by_side(const char* kernel, std::vector<Task> parts);

}  // namespace talus
