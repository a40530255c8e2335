// A weakly compressible fluid bears suction where no air gets at it.
//
// Each particle has a shelter, from 0 to 1. It is 0 at a free surface, and elsewhere the mean of its neighbours' and a
// little more, so it reaches 1 about seven spacings in. The suction that a particle bears grows with it. A particle
// whose suction reaches the limit is a free surface too.
#pragma once

#include "kernels/solvers/sph/records.h"

KERNELS_BEGIN

// The last word of a particle's eddies is its stretching, and its shelter times this as an even number.
#define FULL_SHELTER 2048.0F
// In each step.
#define SHELTERING 0.022F
// With more, a particle is sealed.
#define LEAST_SHELTER 0.6F
// The outer layer of a free surface has about 0.7.
#define COMPLETENESS_IN_AIR 0.76F
// Suction draws a particle to where its neighbours crowd, which would tear the fluid. A push of 2 undoes that.
#define UNTEARING 2.3F

FUNCTION real even_part(real word) { return 2.0F * to_real(to_ints(0.5F * word)); }
FUNCTION real stretching_in(real word) { return word - even_part(word); }
FUNCTION ints is_sealed(real word) { return word > LEAST_SHELTER * FULL_SHELTER; }

FUNCTION real shelter_word(const FluidStep* step, GLOBAL const Quad* eddies) {
    return step->suction > 0.0F ? load_pack(eddies).number : splat(0.0F);
}

// `around` is the mean word of its neighbours.
FUNCTION real renewed_shelter(real word, real around) {
    return stretching_in(word) + even_part(lesser(around + SHELTERING * FULL_SHELTER, splat(FULL_SHELTER)));
}

// On the way to full shelter it is a share of what the flow is planned for.
FUNCTION real borne_suction(const FluidStep* step, real word) {
    const real share =
        greater(word * (1.0F / FULL_SHELTER) - LEAST_SHELTER, splat(0.0F)) * (1.0F / (1.0F - LEAST_SHELTER));
    return pick(word >= FULL_SHELTER, splat(step->suction),
                lesser(share * share * (0.02F * step->modulus), splat(step->suction)));
}

// Of the pressure, from a particle to its neighbour, as it diffuses. A gap must not pass into a sealed particle, where
// it would be a suction that no work has made.
FUNCTION real rise_between(real own, ints is_own_sealed, real other, ints is_other_sealed) {
    return pick(is_other_sealed | !is_own_sealed, other, greater(other, splat(0.0F))) -
           pick(is_own_sealed | !is_other_sealed, own, greater(own, splat(0.0F)));
}

FUNCTION void let_air_in(const FluidStep* step, GLOBAL Quad* eddies, real completeness, real pressure) {
    const Pack own = load_pack(eddies);
    const ints is_open = (completeness < COMPLETENESS_IN_AIR) | (pressure <= -step->suction);
    store_pack(eddies, own.vector, pick(is_open, stretching_in(own.number), own.number));
}

KERNELS_END
