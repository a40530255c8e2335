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

    Vec3 mean_about(double time, double reach) const {
        Vec3 sum{};
        double from = time - reach;
        for (auto next = std::ranges::upper_bound(times, from); from < time + reach;
             next += next != times.end() ? 1 : 0) {
            const double to = std::min(next != times.end() ? *next : HUGE_VAL, time + reach);
            sum = sum + at((from + to) / 2) * (to - from);
            from = to;
        }
        return sum * (1 / ((time + reach) - (time - reach)));
    }

    double top_rate() const {
        double top = 0;
        for (std::size_t k = 1; k < times.size(); ++k)
            top = std::max(top, length(values[k] - values[k - 1]) / (times[k] - times[k - 1]));
        return top;
    }
};

// A rate that follows a table, with its integral over time.
class RateTable {
public:
    RateTable() = default;
    RateTable(std::vector<double> times, const std::vector<double>& rates) : table_{std::move(times), {}} {
        double amount = 0;
        for (std::size_t k = 0; k < rates.size(); ++k) {
            if (k > 0) amount += (rates[k - 1] + rates[k]) / 2 * (table_.times[k] - table_.times[k - 1]);
            table_.values.push_back({rates[k], amount, 0});
        }
    }

    bool empty() const { return table_.empty(); }
    const std::vector<double>& times() const { return table_.times; }
    double top_rate() const { return std::ranges::max(table_.values)[0]; }
    double rate_at(double time) const { return table_.at(time)[0]; }

    // Since its first row.
    double amount_at(double time) const {
        const auto next = static_cast<std::size_t>(std::ranges::upper_bound(times(), time) - times().begin());
        const std::size_t row = next == 0 ? 0 : next - 1;
        const double mean = (table_.values[row][0] + rate_at(time)) / 2;
        return table_.values[row][1] + (mean > 0 ? mean * (time - times()[row]) : 0);
    }

    // The inverse of that. It is infinite for an amount that is never reached.
    double time_of(double amount) const {
        const auto next = static_cast<std::size_t>(
            std::ranges::lower_bound(table_.values, amount, {}, [](const Vec3& row) { return row[1]; }) -
            table_.values.begin());
        const std::size_t row = next == 0 ? 0 : next - 1;
        const auto [rate, before, unused] = table_.values[row];
        const double slope =
            next == 0 || next == times().size() ? 0 : (table_.values[next][0] - rate) / (times()[next] - times()[row]);
        const double rest = amount - before;
        return times()[row] + 2 * rest / (rate + std::sqrt(std::max(rate * rate + 2 * slope * rest, 0.0)));
    }

private:
    TimeTable table_;  // of the rate and the amount
};

// The whole number of steps nearest to a span of time.
inline std::int64_t steps_in(double seconds, double step) { return std::llround(std::min(seconds / step, 4e18)); }

// To 15 digits, so that 300 steps of 1e-5 s are 0.003 s and not 0.0030000000000000005.
inline double time_at(std::int64_t steps, double step) {
    return std::stod(fmt::format("{:.15g}", static_cast<double>(steps) * step));
}

}  // namespace talus
