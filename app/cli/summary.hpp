// What talus run says at its end.
#pragma once

#include "app/cli/print.hpp"
#include "sim/engine/engine.hpp"

namespace talus {

struct RunFacts {
    double setup_seconds;
    std::size_t frames;
    std::int64_t first_step;
};

// Collective. `row` is the last of the probes.
Json summary_of(Engine& engine, const ProbeRow& row, const RunFacts& run);
void print_summary(const Json& summary);

}  // namespace talus
