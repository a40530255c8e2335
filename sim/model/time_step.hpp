// The time step of a granular scene. docs/physics.md gives the rules.
#pragma once

#include "sim/model/granular_settings.hpp"

namespace talus {

// The scene's step if it is stable, or one that also resolves the fastest impact. Throws BadInput.
double choose_step(const Scene& scene, const Population& population, Notes& notes);

// By the rules of the default step, as far as the scene lets its spheres take longer ones.
void choose_strides(const Scene& scene, const Population& population, GranularSettings& settings);

// Down to a step that divides round times, so that frames and the end fall where the scene says.
double rounded_down(double step);

// What overlaps have to be resolved to, for the scene's gentlest impact and for a sphere under its own weight.
double least_resolved_length(const Scene& scene, const Population& population);

// 0 in a scene without heat.
std::int64_t choose_steps_of_heat(const Scene& scene, const Population& population, double step);

}  // namespace talus
