#include "scheduler/devices.hpp"

#include <fmt/core.h>

#include <fstream>

#include "scheduler/opencl.hpp"

namespace talus {

void check_opencl(cl_int status, std::string_view action) {
    if (status == CL_SUCCESS) return;
    const bool memory = status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES ||
                        status == CL_OUT_OF_HOST_MEMORY || status == CL_INVALID_BUFFER_SIZE;
    throw DeviceError(fmt::format("the OpenCL device failed to {} (error {}{}); try another --device, or --mode host",
                                  action, status, memory ? ", out of memory or resources" : ""));
}

std::vector<cl::Device> usable_devices() {
    std::vector<cl::Platform> platforms;
    std::vector<cl::Device> usable;
    if (cl::Platform::get(&platforms) != CL_SUCCESS) return usable;
    for (const cl::Platform& platform : platforms) {
        std::vector<cl::Device> devices;
        if (platform.getDevices(CL_DEVICE_TYPE_ALL, &devices) != CL_SUCCESS) continue;
        for (const cl::Device& device : devices) {
            if (device.getInfo<CL_DEVICE_AVAILABLE>() != 0 && device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() != 0) {
                usable.push_back(device);
            }
        }
    }
    return usable;
}

DeviceInfo describe_device(const cl::Device& device) {
    const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
    cl_bool unified = CL_FALSE;
    device.getInfo(CL_DEVICE_HOST_UNIFIED_MEMORY, &unified);
    cl_device_svm_capabilities svm = 0;  // a device of OpenCL 1.2 refuses the question
    device.getInfo(CL_DEVICE_SVM_CAPABILITIES, &svm);
    DeviceInfo info;
    info.name = device.getInfo<CL_DEVICE_NAME>();
    info.vendor = device.getInfo<CL_DEVICE_VENDOR>();
    info.platform = cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>();
    info.version = device.getInfo<CL_DEVICE_VERSION>();
    info.driver = device.getInfo<CL_DRIVER_VERSION>();
    if ((type & CL_DEVICE_TYPE_CPU) != 0) info.kind = DeviceKind::cpu;
    if ((type & CL_DEVICE_TYPE_GPU) != 0) info.kind = DeviceKind::gpu;
    info.compute_units = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();
    info.memory_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>();
    info.largest_buffer_bytes = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
    info.largest_work_group = device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>();
    info.unified_memory = unified != CL_FALSE;
    info.fine_grained_svm = (svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER) != 0;
    info.fp64 = device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_khr_fp64") != std::string::npos;
    return info;
}

std::string identity_of(const DeviceInfo& device) {
    return fmt::format("{} | {} | {} | {} | {} units", device.name, device.platform, device.version, device.driver,
                       device.compute_units);
}

std::string processor_name() {
    std::ifstream file("/proc/cpuinfo");
    for (std::string line; std::getline(file, line);) {
        const std::size_t colon = line.find(": ");
        if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
    }
    return "an unnamed processor";
}

std::vector<DeviceInfo> list_devices() {
    std::vector<DeviceInfo> all;
    for (const cl::Device& device : usable_devices()) all.push_back(describe_device(device));
    return all;
}

}  // namespace talus
