// The time of a run, counted in steps.
#pragma once

#include "sim/core/archive.hpp"
#include "sim/core/time_table.hpp"

namespace talus {

struct Clock {
    double step;  // s
    std::int64_t steps = 0;

    // Rounded, for output.
    double time() const { return time_at(steps, step); }
    double seconds_at(std::int64_t number) const { return static_cast<double>(number) * step; }
    std::int64_t steps_in(double seconds) const { return talus::steps_in(seconds, step); }
    // Whether a span of that many steps has just ended.
    bool ends_span(std::int64_t period) const { return steps % period == 0; }
};

// The checkpoint's section "run.clock".
struct SavedClock {
    std::int64_t steps;
};
TALUS_RECORD(SavedClock, steps);

}  // namespace talus
