#include "scheduler/wide_kernels.hpp"

#include <string_view>

namespace talus {

bool has_wide_lanes() {
#ifdef __x86_64__
    return __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512cd");
#else
    return false;
#endif
}

void (*wide_form_of(const char* name))() {
    const WideKernel* kernel = wide_kernels;
    while (kernel->name != nullptr && std::string_view(kernel->name) != name) ++kernel;
    return kernel->function;
}

}  // namespace talus
