// The histogram sort of the points: by the block that each has moved to, and then by cell. Both passes are stable.
#pragma once

#include "kernels/solvers/mpm/records.h"

KERNELS_BEGIN

// A point stays in its block, or goes to one of the 26 around it.
#define BLOCK_MOVES 27U

// 0, 1 or 2: down, nowhere or up.
FUNCTION uint block_move_along(int at) { return (uint)((at >> CELL_BITS) + 3) / 4U; }
FUNCTION uint block_move_of(PointPlace place) {
    return block_move_along(place.at[0]) + 3U * block_move_along(place.at[1]) + 9U * block_move_along(place.at[2]);
}
FUNCTION uint cell_along(int at) { return (uint)((at >> CELL_BITS) + 3) % 4U; }
FUNCTION uint cell_in_block(PointPlace place) {
    return cell_along(place.at[0]) + 4U * cell_along(place.at[1]) + 16U * cell_along(place.at[2]);
}

// An item is a block, here and in the next two.
KERNEL count_block_moves(ITEMS, READS(uint) starts, READS(PointPlace) places, WRITES(uint) histogram) {
    FOR_EACH_ITEM(block) {
        uint counts[BLOCK_MOVES] = {0};
        for (uint i = starts[block], end = starts[block + 1]; i < end; ++i) {
            const PointPlace place = places[i];
            counts[block_move_of(place)] += place.id != NONE ? 1U : 0U;
        }
        for (uint move = 0; move < BLOCK_MOVES; ++move) histogram[block * BLOCK_MOVES + move] = counts[move];
    }
}

// `targets` has where the points of each move start in the new order.
KERNEL order_by_block(ITEMS, READS(uint) starts, READS(PointPlace) places, READS(uint) targets, WRITES(uint) order) {
    FOR_EACH_ITEM(block) {
        uint next[BLOCK_MOVES];
        for (uint move = 0; move < BLOCK_MOVES; ++move) next[move] = targets[block * BLOCK_MOVES + move];
        for (uint i = starts[block], end = starts[block + 1]; i < end; ++i) {
            const PointPlace place = places[i];
            if (place.id != NONE) order[next[block_move_of(place)]++] = i;
        }
    }
}

KERNEL order_by_cell(ITEMS, READS(uint) starts, READS(PointPlace) places, READS(uint) by_block, WRITES(uint) order) {
    FOR_EACH_ITEM(block) {
        uint next[BRICK_NODES + 1] = {0};
        const uint begin = starts[block];
        const uint end = starts[block + 1];
        for (uint k = begin; k < end; ++k) ++next[cell_in_block(places[by_block[k]]) + 1];
        for (uint cell = 0; cell < BRICK_NODES; ++cell) next[cell + 1] += next[cell];
        for (uint k = begin; k < end; ++k) order[begin + next[cell_in_block(places[by_block[k]])]++] = by_block[k];
    }
}

// Past the `count` points comes padding.
KERNEL reorder_places(ITEMS, READS(uint) order, uint count, READS(PointPlace) places, WRITES(PointPlace) sorted) {
    FOR_EACH_ITEM(i) {
        PointPlace place = {{0, 0, 0}, NONE};
        if (i < count) place = places[order[i]];
        for (uint axis = 0; axis < 3; ++axis)
            place.at[axis] -= ((int)block_move_along(place.at[axis]) - 1) * (4 << CELL_BITS);
        sorted[i] = place;
    }
}

KERNEL copy_places(ITEMS, READS(PointPlace) from, WRITES(PointPlace) to) {
    FOR_EACH_ITEM(i) {
        to[i] = from[i];
    }
}

// Tiled records go to their new places four words at a time, by way of a scratch array, so none is held twice.
KERNEL take_words(ITEMS, READS(uint) order, uint count, READS(uint) records, uint words, uint first, uint taken,
                  WRITES(uint) scratch) {
    FOR_EACH_ITEM(i) {
        GLOBAL const uint* from = WORD_AT(records + tiled(i < count ? order[i] : 0U, words), first);
        for (uint k = 0; k < taken; ++k) *WORD_AT(scratch + tiled(i, 4), k) = i < count ? *WORD_AT(from, k) : 0U;
    }
}

KERNEL put_words(ITEMS, READS(uint) scratch, uint words, uint first, uint taken, WRITES(uint) records) {
    FOR_EACH_ITEM(item) {
        for (uint k = 0; k < taken; ++k)
            SET_UINTS(WORD_AT(records + tiled(item * LANES, words), first + k),
                      UINTS_AT(WORD_AT(scratch + tiled(item * LANES, 4), k)));
    }
}

KERNEL name_patches(ITEMS, READS(uint) starts, WRITES(uint) points) {
    FOR_EACH_ITEM(block) {
        for (uint i = starts[block], end = starts[block + 1]; i < end; ++i)
            *WORD_AT(points + tiled(i, POINT_WORDS), POINT_PATCH) = block;
    }
}

KERNELS_END
