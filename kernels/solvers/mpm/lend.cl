// The points that other matter is near, as that sees them.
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

KERNELS_END
