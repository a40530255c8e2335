// The kernels as OpenCL C programs, embedded at build time.
#pragma once

#include <string_view>

namespace talus {

// Each is compiled when it is first needed. All have the kernels that scan and transfer.
enum class KernelSet { simulation, proximity, solids, continua };

namespace kernels {

std::string_view program_source(KernelSet set);

}  // namespace kernels
}  // namespace talus
