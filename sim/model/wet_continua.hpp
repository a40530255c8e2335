// What continua ask of the fluids that they meet. docs/seepage.md gives the reasons.
#pragma once

#include "sim/scene/scene.hpp"

namespace talus {

// Throws BadInput for fluids and continua that cannot be coupled.
void check_wet_continua(const Scene& scene);

// In spacings: the smoothing length with which particles in pores have enough neighbours, or 0 without pores.
double smoothing_for_pores(const Scene& scene);
// With which the water in pores is as good as incompressible, in a flow of that speed, or 0 without pores.
double sound_speed_for_pores(const Scene& scene, double speed);

// That density of a fluid over the density of the lightest impermeable continuum, or 0 without any.
double outweighing_of(const Scene& scene, double density);
// How much shorter the steps of such a fluid have to be for the continua.
double quickening_by_continua(const Scene& scene, double density);

}  // namespace talus
