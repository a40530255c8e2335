#include "sim/solvers/mpm/step_plan.hpp"

namespace talus {

PointStepPlan StepConditions::plan(double speed, double wave) const {
    const double stable = limits.stable(wave);
    const double for_speed = limits.for_speed(speed + surface_speed, pull);
    const double longest = std::min(for_speed, longest_implicit.value_or(StepLimits::most_share * stable));
    const double duration = left / std::max(std::ceil(left / longest * (1 - 1e-9)), 1.0);
    const double usual = std::min(StepLimits::usual_share * stable, for_speed);
    if (longest_implicit) return {duration, usual};
    // In quarters of an octave from that at rest, so that a plan holds over a range of speeds.
    const double at_rest = StepLimits::usual_share * limits.stable(limits.wave_at_rest());
    return {duration, std::max(at_rest * std::exp2(std::round(4 * std::log2(usual / at_rest)) / 4), duration)};
}

double StepConditions::travel_in(const PointStepPlan& plan, double speed) const {
    return spare_travel * (speed + surface_speed + pull * plan.duration) * plan.duration;
}

// A plan only shortens with either speed, so it is the same between two corners that have it.
std::optional<kernels::PointGuard> StepConditions::guard_around(double speed, double wave) const {
    constexpr double tighter = 1 + 1e-5;
    const PointStepPlan own = plan(speed, wave);
    const double crawl = 0.01 * std::sqrt(limits.wave_at_rest());
    const auto corner = [&](double way) -> std::optional<std::array<double, 2>> {
        for (const auto& [of_speed, of_wave] :
             {std::pair{8.0, 1.4}, {8.0, 1.1}, {2.0, 1.1}, {1.2, 1.03}, {1.02, 1.005}}) {
            const std::array at{std::max((speed + crawl) * std::pow(of_speed, way) - crawl, 0.0),
                                wave * std::pow(of_wave, way)};
            if (plan(at[0], at[1]) == own) return at;
        }
        return std::nullopt;
    };
    const auto least = corner(-1);
    const auto most = corner(1);
    if (!least || !most) return std::nullopt;
    return kernels::PointGuard{static_cast<float>((*least)[0] * tighter),
                               static_cast<float>((*most)[0] / tighter),
                               static_cast<float>((*least)[1] * tighter),
                               static_cast<float>((*most)[1] / tighter),
                               0,
                               0};
}

}  // namespace talus
