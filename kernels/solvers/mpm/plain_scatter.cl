// The usual scatter, with an atomic addition for each word of each node. The solver does not use it: it is what the
// benchmark and the tests set the solver's against.
#pragma once

#include "kernels/solvers/mpm/scatter.cl"

KERNELS_BEGIN

#ifndef __OPENCL_VERSION__
FUNCTION uint atomic_cmpxchg(uint* at, uint expected, uint x) {
    std::atomic_ref(*at).compare_exchange_strong(expected, x, std::memory_order_relaxed);
    return expected;
}
#endif

FUNCTION void add_atomically(GLOBAL uint* at, float x) {
    uint seen = *(GLOBAL volatile uint*)at;
    for (uint expected = ~seen; seen != expected;) {
        expected = seen;
        seen = atomic_cmpxchg(at, expected, bits_of_float(float_with_bits(expected) + x));
    }
}

// For MLS, into patches that have been cleared.
KERNEL scatter_atomically(ITEMS, PointStep step, READS(PointPlace) places, READS(float) points, READS(float) exertions,
                          READS(NearAnswer) wall_answers, READS(NearAnswer) answers, READS(Substance) substances,
                          WRITES(uint) patches) {
    FOR_EACH_ITEM(item) {
        const uint i = item * LANES;
        const Four place = load_four(places + i, 1);
        const NodeContribution gift = gift_of(&step, WITH_MOMENTUM | WITH_FORCES, i, as_uints(place.d) != NONE, points,
                                              exertions, wall_answers, answers, substances);
        const Tensor moment = joint_moment(gift);
        const Footprint stencil = footprint_of(place, UINTS_AT(WORD_AT(points + tiled(i, POINT_WORDS), POINT_PATCH)));
        const UintLanes first = {stencil.first};
        const Spline x = spline_at(stencil.fraction.x, false);
        const Spline y = spline_at(stencil.fraction.y, false);
        const Spline z = spline_at(stencil.fraction.z, false);
        for (uint k = 0; k < 3; ++k) {
            for (uint j = 0; j < 3; ++j) {
                UNROLLED for (uint n = 0; n < 3; ++n) {
                    const real share = x.value[n] * y.value[j] * z.value[k];
                    Vec sum = add_scaled(scale(gift.whole, share), moment.x, x.arm[n] * y.value[j] * z.value[k]);
                    sum = add_scaled(sum, moment.y, x.value[n] * y.arm[j] * z.value[k]);
                    sum = add_scaled(sum, moment.z, x.value[n] * y.value[j] * z.arm[k]);
                    const RealLanes words[4] = {{sum.x}, {sum.y}, {sum.z}, {gift.mass * share}};
                    for (uint lane = 0; lane < LANES; ++lane) {
                        GLOBAL uint* node = patches + 4 * (size_t)(first.at[lane] + k * 64U + j * 8U + n);
                        for (uint word = 0; word < 4; ++word) add_atomically(node + word, words[word].at[lane]);
                    }
                }
            }
        }
    }
}

KERNELS_END
