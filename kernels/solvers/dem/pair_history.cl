// Carries the friction springs of pairs.h through a list rebuild, in the saved form of history.cl.
#pragma once

#include "kernels/solvers/dem/history.cl"
#include "kernels/solvers/dem/pairs.h"

KERNELS_BEGIN

#if LANES == 8

// `now` is the low bits of the step's number. `first_saved` is the scan of the tiles' counts of springs.
KERNEL save_pair_springs(ITEMS, uint now, PairShape shape, READS(uint) first_pair, READS(ushort) owners,
                         READS(uint) partners, READS(PairSpring) springs, READS(uint) first_saved,
                         WRITES(SavedSpring) saved) {
    FOR_EACH_ITEM(tile) {
        // Every pair is written, and kept by moving on: a branch here would be hard to predict.
        for (size_t pair = first_pair[tile], place = first_saved[tile], end = first_saved[tile + 1]; place < end;
             ++pair) {
            GLOBAL SavedSpring* to = saved + place * shape.records;
            GLOBAL const PairSpring* from = springs + pair * shape.records;
            const uint owner = tile * shape.tile + INDEX_AT((uint)owners[pair]);
            const uint partner = INDEX_AT(partners[pair]);
            to->owner = owner;
            to->partner = partner;
            for (size_t axis = 0; axis < 3; ++axis) to->spring[axis] = from->stretch[axis];
            if (shape.records == 2) {
                to[1].partner = from[1].written;
                for (size_t axis = 0; axis < 3; ++axis) to[1].spring[axis] = from[1].stretch[axis];
            }
            place += (uint)(from->written == now) & (uint)(partner > owner);
        }
    }
}

// The pass that follows a rebuild repeats a step, so it takes springs from the one `before`.
KERNEL reset_pair_springs(ITEMS, uint before, PairShape shape, WRITES(PairSpring) springs) {
    FOR_EACH_ITEM(record) {
        const PairSpring slack = {{0.0F, 0.0F, 0.0F}, (record & (shape.records - 1)) == 0 ? before : 0U};
        springs[record] = slack;
    }
}

FUNCTION void revive_pair(PairShape shape, uint owner, uint partner, GLOBAL const SavedSpring* saved, float sign,
                          GLOBAL const uint* ends, GLOBAL const uint* first_pair, GLOBAL const uint* partners,
                          GLOBAL PairSpring* springs) {
    const size_t start = first_pair[owner >> (31U - clz(shape.tile))];
    const size_t end = start + ends[owner];
    for (size_t pair = start + ((owner & (shape.tile - 1)) == 0 ? 0U : ends[owner - 1]); pair < end; pair += LANES) {
        const uint found = lane_bits(*(GLOBAL const loose_uints*)(partners + pair) == OFFSET_OF(partner));
        if (found == 0) continue;
        pair += lowest_bit(found);
        if (pair >= end) return;
        GLOBAL PairSpring* to = springs + pair * shape.records;
        for (size_t axis = 0; axis < 3; ++axis) to->stretch[axis] = sign * saved->spring[axis];
        if (shape.records == 1) return;
        for (size_t axis = 0; axis < 3; ++axis) to[1].stretch[axis] = sign * saved[1].spring[axis];
        to[1].written = saved[1].partner;
        return;
    }
}

KERNEL restore_pair_springs(ITEMS, PairShape shape, READS(SavedSpring) saved, READS(uint) moved_to, READS(uint) ends,
                            READS(uint) first_pair, READS(uint) partners, WRITES(PairSpring) springs) {
    FOR_EACH_ITEM(k) {
        GLOBAL const SavedSpring* record = saved + (size_t)k * shape.records;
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
