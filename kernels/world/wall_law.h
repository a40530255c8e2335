// The shear of a wall on a fluid whose boundary layer is thinner than its particles.
#pragma once

#include "kernels/core/logarithm.h"

KERNELS_BEGIN

#define VON_KARMAN 0.41F

// The kinematic viscosity at which an even shear across the `gap` gives the stress of the logarithmic law of the wall,
// for that speed along it. The law's roughness length is Colebrook's sum of the smooth wall's and Nikuradse's. Where
// the gap lies in the viscous sublayer, that is less than the fluid's own viscosity, which then holds.
FUNCTION real wall_viscosity(real viscosity, real speed, real gap, real roughness) {
    real drag = splat(0.05F);  // the friction velocity over the speed
    for (int round = 0; round < 3; ++round) {
        const real friction_velocity = drag * speed;
        const real length = 0.11F * viscosity + (friction_velocity * roughness) * (1.0F / 30.0F) + 1.0e-12F;
        drag = VON_KARMAN / log_of_one_plus(greater(friction_velocity * gap / length, splat(2.0F)));
    }
    return greater(viscosity, drag * drag * speed * gap);
}

KERNELS_END
