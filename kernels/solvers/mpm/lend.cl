// The points that a partner on the host is near, and the loads that it gives back.
#pragma once

#include "kernels/solvers/mpm/records.h"

KERNELS_BEGIN

typedef struct {
    PointPlace place;
    float velocity[3];
    uint continuum;
} PointOnLoan;

// A block, and the row of its first point.
typedef struct {
    uint block;
    uint row;
} BlockOnLoan;

KERNEL lend_points(ITEMS, READS(BlockOnLoan) blocks, READS(uint) starts, READS(PointPlace) places, READS(float) points,
                   WRITES(PointOnLoan) lent) {
    FOR_EACH_ITEM(item) {
        uint row = blocks[item].row;
        for (uint i = starts[blocks[item].block], end = starts[blocks[item].block + 1]; i < end; ++i) {
            GLOBAL const float* point = points + tiled(i, POINT_WORDS);
            const PointOnLoan own = {places[i],
                                     {*WORD_AT(point, POINT_VELOCITY), *WORD_AT(point, POINT_VELOCITY + 1),
                                      *WORD_AT(point, POINT_VELOCITY + 2)},
                                     bits_of_float(*WORD_AT(point, POINT_TAG)) & CONTINUUM_BITS};
            lent[row++] = own;
        }
    }
}

typedef struct {
    uint id;
    float force[3];
} ListedLoad;

// Times the factor. No id is listed twice.
KERNEL put_point_loads(ITEMS, uint first_load, uint first_id, float factor, READS(ListedLoad) listed,
                       WRITES(LoadOnPoint) loads) {
    FOR_EACH_ITEM(k) {
        for (int axis = 0; axis < 3; ++axis)
            loads[first_load + (listed[k].id - first_id)].force[axis] = factor * listed[k].force[axis];
    }
}

KERNELS_END
