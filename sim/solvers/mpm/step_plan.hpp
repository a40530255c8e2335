// How the continua divide what is left of a span into steps.
#pragma once

#include "kernels/solvers/mpm/report.cl"
#include "sim/model/continuum_settings.hpp"

namespace talus {

struct PointStepPlan {
    double duration;
    double spring_time;  // see ContactPass

    bool operator==(const PointStepPlan&) const = default;
};

// What a plan rests on, beside the speeds of the points and of their sound.
struct StepConditions {
    const StepLimits& limits;
    double left;           // of the span, s
    double surface_speed;  // of what the points may touch
    double pull;           // of gravity
    std::optional<double> longest_implicit;

    PointStepPlan plan(double speed, double wave) const;
    // How far anything may close in within that step, with something to spare.
    double travel_in(const PointStepPlan& plan, double speed) const;
    // Bounds around those speeds within which the plan is the same, if there are any worth having. It leaves those of
    // the travel out.
    std::optional<kernels::PointGuard> guard_around(double speed, double wave) const;
};

// Of the speed in travel_in().
inline constexpr double spare_travel = 1.2;

}  // namespace talus
