// How long a fluid's next step is, and whether its neighbour lists last through it. A batch plans its steps ahead by
// the same rules, on copies of the progress.
#pragma once

#include "sim/solvers/sph/state.hpp"

namespace talus {

inline double planned_speed(const FluidState& state) { return state.settings.sound_speed / 10; }
// A fluid this many times faster than planned has blown up.
inline constexpr double runaway_speed = 50;

// The end of a step.
struct StepMoment {
    double left;  // until the end of its span
    double time;
    std::int64_t number;  // the nearest step of the run
    bool starts_span = true;
};

// Of the step that has been planned, which follows one that had so much `left`. It counts a span that this begins.
StepMoment begin_step(const FluidState& state, FluidProgress& progress, double left);
// Plans the one after it, but for the walls.
void plan_next_step(const FluidState& state, FluidProgress& progress, kernels::FluidStep& step,
                    const StepMoment& moment);
void take_gravity(const FluidState& state, kernels::FluidStep& step, double time);
// The speeds against walls, if there are any, between which that plan would be the same.
std::pair<double, double> speeds_with_same_plan(const FluidState& state, const FluidProgress& progress);

double spread_of(const FluidProgress& progress);
// Against walls, on one set of lists.
double most_travel(const FluidState& state);
// Whether the lists end with that step of the run, wherever the particles are.
bool lists_expire(const FluidState& state, std::int64_t number);
// Whether the particles have outrun them.
bool are_lists_stale(const FluidState& state);

// When the middle of a layer passes the fluid's inlet. Nothing if it has none, or if that has closed by then.
std::optional<double> layer_due(const Fluid& fluid, std::int64_t layer);

// Of an inlet, even if that has ended by then.
double time_of_layer(const Fluid& fluid, std::int64_t layer);

}  // namespace talus
