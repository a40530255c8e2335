// A pendular bridge of liquid between two surfaces that have touched: Willett's short formula for its pull, Lian's
// length at which it snaps, and Reynolds's viscous force.
#pragma once

#include "kernels/solvers/dem/laws/spring_dashpot.h"

KERNELS_BEGIN

// Roughness keeps the film at least this share of the reduced radius thick.
#define THINNEST_FILM 0.02F

typedef struct {
    ints holds;
    real pull;
} LiquidBridge;

// The `capillarity` and the `bridge` are those of PairConstants. No bridge is longer than the step's contact range.
FUNCTION LiquidBridge liquid_bridge(const Step* step, real capillarity, Four bridge, ContactGeometry touch,
                                    real reduced_radius, ints has_touched, real separating) {
    const real gap = greater(0.0F - touch.overlap, splat(0.0F));
    const real smaller =
        0.5F * touch.overlap + pick(touch.partner_arm > 0.0F, lesser(touch.arm, touch.partner_arm), touch.arm);
    const real snapping = lesser((bridge.a + bridge.b * smaller) * bridge.c, splat(step->contact_range));
    const ints holds = touch.touching & has_touched & (gap < snapping);
    const real edge = snapping / bridge.c;
    const real scaled = gap / edge * square_root(0.5F * reduced_radius / edge);
    const real capillary = capillarity / (1.0F + scaled * (2.1F + 10.0F * scaled));
    const real viscous = bridge.d * separating / greater(gap / reduced_radius, splat(THINNEST_FILM));
    const LiquidBridge result = {holds, only_where(holds, (capillary + viscous) * reduced_radius)};
    return result;
}

KERNELS_END
