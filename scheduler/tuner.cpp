#include "scheduler/tuner.hpp"

#include <cmath>

#include "scheduler/stopwatch.hpp"

namespace talus {

std::size_t fastest_of(std::span<const Contender> contenders) {
    constexpr int most_rounds = 9;
    constexpr int rounds_before_dropping = 3;
    constexpr double far_behind = 1.3;
    constexpr double clear_gain = 0.97;
    std::vector<std::vector<double>> ratios(contenders.size());
    std::vector<double> scores(contenders.size(), 1.0);
    scores[0] = clear_gain;
    for (int round = 0; round < most_rounds; ++round) {
        const double limit = std::ranges::min(scores) * far_behind;
        const auto is_in = [&](double score) { return round < rounds_before_dropping || score <= limit; };
        if (std::ranges::count_if(scores, is_in) < 2) break;
        const double first = contenders[0]();
        for (std::size_t k = 1; k < contenders.size(); ++k) {
            if (!is_in(scores[k])) continue;
            const double cost = contenders[k]();
            // Against a first that has failed, any cost is a gain, and the least is the greatest.
            ratios[k].push_back(std::isinf(first) ? cost * 1e-9 : cost / first);
            scores[k] = median(ratios[k]);
        }
    }
    return static_cast<std::size_t>(std::ranges::min_element(scores) - scores.begin());
}

}  // namespace talus
