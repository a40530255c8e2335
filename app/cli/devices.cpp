// talus devices: lists the OpenCL devices and what each offers.
#include "scheduler/devices.hpp"

#include "app/cli/commands.hpp"
#include "app/cli/print.hpp"

namespace talus {
namespace {

const char* kind_name(DeviceKind kind) {
    if (kind == DeviceKind::other) return "other";
    return kind == DeviceKind::gpu ? "GPU" : "CPU";
}

void print_device(std::size_t index, const DeviceInfo& device) {
    constexpr double gibibyte = 1U << 30U;
    fmt::print("{}: {}\n", index, device.name);
    fmt::print("   {} by {}, {} compute units, {} double precision\n", kind_name(device.kind), device.vendor,
               device.compute_units, device.fp64 ? "with" : "no");
    fmt::print("   {:.1f} GiB of memory, {}; at most {:.1f} GiB in a buffer\n",
               static_cast<double>(device.memory_bytes) / gibibyte,
               device.unified_memory ? "shared with the host" : "separate from the host's",
               static_cast<double>(device.largest_buffer_bytes) / gibibyte);
    fmt::print("   {}, driver {}\n   {}\n", device.platform, device.driver, device.version);
}

}  // namespace

void devices_command(bool json) {
    const std::vector<DeviceInfo> devices = list_devices();
    Json list = Json::array();
    for (const DeviceInfo& device : devices) {
        if (!json) print_device(list.size(), device);
        list.push_back({{"index", list.size()},
                        {"name", device.name},
                        {"type", kind_name(device.kind)},
                        {"vendor", device.vendor},
                        {"platform", device.platform},
                        {"version", device.version},
                        {"driver", device.driver},
                        {"compute_units", device.compute_units},
                        {"memory_bytes", device.memory_bytes},
                        {"largest_buffer_bytes", device.largest_buffer_bytes},
                        {"largest_work_group", device.largest_work_group},
                        {"unified_memory", device.unified_memory},
                        {"fp64", device.fp64}});
    }
    if (json) {
        print_json({{"devices", list}});
    } else if (devices.empty()) {
        fmt::print(
            "No OpenCL device was found, so talus runs on the host's threads.\n"
            "To get one, install your GPU's OpenCL driver, or pocl-opencl-icd for the CPU.\n");
    }
}

}  // namespace talus
