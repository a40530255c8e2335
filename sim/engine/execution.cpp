#include "sim/engine/execution.hpp"

#include <fmt/core.h>

#include <thread>

namespace talus {

Mode mode_of(const ExecutionRequest& request, const Scene& scene) {
    return request.mode == Mode::automatic ? scene.mode : request.mode;
}

bool asks_for_device(const ExecutionRequest& request) {
    return !request.device.empty() || request.memory || request.lanes != 0 || request.work_group != 0;
}

double times_that_fit(const DeviceInfo& device, const ParticleCounts& counts, const Scene& scene) {
    // The longest arrays are the contact history, the neighbour lists, the points' states and the contact manifolds.
    struct Need {
        std::size_t count;
        double bytes;
        double in_longest;
    };
    const std::array needs{
        Need{counts.spheres, bytes_per_sphere, 200}, Need{counts.fluid, bytes_per_fluid_particle, 80},
        Need{counts.points, scene.mpm.is_implicit() ? bytes_per_implicit_point : bytes_per_material_point, 100},
        Need{counts.bodies, bytes_per_body, 2000}};
    double all = 1;
    double longest = 1;
    for (const auto& [count, bytes, in_longest] : needs) {
        all += static_cast<double>(count) * bytes;
        longest = std::max(longest, static_cast<double>(count) * in_longest);
    }
    return std::min(static_cast<double>(device.memory_bytes) / all,
                    static_cast<double>(device.largest_buffer_bytes) / longest);
}

Placement placement_of(const Execution& execution, const Partition* partition) {
    return {execution.mode == Mode::host ? Place::threads : Place::device,
            execution.mode == Mode::device ? Place::device : Place::threads, execution.grid, partition};
}

collide::EngineRequest for_queries(const ExecutionRequest& request) {
    using Where = collide::EngineRequest::Where;
    const bool insists = request.mode != Mode::automatic || asks_for_device(request);
    return {request.mode == Mode::host ? Where::threads
            : insists                  ? Where::device
                                       : Where::gpu_or_threads,
            request.device, request.memory, request.threads, request.lanes};
}

Execution choose_execution(const ExecutionRequest& request, const Scene& scene, const ParticleCounts& counts,
                           bool may_gain, Notes& notes) {
    Execution execution;
    execution.grid = request.grid.value_or(GridBuild::sorted);
    execution.executor = {std::nullopt, MemoryStrategy::shared, request.threads, request.lanes, request.timeline};
    // Ranks that are not bound to cores of their own share their machine's.
    if (const Ranks& ranks = *request.ranks; request.threads == 0 && ranks.local_count() > 1)
        execution.executor.threads =
            std::clamp(std::thread::hardware_concurrency() / ranks.local_count(), 1U, threads_for(0));
    if (request.work_group != 0) execution.executor.grouping.work_group = request.work_group;
    const Mode wanted = mode_of(request, scene);
    if (request.lanes > thread_lanes_for(request.lanes) && wanted != Mode::device)
        notes.emplace_back("this processor has no AVX-512, so the host's threads work in 8 lanes");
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
    const bool is_free = wanted == Mode::automatic && !asks_for_device(request);
    if (is_free && !may_gain) return execution;

    const DeviceInfo& device = devices[index];
    if (const double share = times_that_fit(device, counts, scene); share < 1) {
        const std::string cause =
            fmt::format("{} particles do not fit on {}, which has {} MB and allows {} MB in one buffer",
                        counts.present(), device.name, device.memory_bytes >> 20U, device.largest_buffer_bytes >> 20U);
        if (!is_free)
            throw BadInput(scene.origin, cause,
                           fmt::format("use at most {:.0f}, another --device, or --mode host",
                                       std::floor(share * static_cast<double>(counts.present()))));
        notes.push_back(cause + ", so everything runs on the host's threads");
        return execution;
    }
    execution.mode = wanted == Mode::automatic ? Mode::hybrid : wanted;
    execution.device_name = device.name;
    execution.executor.device = index;
    execution.executor.memory =
        request.memory.value_or(device.unified_memory ? MemoryStrategy::shared : MemoryStrategy::copy);
    return execution;
}

// Enumerations are stored as their numbers.
struct SavedExecution {
    std::uint32_t mode, grid, memory, lanes, work_group, runs_per_core;
};
TALUS_RECORD(SavedExecution, mode, grid, memory, lanes, work_group, runs_per_core);

void save_execution(const Archive& out, const Execution& execution) {
    const ExecutorOptions& options = execution.executor;
    SavedExecution saved{static_cast<std::uint32_t>(execution.mode),
                         static_cast<std::uint32_t>(execution.grid),
                         static_cast<std::uint32_t>(options.memory),
                         options.lanes,
                         options.grouping.work_group,
                         options.grouping.runs_per_core};
    out.value("run.execution", saved);
    out.put("run.device", execution.device_name);
}

Execution resumed_execution(const Archive& in, ExecutionRequest request, const Scene& scene, Notes& notes) {
    const auto saved = in.one<SavedExecution>("run.execution");
    require(saved.mode < mode_names.size() && saved.grid < grid_names.size() && saved.memory < memory_names.size() &&
                (saved.lanes <= 1 || saved.lanes == 8 || saved.lanes == 16) && is_within(saved.work_group, 1, 1024) &&
                saved.runs_per_core > 0,
            "run.execution");
    const std::string device = in.text("run.device");
    const std::vector<DeviceInfo> devices =
        mode_of(request, scene) == Mode::host ? std::vector<DeviceInfo>{} : list_devices();
    const auto found = std::ranges::find(devices, device, &DeviceInfo::name);
    if (!request.grid) request.grid = static_cast<GridBuild>(saved.grid);
    if (found != devices.end() && request.device.empty()) {
        if (request.ranks->local_count() == 1) request.device = std::to_string(found - devices.begin());
        if (!request.memory) request.memory = static_cast<MemoryStrategy>(saved.memory);
        if (request.lanes == 0) request.lanes = saved.lanes;
        if (request.work_group == 0) request.work_group = saved.work_group;
    }
    if (request.lanes == 0 && mode_of(request, scene) == Mode::host) request.lanes = saved.lanes;
    // Ranks need not be alike, and only the first one's choices are kept.
    const bool lacks_gpu = std::ranges::count(devices, DeviceKind::gpu, &DeviceInfo::kind) == 0;
    if (request.ranks->are_several() && request.mode == Mode::automatic && found == devices.end() && lacks_gpu &&
        !asks_for_device(request))
        request.mode = Mode::host;
    Execution execution = choose_execution(request, scene, {}, false, notes);
    execution.executor.grouping.runs_per_core = saved.runs_per_core;
    const bool same_lanes = execution.mode == Mode::host
                                ? thread_lanes_for(request.lanes) == thread_lanes_for(saved.lanes)
                                : request.lanes == saved.lanes;
    if (execution.device_name != device || static_cast<std::uint32_t>(execution.mode) != saved.mode || !same_lanes) {
        notes.push_back(fmt::format(
            "the checkpoint was written in mode {} with the device {}; on another device, mode or lane width the "
            "run goes on from the same state, with other rounding",
            mode_names.at(saved.mode), device));
    }
    return execution;
}

}  // namespace talus
