#include "sim/engine/execution.hpp"

#include <fmt/core.h>

#include <thread>

#include "sim/core/words.hpp"

namespace talus {

std::size_t best_device(const std::vector<DeviceInfo>& devices, unsigned turn) {
    const auto merit = [](const DeviceInfo& device) {
        return std::pair(device.kind == DeviceKind::gpu, device.compute_units);
    };
    const auto best = merit(*std::ranges::max_element(devices, {}, merit));
    std::vector<std::size_t> equals;
    for (std::size_t index = 0; index < devices.size(); ++index) {
        if (merit(devices[index]) == best) equals.push_back(index);
    }
    return equals[turn % equals.size()];
}

std::size_t named_device(const std::vector<DeviceInfo>& devices, const std::string& wanted) {
    const bool is_index = wanted.find_first_not_of("0123456789") == std::string::npos;
    std::string known;
    for (std::size_t index = 0; index < devices.size(); ++index) {
        const DeviceInfo& device = devices[index];
        const std::string label = lower_case(device.name + "\n" + device.vendor + "\n" + device.platform);
        if (is_index ? wanted == std::to_string(index) : label.find(lower_case(wanted)) != std::string::npos)
            return index;
        known += fmt::format("{}{} ({})", index > 0 ? ", " : "", index, device.name);
    }
    throw BadInput(
        {"--device"}, "there is no OpenCL device " + in_quotes(wanted),
        devices.empty() ? "none was found: install an OpenCL driver, or use --mode host" : "choose from " + known);
}

Mode mode_of(const ExecutionRequest& request, const Scene& scene) {
    return request.mode == Mode::automatic ? scene.mode : request.mode;
}

bool asks_for_device(const ExecutionRequest& request) {
    return !request.device.empty() || request.memory || request.lanes != 0 || request.work_group != 0;
}

bool has_room_for(const DeviceInfo& device, std::size_t spheres) {
    return static_cast<double>(spheres) * bytes_per_sphere <= static_cast<double>(device.memory_bytes);
}

Placement placement_of(const Execution& execution, const Partition* partition) {
    return {execution.mode == Mode::host ? Place::threads : Place::device,
            execution.mode == Mode::device ? Place::device : Place::threads, execution.grid, partition};
}

Execution choose_execution(const ExecutionRequest& request, const Scene& scene, std::size_t spheres, Notes& notes) {
    Execution execution;
    execution.grid = request.grid.value_or(GridBuild::sorted);
    execution.executor = {std::nullopt, MemoryStrategy::shared, request.threads, request.lanes, request.timeline};
    // Ranks that are not bound to cores of their own share their machine's.
    if (const Ranks& ranks = *request.ranks; request.threads == 0 && ranks.local_count() > 1)
        execution.executor.threads =
            std::clamp(std::thread::hardware_concurrency() / ranks.local_count(), 1U, threads_for(0));
    if (request.work_group != 0) execution.executor.grouping.work_group = request.work_group;
    const Mode wanted = mode_of(request, scene);
    if (wanted == Mode::host) return execution;

    const std::vector<DeviceInfo> devices = list_devices();
    if (devices.empty() && request.device.empty()) {
        if (wanted != Mode::automatic) {
            throw BadInput(request.mode == Mode::automatic ? scene.origin : Origin{"--mode"},
                           fmt::format("mode {} needs an OpenCL device, and none was found",
                                       mode_names.at(static_cast<std::size_t>(wanted))),
                           "install your GPU's OpenCL driver or pocl-opencl-icd, or use --mode host");
        }
        notes.emplace_back("no OpenCL device was found, so everything runs on the host's threads");
        return execution;
    }
    const std::size_t index = request.device.empty() ? best_device(devices, request.ranks->local_rank())
                                                     : named_device(devices, request.device);
    if (wanted == Mode::automatic && !asks_for_device(request) && spheres < fewest_spheres_for_device) return execution;

    const DeviceInfo& device = devices[index];
    const double most = static_cast<double>(device.memory_bytes) / bytes_per_sphere;
    if (!has_room_for(device, spheres)) {
        throw BadInput(scene.origin, fmt::format("{} spheres do not fit in the memory of {}", spheres, device.name),
                       fmt::format("use at most {:.0f}, another --device, or --mode host", most));
    }
    execution.mode = wanted == Mode::automatic ? Mode::hybrid : wanted;
    execution.device_name = device.name;
    execution.executor.device = index;
    execution.executor.memory =
        request.memory.value_or(device.unified_memory ? MemoryStrategy::shared : MemoryStrategy::copy);
    return execution;
}

}  // namespace talus
