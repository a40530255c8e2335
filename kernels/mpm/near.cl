// The points that are near a wall, a body or an exit: what the threads need of them, and what they answer.
#pragma once

#include "kernels/mpm/stencil.h"

KERNELS_BEGIN

// Before it moves, with the velocity that it will move by.
typedef struct {
    PointPlace place;
    float velocity[3];
    uint patch;
} NearPoint;

typedef struct {
    float force[3];
    uint has_left;
} NearAnswer;

// The list is padded to whole lanes.
KERNEL sample_near(ITEMS, READS(uint) near, READS(PointPlace) places, READS(float) points, READS(PatchNode) patches,
                   WRITES(NearPoint) sampled) {
    FOR_EACH_ITEM(item) {
        const uint row = item * LANES;
        const Four place = gather_four(places, 1, near + row);
        UintLanes patch;
        for (uint k = 0; k < LANES; ++k)
            patch.at[k] = bits_of_float(*WORD_AT(points + tiled(near[row + k], POINT_WORDS), POINT_PATCH));
        const Vec velocity = sample_grid(patches, footprint_of(place, patch.all), false).value;
        const Four rest = {velocity.x, velocity.y, velocity.z, as_real(patch.all)};
        store_four(&sampled[row].place, 2, place);
        store_four(sampled[row].velocity, 2, rest);
    }
}

KERNEL take_answers(ITEMS, READS(uint) near, READS(NearAnswer) answers, WRITES(PointPlace) places,
                    WRITES(float) exertions) {
    FOR_EACH_ITEM(row) {
        GLOBAL float* exertion = exertions + tiled(near[row], EXERTION_WORDS);
        for (uint axis = 0; axis < 3; ++axis) *WORD_AT(exertion, POINT_PUSH + axis) = answers[row].force[axis];
        if (answers[row].has_left) places[near[row]].id = NONE;
    }
}

KERNEL forget_answers(ITEMS, WRITES(float) exertions) {
    FOR_EACH_ITEM(item) {
        store_vec(WORD_AT(exertions + tiled(item * LANES, EXERTION_WORDS), POINT_PUSH), TILE, zero_vec());
    }
}

KERNELS_END
