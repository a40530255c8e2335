// The kernels as OpenCL C programs, embedded at build time. kernels/programs.cmake says what goes into each.
#pragma once

#include <span>
#include <string_view>

namespace talus {

// Each is compiled when it is first needed, and unless it is wide has the scheduler's own kernels too.
struct KernelProgram {
    std::string_view name;
    std::string_view source;
    bool is_wide;  // for sixteen lanes: see wide_kernels.hpp
};

std::span<const KernelProgram> kernel_programs();

}  // namespace talus
