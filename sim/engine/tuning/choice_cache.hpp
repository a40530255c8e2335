// Keeps what has been chosen by measurement. A key holds all that the measurements depend on.
#pragma once

#include "scheduler/cache.hpp"
#include "sim/engine/execution.hpp"

namespace talus {

inline std::optional<std::string> recall_choices(const std::string& key, const ExecutionRequest& request) {
    return request.tuning == Tuning::cached ? read_cache("choices", key) : std::nullopt;
}

inline void remember_choices(const std::string& key, const std::string& choices, Notes& notes) {
    if (write_cache("choices", key, choices)) return;
    notes.emplace_back(
        "the measured choices cannot be cached, so every start measures them; set TALUS_CACHE to a folder that can be "
        "written");
}

}  // namespace talus
