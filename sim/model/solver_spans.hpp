// How often each solver advances. The clock ticks with the step of the spheres, or without any with that of the solver
// that needs the shortest. Every other solver advances by a span of a whole number of those steps.
#pragma once

#include "sim/model/granular_settings.hpp"

namespace talus {

// Of exact bodies and cloths.
struct SolidSteps {
    std::int64_t period = 1;    // steps of the clock in a span
    std::int64_t substeps = 1;  // in a span, where the clock's step is too long for a cloth
    double skin = 0;            // how far they may move before the spheres near them are listed again

    double substep(double step) const { return step * static_cast<double>(period) / static_cast<double>(substeps); }
};
TALUS_RECORD(SolidSteps, period, substeps, skin);

// Shortens a default step to what all other matter needs. Throws BadInput for a stated one that is not stable.
void shorten_step(const Scene& scene, GranularSettings& settings, Notes& notes);

// These need the scene to have its step.
SolidSteps solid_steps(const Scene& scene, const GranularSettings& settings);
std::int64_t fluid_period(const Scene& scene, const GranularSettings& settings, const SolidSteps& solids);
std::int64_t continuum_period(const Scene& scene, const Population& population, const SolidSteps& solids);
// Shortens them until a span of the fluid is a whole number of those of the continua.
void nest_periods(std::int64_t& of_continua, std::uint32_t& of_fluids, const SolidSteps& solids);

// Of the loose spheres, and of those with the volumes of the bodies.
Sizes radii_in_fluid(const Scene& scene, const GranularSettings& settings);

}  // namespace talus
