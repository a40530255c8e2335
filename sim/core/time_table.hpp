// Vectors that follow a table over time, and spans of time.
#pragma once

#include <fmt/core.h>

#include <string>
#include <vector>

#include "sim/core/vectors.hpp"

namespace talus {

struct TimeSpan {
    double from = 0;
    double until = HUGE_VAL;

    double clamp(double time) const { return std::clamp(time, from, until); }
};

// Linear between its rows, and constant before the first and after the last.
struct TimeTable {
    std::vector<double> times;  // rising
    std::vector<Vec3> values;

    bool empty() const { return times.empty(); }

    Vec3 at(double time) const {
        if (empty()) return {};
        const auto next = static_cast<std::size_t>(std::ranges::upper_bound(times, time) - times.begin());
        if (next == 0 || next == times.size()) return next == 0 ? values.front() : values.back();
        const double share = (time - times[next - 1]) / (times[next] - times[next - 1]);
        return values[next - 1] + (values[next] - values[next - 1]) * share;
    }

    double top_rate() const {
        double top = 0;
        for (std::size_t k = 1; k < times.size(); ++k)
            top = std::max(top, length(values[k] - values[k - 1]) / (times[k] - times[k - 1]));
        return top;
    }
};

// The whole number of steps nearest to a span of time.
inline std::int64_t steps_in(double seconds, double step) { return std::llround(std::min(seconds / step, 4e18)); }

// To 15 digits, so that 300 steps of 1e-5 s are 0.003 s and not 0.0030000000000000005.
inline double time_at(std::int64_t steps, double step) {
    return std::stod(fmt::format("{:.15g}", static_cast<double>(steps) * step));
}

}  // namespace talus
