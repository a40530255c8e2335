// The time of a run, counted in steps.
#pragma once

#include <functional>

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
    // The first step from that one on which ends a span of that many.
    static std::int64_t span_end_from(std::int64_t step, std::int64_t period) {
        return (step + period - 1) / period * period;
    }
    // Whether a span of that many steps has just ended.
    bool ends_span(std::int64_t period) const { return steps % period == 0; }
};

// How far a solver may run ahead of the clock, since nothing looks at it or changes it before.
struct Horizon {
    std::int64_t step;
    // Whether to end a batch of steps early. It may be empty.
    std::function<bool()> is_interrupted = {};
};

// The checkpoint's section "run.clock".
struct SavedClock {
    std::int64_t steps;
};
TALUS_RECORD(SavedClock, steps);

}  // namespace talus
