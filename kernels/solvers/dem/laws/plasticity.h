// Luding's elasto-plastic adhesive law, written in terms of the elastic force so that it serves either normal spring.
#pragma once

#include "kernels/solvers/dem/laws/spring_dashpot.h"

KERNELS_BEGIN

typedef struct {
    real change;    // of the normal force
    real cohesion;  // that adds to the load which friction works with
    real peak;      // the elastic force from which it unloads
} Yielding;

// The `plasticity` is that of PairConstants, and `peak` that of the last step.
FUNCTION Yielding yielding(Four plasticity, ints touching, real elastic, real peak) {
    const real excess = plasticity.a;
    const real pull_off = only_where(touching, plasticity.c);
    // Where it pulls as hard as it can, the dent is drawn out again.
    const real highest = only_where(excess > 0.0F, elastic * (1.0F + excess + plasticity.b) / excess);
    peak = lesser(greater(peak, elastic), highest);
    const Yielding result = {excess * (elastic - peak) - pull_off, plasticity.b * elastic + pull_off, peak};
    return result;
}

KERNELS_END
