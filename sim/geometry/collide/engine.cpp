#include "sim/geometry/collide/engine.hpp"

namespace talus::collide {

Engine engine_for(const ExecutionRequest& request, std::string& device_name) {
    ExecutorOptions options{std::nullopt, MemoryStrategy::shared, request.threads, request.lanes};
    const bool insists = request.mode != Mode::automatic || asks_for_device(request);
    const std::vector<DeviceInfo> devices = request.mode == Mode::host ? std::vector<DeviceInfo>{} : list_devices();
    device_name = "none";
    if (request.mode != Mode::host && (insists || !devices.empty())) {
        if (devices.empty() && request.device.empty()) {
            throw BadInput({"--mode"}, "no OpenCL device was found",
                           "install your GPU's OpenCL driver or pocl-opencl-icd, or use --mode host");
        }
        const std::size_t index = request.device.empty() ? best_device(devices) : named_device(devices, request.device);
        // A processor runs the same kernels on threads, with no launches.
        if (insists || devices[index].kind == DeviceKind::gpu) {
            device_name = devices[index].name;
            options.device = index;
            options.memory =
                request.memory.value_or(devices[index].unified_memory ? MemoryStrategy::shared : MemoryStrategy::copy);
        }
    }
    return {std::make_shared<Executor>(options, KernelSet::proximity), options.device ? Place::device : Place::threads};
}

Engine Engine::on_threads(unsigned threads) {
    std::string name;
    return engine_for({.mode = Mode::host, .threads = threads}, name);
}

Engine Engine::on_device(const std::string& device, unsigned threads) {
    std::string name;
    return engine_for({.mode = Mode::device, .threads = threads, .device = device}, name);
}

}  // namespace talus::collide
