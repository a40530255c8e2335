// Carries the friction springs of pairs.h through a list rebuild, in the saved form of history.cl.
#pragma once

#include "kernels/solvers/dem/history.cl"
#include "kernels/solvers/dem/pairs.h"

KERNELS_BEGIN

#if LANES == 8

// `first_saved` is the scan of the tiles' counts of springs.
KERNEL save_pair_springs(ITEMS, PairShape shape, READS(uint) first_pair, READS(ushort) owners, READS(uint) partners,
                         READS(uchar) held, READS(float) springs, READS(uint) first_saved, WRITES(SavedSpring) saved) {
    const size_t records = saved_records(shape.words);
    FOR_EACH_ITEM(tile) {
        const size_t start = first_pair[tile];
        const size_t length = first_pair[tile + 1] - start;
        GLOBAL const float* from = springs + start * shape.words;
        // Every pair is written, and kept by moving on: a branch here would be hard to predict.
        for (size_t pair = start, place = first_saved[tile], end = first_saved[tile + 1]; place < end; ++pair) {
            GLOBAL SavedSpring* to = saved + place * records;
            const uint owner = tile * shape.tile + INDEX_AT((uint)owners[pair]);
            const uint partner = INDEX_AT(partners[pair]);
            to->owner = owner;
            to->partner = partner;
            for (size_t axis = 0; axis < 3; ++axis) to->spring[axis] = from[axis * length];
            if (records == 2) {
                to[1].partner = bits_of_float(from[6 * length]);
                for (size_t axis = 0; axis < 3; ++axis) to[1].spring[axis] = from[(3 + axis) * length];
            }
            const uint holds = holds_history(held, pair);
            place += holds & (uint)(partner > owner);
            from += holds;
        }
    }
}

FUNCTION void revive_pair(PairShape shape, uint owner, uint partner, GLOBAL const SavedSpring* saved, float sign,
                          GLOBAL const uint* ends, GLOBAL const uint* first_pair, GLOBAL const uint* partners,
                          GLOBAL float* springs) {
    const uint tile = owner >> (31U - clz(shape.tile));
    const size_t start = first_pair[tile];
    const size_t length = first_pair[tile + 1] - start;
    const size_t end = start + ends[owner];
    for (size_t pair = start + ((owner & (shape.tile - 1)) == 0 ? 0U : ends[owner - 1]); pair < end; pair += LANES) {
        const uint found = lane_bits(*(GLOBAL const loose_uints*)(partners + pair) == OFFSET_OF(partner));
        if (found == 0) continue;
        pair += lowest_bit(found);
        if (pair >= end) return;
        GLOBAL float* to = springs + start * shape.words + (pair - start);
        for (size_t axis = 0; axis < 3; ++axis) to[axis * length] = sign * saved->spring[axis];
        if (shape.words == PLAIN_WORDS) return;
        for (size_t axis = 0; axis < 3; ++axis) to[(3 + axis) * length] = sign * saved[1].spring[axis];
        to[6 * length] = float_with_bits(saved[1].partner);
        return;
    }
}

KERNEL restore_pair_springs(ITEMS, PairShape shape, READS(SavedSpring) saved, READS(uint) moved_to, READS(uint) ends,
                            READS(uint) first_pair, READS(uint) partners, WRITES(float) springs) {
    FOR_EACH_ITEM(k) {
        GLOBAL const SavedSpring* record = saved + (size_t)k * saved_records(shape.words);
        const uint owner = moved_to[record->owner];
        const uint partner = moved_to[record->partner];
        const uint low = min(owner, partner);
        const uint high = max(owner, partner);
        if (high == NONE) continue;
        const float sign = (float)(2 * (int)(owner < partner) - 1);
        revive_pair(shape, low, high, record, sign, ends, first_pair, partners, springs);
        if ((low ^ high) >= shape.tile)
            revive_pair(shape, high, low, record, -sign, ends, first_pair, partners, springs);
    }
}

#endif

KERNELS_END
