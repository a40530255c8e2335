// The speed of the fastest sphere.
#pragma once

#include "kernels/core/group.h"
#include "kernels/solvers/dem/records.h"

KERNELS_BEGIN

#define SPEEDS_IN_RUN 2048U

// `top` gets the bits of its square, which order as the numbers do and put what is no number last.
RUN_KERNEL find_top_speed(ITEMS, uint count, READS(Motion) motions, WRITES(uint) top) {
    GROUP_SLOTS(uint, slots);
    FOR_EACH_RUN(run) {
        uint most = 0;
        const uint end = min(count, (run + 1) * SPEEDS_IN_RUN);
        FOR_EACH_IN_RUN(i, run * SPEEDS_IN_RUN, end, 1) {
            GLOBAL const float* v = motions[i].velocity;
            most = max(most, bits_of_float(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]));
        }
        JOIN_IN_GROUP(most, max, slots);
        if (LEADS_GROUP) atomic_max(top, most);
    }
}

KERNELS_END
