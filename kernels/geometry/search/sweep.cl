// Sweep and prune. Boxes are sorted by their lower ends along one axis, and each is set against those that begin before
// it ends. A long sweep is cut into pieces, so that a very large box is the work of many.
#pragma once

#include "kernels/geometry/search/aabb.h"
#include "kernels/geometry/search/outbox.h"

KERNELS_BEGIN

// The boxes' ends along the two other axes, eight boxes together.
typedef struct {
    float low[2][8];
    float high[2][8];
} SweepBlock;

// In the order of the numbers, with one key for both zeros.
FUNCTION uint ordered_key(float x) {
    const uint bits = bits_of_float(x);
    return bits >> 31U ? 0U - bits : bits | 0x80000000U;
}

KERNEL sweep_keys(ITEMS, READS(Aabb) boxes, uint axis, WRITES(uint) keys) {
    FOR_EACH_ITEM(i) {
        keys[i] = ordered_key(boxes[i].low[axis]);
    }
}

// The items fill whole blocks.
KERNEL plan_sweeps(ITEMS, READS(Aabb) boxes, READS(uint) order, READS(uint) keys, uint count, uint axis, uint piece,
                   WRITES(SweepBlock) blocks, WRITES(uint) ends, WRITES(uint) pieces) {
    FOR_EACH_ITEM(i) {
        GLOBAL const Aabb* box = boxes + order[min(i, count - 1)];
        for (uint k = 0; k < 2; ++k) {
            blocks[i / 8].low[k][i % 8] = box->low[(axis + 1 + k) % 3];
            blocks[i / 8].high[k][i % 8] = box->high[(axis + 1 + k) % 3];
        }
        if (i >= count) continue;
        const uint last_key = ordered_key(box->high[axis]);
        uint last = i;
        for (uint left = count - i; left > 1; left -= left / 2)
            last += keys[last + left / 2] <= last_key ? left / 2 : 0;
        ends[i] = last + 1;
        pieces[i] = (last - i + piece - 1) / piece;
    }
}

// An item is a piece. `firsts` has each box's first.
KERNEL sweep_pairs(ITEMS, READS(SweepBlock) blocks, READS(uint) order, READS(uint) ends, READS(uint) firsts, uint count,
                   uint piece, WRITES(Pairing) pairs, WRITES(uint) tally, uint room) {
    Outbox outbox;
    open_outbox(&outbox, pairs, tally, room);
    FOR_EACH_ITEM(item) {
        if (outbox.past_limit) continue;
        uint i = 0;
        for (uint left = count; left > 1; left -= left / 2) i += firsts[i + left / 2] <= item ? left / 2 : 0;
        const uint begin = i + 1 + (item - firsts[i]) * piece;
        const uint end = min(begin + piece, ends[i]);
        GLOBAL const SweepBlock* own = blocks + i / 8;
        const real low0 = splat(own->low[0][i % 8]);
        const real low1 = splat(own->low[1][i % 8]);
        const real high0 = splat(own->high[0][i % 8]);
        const real high1 = splat(own->high[1][i % 8]);
        for (uint j = begin - begin % LANES; j < end; j += LANES) {
            GLOBAL const SweepBlock* block = blocks + j / 8;
            const uint lane = LANES == 1 ? j % 8 : 0;
            uint met = lane_bits((REAL_AT(block->low[0] + lane) <= high0) & (REAL_AT(block->high[0] + lane) >= low0) &
                                 (REAL_AT(block->low[1] + lane) <= high1) & (REAL_AT(block->high[1] + lane) >= low1));
            for (; met != 0; met &= met - 1) {
                const uint other = j + lowest_bit(met);
                if (other >= begin && other < end) post(&outbox, order[i], order[other], 1);
            }
        }
    }
    send_off(&outbox);
}

KERNELS_END
