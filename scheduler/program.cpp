#include "scheduler/program.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <map>
#include <mutex>

#include "scheduler/cache.hpp"

namespace talus {
namespace {

constexpr std::string_view cache_kind = "kernels";

// PoCL does unless told not to. Asking it for a binary compiles every kernel a second time, which triples the
// first start and gains a later one nothing.
bool caches_for_itself(const DeviceInfo& device) {
    const char* setting =
        std::getenv("POCL_KERNEL_CACHE");  // NOLINT(concurrency-mt-unsafe): talus never sets a variable
    return device.platform == "Portable Computing Language" && (setting == nullptr || setting[0] != '0');
}

std::optional<cl::Program> load(const cl::Context& context, const cl::Device& device, const std::string& options,
                                const std::string& key) {
    const std::optional<std::string> binary = read_cache(cache_kind, key);
    if (!binary) return std::nullopt;
    cl_int status = CL_SUCCESS;
    cl::Program program(context, {device}, {{binary->begin(), binary->end()}}, nullptr, &status);
    if (status != CL_SUCCESS || program.build(device, options.c_str()) != CL_SUCCESS) return std::nullopt;
    return program;
}

void store(const cl::Program& program, const std::string& key) {
    cl_int status = CL_SUCCESS;
    const auto binaries = program.getInfo<CL_PROGRAM_BINARIES>(&status);
    if (status == CL_SUCCESS && binaries.size() == 1 && !binaries[0].empty())
        write_cache(cache_kind, key, std::string(binaries[0].begin(), binaries[0].end()));
}

cl::Program load_or_compile(const cl::Context& context, const cl::Device& device, std::string_view source,
                            const std::string& options, bool may_cache) {
    const DeviceInfo info = describe_device(device);
    const bool cached = may_cache && !caches_for_itself(info);
    const std::string key = fmt::format("{}\n{}\n{}", identity_of(info), options, source);
    if (auto program = cached ? load(context, device, options, key) : std::nullopt) return *program;
    cl_int status = CL_SUCCESS;
    cl::Program program(context, std::string(source), false, &status);
    check_opencl(status, "take the kernels' source");
    if (program.build(device, options.c_str()) != CL_SUCCESS) {
        throw DeviceError(fmt::format("{} failed to compile the kernels; try another --device, or --mode host\n{}",
                                      info.name, program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device)));
    }
    if (cached) store(program, key);
    return program;
}

// Never freed, since a driver may be gone by the time that static objects are.
struct Kept {
    std::mutex mutex;
    std::map<cl_device_id, cl::Context> contexts;
    std::map<std::tuple<cl_device_id, const char*, std::string>, cl::Program> programs;
};

Kept& kept() {
    static Kept& all = *new Kept;
    return all;
}

}  // namespace

cl::Context context_for(const cl::Device& device) {
    const std::scoped_lock lock(kept().mutex);
    cl::Context& context = kept().contexts[device()];
    cl_int status = CL_SUCCESS;
    if (context() == nullptr) context = cl::Context(device, nullptr, nullptr, nullptr, &status);
    check_opencl(status, "make a context");
    return context;
}

cl::Program build_program(const cl::Context& context, const cl::Device& device, std::string_view source,
                          const std::string& options, bool may_cache) {
    const std::scoped_lock lock(kept().mutex);
    cl::Program& program = kept().programs[{device(), source.data(), options}];
    if (program() == nullptr) program = load_or_compile(context, device, source, options, may_cache);
    return program;
}

}  // namespace talus
