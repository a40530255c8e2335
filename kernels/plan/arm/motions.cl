// Proves a straight motion in joint space free. It is cut into stretches, and each that is too tight for its length is
// cut again, for those of its tests alone that have failed.
#pragma once

#include "kernels/plan/arm/samples.h"

KERNELS_BEGIN

#define MOST_STRETCHES 320U
// Shares of the motion stay exact in single precision down to this.
#define SHORTEST_REACH (1.0F / 4194304)

// After `from` and `way` have been set.
FUNCTION void measure_motion(const Arm* arm, ArmSamples* s) {
    for (uint k = 0; k < arm->counts.parts; ++k) s->speeds[k] = speed_of_test(arm, s, k);
    s->turning[0] = 0.0F;
    for (uint k = 1; k < arm->counts.frames; ++k) {
        GLOBAL const ArmFrame* own = arm->frames + k;
        s->turning[k] = s->turning[own->parent] + (own->slides ? 0.0F : fabs(s->way[own->variable] * own->multiplier));
    }
}

typedef struct {
    float middle[MOST_STRETCHES];
    float reach[MOST_STRETCHES];
    uint open[MOST_STRETCHES];
    uint count;
} Stretches;

FUNCTION void add_stretches(Stretches* all, float middle, float reach, uint open, uint parts) {
    const float each = reach / (float)parts;
    for (uint k = 0; k < parts; ++k) {
        all->middle[all->count] = middle - reach + each * (float)(2 * k + 1);
        all->reach[all->count] = each;
        all->open[all->count++] = open;
    }
}

FUNCTION bool prove_motion(const Arm* arm, ArmSamples* s) {
    Stretches all;
    all.count = 0;
    add_stretches(&all, 0.5F, 0.5F, NONE, 8);
    while (all.count > 0) {
        RealLanes middles;
        RealLanes reaches;
        const uint taken = min(all.count, (uint)LANES);
        all.count -= taken;
        for (uint lane = 0; lane < LANES; ++lane) {
            const uint k = all.count + min(lane, taken - 1);
            middles.at[lane] = all.middle[k];
            reaches.at[lane] = all.reach[k];
            s->open.at[lane] = lane < taken ? all.open[k] : 0U;
        }
        s->reach = reaches.all;
        if (!test_samples(arm, s, middles.all)) return false;
        uint tight = lane_bits(s->tight.all != 0U);
        // Lanes that would be idle cost nothing.
        const uint parts = LANES > 1 && all.count == 0 && (tight & (tight - 1)) == 0 ? 8 : 4;
        for (; tight != 0; tight &= tight - 1) {
            const uint lane = lowest_bit(tight);
            if (reaches.at[lane] < 8 * SHORTEST_REACH || all.count + parts > MOST_STRETCHES) return false;
            add_stretches(&all, middles.at[lane], reaches.at[lane], s->tight.at[lane], parts);
        }
    }
    return true;
}

// An item is the values of two configurations.
KERNEL check_motions(ITEMS, ArmCounts counts, ArmCare care, READS(ArmFrame) frames, READS(ArmPart) parts,
                     READS(ArmBall) balls, READS(ArmPair) pairs, READS(float) levers, READS(Piece) pieces,
                     READS(float) hull_points, READS(Piece) obstacles, READS(float) ends, WRITES(uint) free) {
    const Arm arm = {counts, frames, parts, balls, pairs, levers, pieces, hull_points, obstacles};
    ArmSamples samples;
    samples.care = care;
    FOR_EACH_ITEM(i) {
        GLOBAL const float* from = ends + (size_t)i * 2 * counts.variables;
        for (uint k = 0; k < counts.variables; ++k) {
            samples.from[k] = from[k];
            samples.way[k] = from[counts.variables + k] - from[k];
        }
        measure_motion(&arm, &samples);
        free[i] = prove_motion(&arm, &samples) ? 1U : 0U;
    }
}

KERNELS_END
