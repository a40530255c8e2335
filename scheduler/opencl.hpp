// The OpenCL bindings. The baseline is 1.2, and shared virtual memory of 2.0 is used where a device has it. Private to
// the scheduler.
#pragma once

#define CL_TARGET_OPENCL_VERSION 200
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <string_view>
#include <vector>

#include "scheduler/devices.hpp"

namespace talus {

// Throws a DeviceError that says what was being done, unless `status` is success.
void check_opencl(cl_int status, std::string_view action);

// In the order of list_devices().
std::vector<cl::Device> usable_devices();

DeviceInfo describe_device(const cl::Device& device);

}  // namespace talus
