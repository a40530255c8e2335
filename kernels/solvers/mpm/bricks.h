// The grid's nodes in lanes, between the patches that share them.
#pragma once

#include "kernels/solvers/mpm/records.h"

KERNELS_BEGIN

// Those of a brick's 64 bits that belong to the lanes from `node` on.
FUNCTION uint bits_from(GLOBAL const uint* bits, uint node) {
    return (bits[node / 32U % 2U] >> node % 32U) & ((1U << LANES) - 1U);
}
FUNCTION ints lanes_with(uint bits) { return has_bit(splat_uint(bits) >> LANE_NUMBERS, 1U); }

#define ALL_LANES ((1U << LANES) - 1U)
#define IN_ROWS(k) (at + ((k) % 4 + (k) / 4 * 8))
// The nodes of another copy are another work-item's, and are not touched.
#define IF_SHARED(k) (at + place_in_patch((shared >> (k)&1U) != 0U ? (k) : lowest_bit(shared)))

FUNCTION Four sum_patches(GLOBAL const Brick* bricks, GLOBAL const BrickCover* covers, GLOBAL const PatchNode* patches,
                          uint node) {
    Four sum = {splat(0.0F), splat(0.0F), splat(0.0F), splat(0.0F)};
    for (uint k = bricks[node / BRICK_NODES].first, end = bricks[node / BRICK_NODES].end; k < end; ++k) {
        const uint shared = bits_from(covers[k].shared, node);
        if (shared == 0U) continue;
        GLOBAL const PatchNode* at = patches + covers[k].corner + place_in_patch(node);
        Four part;
        if (shared == ALL_LANES) {
            part = GATHER_RECORDS(IN_ROWS);
        } else {
            part = GATHER_RECORDS(IF_SHARED);
        }
        const ints counts = lanes_with(shared);
        sum.a += only_where(counts, part.a);
        sum.b += only_where(counts, part.b);
        sum.c += only_where(counts, part.c);
        sum.d += only_where(counts, part.d);
    }
    return sum;
}

FUNCTION void copy_to_patches(GLOBAL const Brick* bricks, GLOBAL const BrickCover* covers, GLOBAL PatchNode* patches,
                              uint node, Vec velocity, real mass) {
    const Four four = {velocity.x, velocity.y, velocity.z, mass};
    for (uint k = bricks[node / BRICK_NODES].first, end = bricks[node / BRICK_NODES].end; k < end; ++k) {
        const uint shared = bits_from(covers[k].shared, node);
        GLOBAL PatchNode* at = patches + covers[k].corner + place_in_patch(node);
        if (shared == ALL_LANES) {
            SCATTER_RECORDS(IN_ROWS, four);
            continue;
        }
        const RealLanes words[4] = {{four.a}, {four.b}, {four.c}, {four.d}};
        for (uint left = shared; left != 0U; left &= left - 1U) {
            const uint lane = lowest_bit(left);
            for (uint word = 0; word < 4; ++word) at[place_in_patch(lane)].value[word] = words[word].at[lane];
        }
    }
}

#undef ALL_LANES
#undef IN_ROWS
#undef IF_SHARED

// A node that only the rim of a stencil touches may have a mass too small to divide by.
FUNCTION ints has_mass(real mass) { return mass > 1e-24F; }

FUNCTION ints is_pinned(GLOBAL const Brick* bricks, uint node) {
    return lanes_with(bits_from(bricks[node / BRICK_NODES].pinned, node));
}

FUNCTION Vec velocity_of_node(Four sum) {
    return scale(vec(sum.a, sum.b, sum.c), only_where(has_mass(sum.d), 1.0F / greater(sum.d, splat(1e-24F))));
}

FUNCTION Vec fall_in(const PointStep* step) {
    return scale(vec(splat(step->gravity[0]), splat(step->gravity[1]), splat(step->gravity[2])), splat(step->duration));
}

KERNELS_END
