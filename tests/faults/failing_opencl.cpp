// Put in front of the OpenCL loader with LD_PRELOAD, this makes a working device fail. The variables count calls:
//
//   FAIL_ALLOCATION=N   no buffer can be had once N kernels have been launched
//   FAIL_BUILD=N        the program after the first N does not compile
//   FAIL_DEVICE=N       after N launches the device is lost, and every command and wait fails
//   FAIL_WAIT=N         the same, but commands are still accepted, as they are when a driver finds out late
//
// With CARD_MB=N the device says that it is a discrete GPU with that much memory, and a quarter of it in one buffer.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <atomic>
#include <cstdlib>

namespace {

std::atomic<long> launches = 0;
std::atomic<long> builds = 0;

bool has_reached(const char* variable, long count) {
    const char* limit = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): talus sets none
    return limit != nullptr && count >= std::strtol(limit, nullptr, 10);
}

bool refuses() { return has_reached("FAIL_DEVICE", launches); }
bool is_lost() { return refuses() || has_reached("FAIL_WAIT", launches); }

}  // namespace

#define REAL(name) reinterpret_cast<decltype(&name)>(dlsym(RTLD_NEXT, #name))

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host, cl_int* status) {
    if (!has_reached("FAIL_ALLOCATION", launches)) return REAL(clCreateBuffer)(context, flags, size, host, status);
    *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return nullptr;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t size, void* value, size_t* written) {
    const cl_int status = REAL(clGetDeviceInfo)(device, what, size, value, written);
    const char* megabytes = std::getenv("CARD_MB");  // NOLINT(concurrency-mt-unsafe): talus sets none
    if (megabytes == nullptr || value == nullptr) return status;
    const cl_ulong bytes = std::strtoul(megabytes, nullptr, 10) << 20U;
    if (what == CL_DEVICE_TYPE) *static_cast<cl_device_type*>(value) = CL_DEVICE_TYPE_GPU;
    if (what == CL_DEVICE_HOST_UNIFIED_MEMORY) *static_cast<cl_bool*>(value) = CL_FALSE;
    if (what == CL_DEVICE_GLOBAL_MEM_SIZE) *static_cast<cl_ulong*>(value) = bytes;
    if (what == CL_DEVICE_MAX_MEM_ALLOC_SIZE) *static_cast<cl_ulong*>(value) = bytes / 4;
    return status;
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      void (*notify)(cl_program, void*), void* data) {
    if (has_reached("FAIL_BUILD", builds++)) return CL_BUILD_PROGRAM_FAILURE;
    return REAL(clBuildProgram)(program, count, devices, options, notify, data);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                              const size_t* global, const size_t* local, cl_uint count, const cl_event* after,
                              cl_event* event) {
    if (refuses()) return CL_DEVICE_NOT_AVAILABLE;
    ++launches;
    return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, count, after, event);
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem memory, void* address, cl_uint count,
                               const cl_event* after, cl_event* event) {
    return refuses() ? CL_DEVICE_NOT_AVAILABLE
                     : REAL(clEnqueueUnmapMemObject)(queue, memory, address, count, after, event);
}

// The real commands still run, so they are waited for.
cl_int clFinish(cl_command_queue queue) {
    const cl_int status = REAL(clFinish)(queue);
    return is_lost() ? CL_DEVICE_NOT_AVAILABLE : status;
}

cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
    const cl_int status = REAL(clWaitForEvents)(count, events);
    return is_lost() ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : status;
}

cl_int clSetEventCallback(cl_event event, cl_int when, void (*notify)(cl_event, cl_int, void*), void* data) {
    if (!is_lost()) return REAL(clSetEventCallback)(event, when, notify, data);
    notify(event, CL_DEVICE_NOT_AVAILABLE, data);
    return CL_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
