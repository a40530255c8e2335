// How much work a task has, to set against the limits of the machine.
#pragma once

#include <cstdint>
#include <string>

namespace talus {

// The least that it must read and write, and compute, each time that it runs.
struct TaskLoad {
    std::string task;
    double bytes = 0;
    double flops = 0;       // 0 where they have not been counted
    std::int64_t runs = 0;  // so far
};

}  // namespace talus
