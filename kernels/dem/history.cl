// Carries the friction springs through a list rebuild. Only live springs are saved, and only once for
// a pair that both its spheres list, so the old and the new lists are never held together.
#pragma once

#include "kernels/dem/records.h"

KERNELS_BEGIN

// `owner` and `partner` are sphere indices when saved. Once located they are the two entries in the new
// lists, or NONE.
typedef struct {
    uint owner;
    uint partner;
    float spring[3];
} SavedSpring;

FUNCTION bool worth_saving(uint entry, uint row, uint mutual) {
    return ((entry >> 31U) & (uint)(!mutual | ((entry & INDEX_BITS) > row))) != 0;
}

// The item after the last block is there for the scan to leave the total in.
KERNEL count_springs(ITEMS, ListShape shape, uint mutual, READS(uint) first_slot, READS(uint) entries,
                     WRITES(uint) counts) {
    FOR_EACH_ITEM(block) {
        const uint first_row = block * shape.width;
        uint count = 0;
        if (first_row < shape.rows) {
            const size_t end = (size_t)first_slot[block + 1] * shape.width;
            for (size_t entry = (size_t)first_slot[block] * shape.width; entry < end; ++entry) {
                count += worth_saving(entries[entry], first_row + ((uint)entry & (shape.width - 1)), mutual);
            }
        }
        counts[block] = count;
    }
}

KERNEL save_springs(ITEMS, ListShape shape, uint mutual, READS(uint) near, READS(uint) first_slot, READS(uint) entries,
                    READS(float) springs, READS(uint) first_saved, WRITES(SavedSpring) saved) {
    FOR_EACH_ITEM(block) {
        uint place = first_saved[block];
        const uint end = first_saved[block + 1];
        // An entry that is not worth saving is written too, and the next one overwrites it: a branch
        // here would be taken at random.
        for (size_t entry = (size_t)first_slot[block] * shape.width; place < end; ++entry) {
            saved[place].owner = (uint)entry;
            place += worth_saving(entries[entry], block * shape.width + ((uint)entry & (shape.width - 1)), mutual);
        }
        for (place = first_saved[block]; place < end; ++place) {
            const uint entry = saved[place].owner;
            const uint row = block * shape.width + (entry & (shape.width - 1));
            GLOBAL const float* spring = springs + words_of_entry(entry, shape.width, 3);
            const SavedSpring record = {shape.mapped ? near[row] : row,
                                        entries[entry] & INDEX_BITS,
                                        {spring[0], spring[shape.width], spring[(size_t)2 * shape.width]}};
            saved[place] = record;
        }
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

FUNCTION uint find_entry(ListShape shape, GLOBAL const uint* first_slot, GLOBAL const uint* entries, uint row,
                         uint partner) {
    if (row == NONE || partner == NONE) return NONE;
    const uint block = row >> (31U - clz(shape.width));
    const uint end = first_slot[block + 1] * shape.width;
    for (uint entry = first_slot[block] * shape.width + (row & (shape.width - 1)); entry < end; entry += shape.width) {
        if (entries[entry] == partner) return entry;
    }
    return NONE;
}

// Wall faces are not reordered: `partners_moved` is 0 for them.
KERNEL locate_springs(ITEMS, ListShape shape, uint mutual, READS(uint) near, READS(uint) first_slot,
                      READS(uint) entries, READS(uint) owner_moved_to, READS(uint) partner_moved_to,
                      uint partners_moved, WRITES(SavedSpring) saved) {
    FOR_EACH_ITEM(k) {
        const uint sphere = owner_moved_to[saved[k].owner];
        const uint other = partners_moved ? partner_moved_to[saved[k].partner] : saved[k].partner;
        saved[k].owner = find_entry(shape, first_slot, entries, row_of_sphere(shape, near, sphere), other);
        saved[k].partner = mutual ? find_entry(shape, first_slot, entries, other, sphere) : NONE;
    }
}

FUNCTION void revive(uint entry, uint width, GLOBAL const float* spring, float sign, GLOBAL uint* entries,
                     GLOBAL float* springs) {
    if (entry == NONE) return;
    entries[entry] |= LIVE;
    GLOBAL float* to = springs + words_of_entry(entry, width, 3);
    for (size_t axis = 0; axis < 3; ++axis) to[axis * width] = sign * spring[axis];
}

KERNEL restore_springs(ITEMS, uint width, READS(SavedSpring) saved, WRITES(uint) entries, WRITES(float) springs) {
    FOR_EACH_ITEM(k) {
        revive(saved[k].owner, width, saved[k].spring, 1.0F, entries, springs);
        revive(saved[k].partner, width, saved[k].spring, -1.0F, entries, springs);
    }
}

KERNELS_END
