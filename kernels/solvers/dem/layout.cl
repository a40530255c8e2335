// Lays out contact lists: which spheres get a row, how long each block is, and the order within a row.
#pragma once

#include "kernels/solvers/dem/records.h"

KERNELS_BEGIN

// Lists the spheres at which the scanned flags step up, as far as there is `room`. The last one also fills its block.
KERNEL list_flagged(ITEMS, READS(uint) scanned, uint spheres, uint width, uint room, WRITES(uint) near) {
    FOR_EACH_ITEM(i) {
        const uint row = scanned[i];
        if (scanned[i + 1] == row) continue;
        const uint end = row + 1 == scanned[spheres] ? (row / width + 1) * width : row + 1;
        for (uint place = row; place < min(end, room); ++place) near[place] = i;
    }
}

// The item after the last block is there for the scan to leave the total in.
KERNEL measure_blocks(ITEMS, ListShape shape, READS(uint) counts, WRITES(uint) slots) {
    FOR_EACH_ITEM(block) {
        const uint end = min(shape.rows, (block + 1) * shape.width);
        uint longest = 0;
        for (uint row = block * shape.width; row < end; ++row) longest = max(longest, counts[row]);
        slots[block] = longest;
    }
}

#define SORTED_SLOTS 32U

// Puts the smallest gaps first, so that the later slots seldom touch in any lane and are skipped. It is
// for speed alone, so a longer row is sorted in stretches. Padding has a huge gap, and stays last.
KERNEL sort_nearest_first(ITEMS, Lattice lattice, READS(Position) positions, READS(uint) first_slot,
                          WRITES(uint) entries) {
    FOR_EACH_ITEM(item) {
        const uint row = item * LANES;
        const Positions own = load_positions(positions + row);
        const uint end = first_slot[row / BLOCK + 1];
        for (uint first = first_slot[row / BLOCK]; first < end; first += SORTED_SLOTS) {
            GLOBAL uint* stretch = entries + (size_t)first * BLOCK + row % BLOCK;
            const size_t length = min(end - first, SORTED_SLOTS);
            real gaps[SORTED_SLOTS];
            uints sorted[SORTED_SLOTS];
            for (size_t slot = 0; slot < length; ++slot) {
                uints entry = UINTS_AT(stretch + slot * BLOCK);
                const Positions other = gather_positions(positions, stretch + slot * BLOCK);
                const Vec apart = separation(&lattice, own, other);
                real gap = square_root(dot_product(apart, apart)) - other.radius;
                for (size_t place = 0; place < slot; ++place) {
                    const ints nearer = gap < gaps[place];
                    const real displaced_gap = pick(nearer, gaps[place], gap);
                    const uints displaced = pick(nearer, sorted[place], entry);
                    gaps[place] = pick(nearer, gap, gaps[place]);
                    sorted[place] = pick(nearer, entry, sorted[place]);
                    gap = displaced_gap;
                    entry = displaced;
                }
                gaps[slot] = gap;
                sorted[slot] = entry;
            }
            for (size_t slot = 0; slot < length; ++slot) SET_UINTS(stretch + slot * BLOCK, sorted[slot]);
        }
    }
}

KERNELS_END
