// The points that are near anything that they may touch: what their contacts need of them.
#pragma once

#include "kernels/solvers/mpm/stencil.h"

KERNELS_BEGIN

// Before it moves, with the velocity that it will move by.
typedef struct {
    PointPlace place;
    float velocity[3];
    uint patch;
    float change[3][4];  // of the velocity and of the nodes' mass, over a cell along x, y and z
} NearPoint;

FUNCTION void store_near(GLOBAL float* first, Vec v, real last) {
    const Four four = {v.x, v.y, v.z, last};
    store_four(first, 5, four);
}

// The list is padded to whole lanes.
KERNEL sample_near(ITEMS, PointStep step, READS(uint) near, READS(PointPlace) places, READS(float) points,
                   READS(PatchNode) patches, WRITES(NearPoint) sampled) {
    FOR_EACH_ITEM(item) {
        const uint row = item * LANES;
        const Four place = gather_four(places, 1, near + row);
        UintLanes patch;
        for (uint k = 0; k < LANES; ++k)
            patch.at[k] = bits_of_float(*WORD_AT(points + tiled(near[row + k], POINT_WORDS), POINT_PATCH));
        const Sampled grid = sample_grid(patches, footprint_of(place, patch.all), step.exact_slopes);
        store_four(&sampled[row].place, 5, place);
        store_near(sampled[row].velocity, grid.value, as_real(patch.all));
        store_near(sampled[row].change[0], grid.change.x, grid.mass_change.x);
        store_near(sampled[row].change[1], grid.change.y, grid.mass_change.y);
        store_near(sampled[row].change[2], grid.change.z, grid.mass_change.z);
    }
}

KERNEL forget_answers(ITEMS, WRITES(float) exertions) {
    FOR_EACH_ITEM(item) {
        SET_UINTS(WORD_AT(exertions + tiled(item * LANES, EXERTION_WORDS), POINT_ANSWER), splat_uint(0U));
    }
}

KERNEL name_answers(ITEMS, READS(uint) near, WRITES(uint) exertions) {
    FOR_EACH_ITEM(row) {
        *WORD_AT(exertions + tiled(near[row], EXERTION_WORDS), POINT_ANSWER) = row + 1U;
    }
}

KERNELS_END
