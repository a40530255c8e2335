// Every kernel as one OpenCL C program, embedded at build time.
#pragma once

#include <string_view>

namespace talus::kernels {

std::string_view program_source();

}  // namespace talus::kernels
