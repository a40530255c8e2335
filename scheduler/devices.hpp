// The OpenCL devices of this machine, described without the OpenCL headers.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace talus {

enum class DeviceKind { gpu, cpu, other };

struct DeviceInfo {
    std::string name;
    std::string vendor;
    std::string platform;
    std::string version;
    std::string driver;
    DeviceKind kind = DeviceKind::other;
    unsigned compute_units = 0;
    std::uint64_t memory_bytes = 0;
    std::uint64_t largest_buffer_bytes = 0;
    std::size_t largest_work_group = 0;
    bool unified_memory = false;
    bool fine_grained_svm = false;  // the host and kernels can use a buffer with no map
    bool fp64 = false;
};

// A failure of the OpenCL driver or device.
struct DeviceError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// Tells devices, and versions of their drivers, apart.
std::string identity_of(const DeviceInfo& device);

// The model of the host's processor.
std::string processor_name();

// Every device that can compile and run kernels, over all platforms. Empty where there is none.
std::vector<DeviceInfo> list_devices();

}  // namespace talus
