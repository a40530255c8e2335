// Carries the friction springs through a list rebuild. Only stretched springs are saved, and only once
// for a pair that both its spheres list, so the old and the new lists are never held together.
#pragma once

#include "kernels/solvers/dem/records.h"

KERNELS_BEGIN

typedef struct {
    uint owner;  // sphere indices from before the rebuild
    uint partner;
    float spring[3];
} SavedSpring;

// With the full law a second record follows, for the RollingHistory: its turn, and in `partner` the bits of its memory.
FUNCTION uint saved_records(uint words) { return words == FULL_WORDS ? 2U : 1U; }

// A bit for each lane of a warm slot whose spring is to be saved.
FUNCTION uint worth_saving(uint row, uint mutual, uint words, GLOBAL const uint* entry, GLOBAL const float* spring) {
    ints stretched = REAL_AT(spring) != 0.0F;
    for (size_t word = 1; word < words; ++word) stretched |= REAL_AT(spring + word * BLOCK) != 0.0F;
    return lane_bits(mutual ? stretched & (UINTS_AT(entry) > splat_uint(row) + LANE_NUMBERS) : stretched);
}

// The item after the last is there for the scan to leave the total in.
KERNEL count_springs(ITEMS, ListShape shape, uint mutual, READS(uint) first_slot, READS(uint) entries, READS(uint) warm,
                     READS(float) springs, WRITES(uint) counts) {
    FOR_EACH_ITEM(item) {
        const uint row = item * LANES;
        uint count = 0;
        for (size_t k = 0; row < shape.rows && k < warm[item]; ++k) {
            const size_t slot = first_slot[row / BLOCK] + k;
            count += popcount(worth_saving(row, mutual, shape.words, entries + slot * BLOCK + row % BLOCK,
                                           springs + slot * shape.words * BLOCK + row % BLOCK));
        }
        counts[item] = count;
    }
}

KERNEL save_springs(ITEMS, ListShape shape, uint mutual, READS(uint) near, READS(uint) first_slot, READS(uint) entries,
                    READS(float) springs, READS(uint) first_saved, WRITES(SavedSpring) saved) {
    FOR_EACH_ITEM(item) {
        const uint row = item * LANES;
        uint place = first_saved[item];
        for (size_t slot = first_slot[row / BLOCK]; place < first_saved[item + 1]; ++slot) {
            GLOBAL const uint* entry = entries + slot * BLOCK + row % BLOCK;
            GLOBAL const float* spring = springs + slot * shape.words * BLOCK + row % BLOCK;
            for (uint bits = worth_saving(row, mutual, shape.words, entry, spring); bits != 0; bits &= bits - 1) {
                const uint k = lowest_bit(bits);
                const SavedSpring record = {shape.mapped ? near[row + k] : row + k,
                                            entry[k],
                                            {spring[k], spring[BLOCK + k], spring[2 * BLOCK + k]}};
                saved[(size_t)place * saved_records(shape.words)] = record;
                if (shape.words == FULL_WORDS) {
                    GLOBAL const float* rolled = spring + 3 * BLOCK + k;
                    const SavedSpring more = {
                        0, bits_of_float(rolled[3 * BLOCK]), {rolled[0], rolled[BLOCK], rolled[2 * BLOCK]}};
                    saved[(size_t)place * 2 + 1] = more;
                }
                ++place;
            }
        }
    }
}

// Makes every slot of the new lists warm, with no stretch.
KERNEL reset_springs(ITEMS, uint words, READS(uint) first_slot, WRITES(uint) warm, WRITES(float) springs) {
    FOR_EACH_ITEM(item) {
        const uint row = item * LANES;
        const uint start = first_slot[row / BLOCK];
        const uint end = first_slot[row / BLOCK + 1];
        clear_springs(springs + row % BLOCK, words, start, end);
        warm[item] = end - start;
    }
}

FUNCTION uint row_of_sphere(ListShape shape, GLOBAL const uint* near, uint sphere) {
    if (!shape.mapped) return sphere;
    uint low = 0;
    for (uint high = shape.rows; low < high;) {
        const uint middle = low + (high - low) / 2;
        if (near[middle] < sphere) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < shape.rows && near[low] == sphere ? low : NONE;
}

FUNCTION void revive(uint row, uint partner, uint words, GLOBAL const SavedSpring* saved, float sign,
                     GLOBAL const uint* first_slot, GLOBAL const uint* entries, GLOBAL float* springs) {
    if (row == NONE || partner == NONE) return;
    const size_t end = first_slot[row / BLOCK + 1];
    for (size_t slot = first_slot[row / BLOCK]; slot < end; ++slot) {
        if (entries[slot * BLOCK + row % BLOCK] != partner) continue;
        GLOBAL float* spring = springs + slot * words * BLOCK + row % BLOCK;
        for (size_t axis = 0; axis < 3; ++axis) spring[axis * BLOCK] = sign * saved->spring[axis];
        if (words != FULL_WORDS) return;
        for (size_t axis = 0; axis < 3; ++axis) spring[(3 + axis) * BLOCK] = sign * saved[1].spring[axis];
        spring[6 * BLOCK] = float_with_bits(saved[1].partner);
        return;
    }
}

KERNEL restore_springs(ITEMS, ListShape shape, uint mutual, READS(SavedSpring) saved, READS(uint) owner_moved_to,
                       READS(uint) partner_moved_to, READS(uint) near, READS(uint) first_slot, READS(uint) entries,
                       WRITES(float) springs) {
    FOR_EACH_ITEM(k) {
        GLOBAL const SavedSpring* record = saved + (size_t)k * saved_records(shape.words);
        const uint sphere = owner_moved_to[record->owner];
        const uint other = partner_moved_to[record->partner];
        revive(row_of_sphere(shape, near, sphere), other, shape.words, record, 1.0F, first_slot, entries, springs);
        if (mutual) revive(other, sphere, shape.words, record, -1.0F, first_slot, entries, springs);
    }
}

KERNELS_END
