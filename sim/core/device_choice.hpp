// Which of the OpenCL devices a user means.
#pragma once

#include "scheduler/devices.hpp"

namespace talus {

// A GPU if there is one, and of those the one with the most compute units. There must be a device. Where
// several are as good, `turn` deals them out.
std::size_t best_device(const std::vector<DeviceInfo>& devices, unsigned turn = 0);
// `wanted` is an index, or part of a name. Throws BadInput.
std::size_t named_device(const std::vector<DeviceInfo>& devices, const std::string& wanted);

}  // namespace talus
