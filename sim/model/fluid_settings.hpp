// The numbers of the fluid solver that follow from a scene. docs/fluids.md gives the reasons.
#pragma once

#include "sim/model/fill/population.hpp"

namespace talus {

// The default of sph.density_error under DFSPH.
inline constexpr double usual_dfsph_error = 2e-4;

struct FluidSettings {
    SphMethod method = SphMethod::wcsph;
    double spacing = 0;
    double support = 0;          // of the kernel, m
    double skin = 0;             // lists reach this much further
    double sound_speed = 0;      // in the densest fluid: ten times the speed that the flow is planned for
    double fastest_sound = 0;    // in the lightest, or where it meets a continuum
    double modulus = 0;          // of compression, which all fluids share
    double least_viscosity = 0;  // kinematic; an artificial viscosity makes up what a fluid lacks of it
    double viscous_rate = 0;     // one over the longest step that viscosity and surface tension allow
    double outweighing = 0;      // the density of the densest fluid over that of the lightest impermeable continuum
    double suction = 0;          // the most, Pa
    double density_error = 0;
    double averaging_time = 0;  // of the pressure that is shown

    // While no particle is faster than that.
    double stable_step(double speed) const;
    // The inverse of that.
    double fastest_in_step(double step) const;
    // One that needs no dividing at the planned speed, and that divides round times.
    double planned_step() const;
    // Between pairs of particles. With a rheology it acts only on motion that is too fine for the stress to follow.
    double viscosity_of(const Fluid& fluid) const;
    // Of a fluid with a rheology, which is elastic until it flows. Others have 0.
    double shear_modulus_of(const Fluid& fluid) const;
};

// Fills in the sound speed and the smoothing length, where the scene leaves them open.
void choose_for_fluids(Scene& scene, const Population& spheres);

// Refuses matter whose drag in a fluid with a rheology is not known. The radius is that of any sphere or body.
void check_rheology(const Scene& scene, double least_radius);

// For a scene with those filled in.
FluidSettings fluid_settings(const Scene& scene);

// Among grains a step is this share of its length. Their reaction comes a step late, so until then sound is faster by
// the root of the porosity.
inline double step_share_among_grains(const FluidSettings& settings) {
    return settings.method == SphMethod::wcsph ? 0.625 : 1;
}

}  // namespace talus
