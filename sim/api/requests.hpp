// The words and numbers that say where work runs, checked as the command line checks them.
#pragma once

#include <fmt/core.h>

#include "sim/core/words.hpp"
#include "sim/engine/execution.hpp"

namespace talus {

// 0 stands for one that is left open.
inline unsigned at_most_1024(const char* argument, unsigned value) {
    if (value > 1024) throw BadInput({argument}, fmt::format("the value is {}", value), "it must be from 1 to 1024");
    return value;
}

inline ExecutionRequest request_for(const std::string& mode, const std::string& device, unsigned threads) {
    return {.mode = static_cast<Mode>(choice_of("mode", mode, mode_names)),
            .threads = at_most_1024("threads", threads),
            .device = device};
}

}  // namespace talus
