// Brings continua to rest before a run, for a geostatic start.
#pragma once

#include "kernels/solvers/mpm/records.h"

KERNELS_BEGIN

// Before a step. The points of a continuum that `settles` keep that share of their motion. The others get the velocity
// that the step's fall takes away again, so they stay where they are.
KERNEL calm_points(ITEMS, PointStep step, float kept, READS(uint) settles, WRITES(float) points) {
    FOR_EACH_ITEM(i) {
        GLOBAL float* point = points + tiled(i, POINT_WORDS);
        const bool is_held = settles[bits_of_float(*WORD_AT(point, POINT_TAG)) & CONTINUUM_BITS] == 0U;
        for (uint word = POINT_VELOCITY; word < POINT_STRAIN; ++word) *WORD_AT(point, word) *= is_held ? 0.0F : kept;
        for (uint axis = 0; is_held && axis < 3; ++axis)
            *WORD_AT(point, POINT_VELOCITY + axis) = -step.gravity[axis] * step.duration;
    }
}

KERNELS_END
