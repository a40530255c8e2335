#include "sim/geometry/collide/engine.hpp"

#include "sim/core/device_choice.hpp"

namespace talus::collide {

using Where = EngineRequest::Where;

Engine engine_for(const EngineRequest& request, std::string& device_name) {
    ExecutorOptions options{std::nullopt, MemoryStrategy::shared, request.threads, request.lanes};
    const bool insists = request.where == Where::device;
    const std::vector<DeviceInfo> devices =
        request.where == Where::threads ? std::vector<DeviceInfo>{} : list_devices();
    device_name = "none";
    if (insists || !devices.empty()) {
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
    return {std::make_shared<Executor>(options, "geometry"), options.device ? Place::device : Place::threads};
}

Engine Engine::on_threads(unsigned threads) {
    std::string name;
    return engine_for({.where = Where::threads, .threads = threads}, name);
}

Engine Engine::on_device(const std::string& device, unsigned threads) {
    std::string name;
    return engine_for({.where = Where::device, .device = device, .threads = threads}, name);
}

}  // namespace talus::collide
