// The grid's nodes in lanes, between the patches that share them.
#pragma once

#include "kernels/mpm/records.h"

KERNELS_BEGIN

// Of the first lane of `node` in the patch that covers its brick with that eighth.
FUNCTION size_t place_in_patch(uint patch, uint eighth, uint node) {
    const uint corner = (eighth & 1U) * 4U + (eighth & 2U) * 16U + (eighth & 4U) * 64U;
    return (size_t)patch * PATCH_NODES + (corner + node % 4U + node / 4U % 4U * 8U + node / 16U % 4U * 64U);
}

#define IN_ROWS(k) (at + ((k) % 4 + (k) / 4 * 8))

FUNCTION Four sum_patches(GLOBAL const Brick* bricks, GLOBAL const PatchNode* patches, uint node) {
    Four sum = {splat(0.0F), splat(0.0F), splat(0.0F), splat(0.0F)};
    for (uint eighth = 0; eighth < 8; ++eighth) {
        const uint patch = bricks[node / BRICK_NODES].patches[eighth];
        if (patch == NONE) continue;
        GLOBAL const PatchNode* at = patches + place_in_patch(patch, eighth, node);
        const Four part = GATHER_RECORDS(IN_ROWS);
        sum.a += part.a;
        sum.b += part.b;
        sum.c += part.c;
        sum.d += part.d;
    }
    return sum;
}

FUNCTION void copy_to_patches(GLOBAL const Brick* bricks, GLOBAL PatchNode* patches, uint node, Vec velocity) {
    const Four four = {velocity.x, velocity.y, velocity.z, splat(0.0F)};
    for (uint eighth = 0; eighth < 8; ++eighth) {
        const uint patch = bricks[node / BRICK_NODES].patches[eighth];
        if (patch == NONE) continue;
        GLOBAL PatchNode* at = patches + place_in_patch(patch, eighth, node);
        SCATTER_RECORDS(IN_ROWS, four);
    }
}

#undef IN_ROWS

// A node that only the rim of a stencil touches may have a mass too small to divide by.
FUNCTION ints has_mass(real mass) { return mass > 1e-24F; }

FUNCTION ints is_pinned(GLOBAL const Brick* bricks, uint node) {
    return has_bit(splat_uint(bricks[node / BRICK_NODES].pinned[node / 32U % 2U] >> node % 32U) >> LANE_NUMBERS, 1U);
}

FUNCTION Vec velocity_of_node(Four sum) {
    return scale(vec(sum.a, sum.b, sum.c), only_where(has_mass(sum.d), 1.0F / greater(sum.d, splat(1e-24F))));
}

FUNCTION Vec fall_in(const PointStep* step) {
    return scale(vec(splat(step->gravity[0]), splat(step->gravity[1]), splat(step->gravity[2])), splat(step->duration));
}

KERNELS_END
