// Three ways to group indices by key: fixed-size cells, a radix sort, and linked lists.
//
// All give the same two arrays, bit for bit: `order`, the indices by key and then by index, and `start`,
// where each bin begins in it. A key equal to the number of bins belongs to no bin.
#pragma once

#include "kernels/core/dialect.h"

KERNELS_BEGIN

// Atomics fill a bin in any order. This makes it ascending.
FUNCTION void insert_in_order(GLOBAL uint* bin, uint length, uint index) {
    uint place = length;
    for (; place > 0 && bin[place - 1] > index; --place) bin[place] = bin[place - 1];
    bin[place] = index;
}

// `fullest` reports the room needed when a cell overflows.
KERNEL fill_cells(ITEMS, READS(uint) keys, uint bins, uint room, WRITES(uint) counts, WRITES(uint) cells,
                  WRITES(uint) fullest) {
    FOR_EACH_ITEM(i) {
        const uint key = keys[i];
        if (key == bins) continue;
        const uint place = atomic_inc(counts + key);
        if (place < room) {
            cells[(size_t)key * room + place] = i;
        } else {
            atomic_max(fullest, place + 1);
        }
    }
}

KERNEL empty_cells(ITEMS, READS(uint) cells, uint room, READS(uint) start, WRITES(uint) order) {
    FOR_EACH_ITEM(bin) {
        const uint length = start[bin + 1] - start[bin];
        for (uint k = 0; k < length; ++k) insert_in_order(order + start[bin], k, cells[(size_t)bin * room + k]);
    }
}

KERNEL link_items(ITEMS, READS(uint) keys, uint bins, WRITES(uint) head, WRITES(uint) next) {
    FOR_EACH_ITEM(i) {
        if (keys[i] != bins) next[i] = atomic_xchg(head + keys[i], i);
    }
}

KERNEL measure_links(ITEMS, READS(uint) head, READS(uint) next, WRITES(uint) counts) {
    FOR_EACH_ITEM(bin) {
        uint length = 0;
        for (uint i = head[bin]; i != NONE; i = next[i]) ++length;
        counts[bin] = length;
    }
}

KERNEL follow_links(ITEMS, READS(uint) head, READS(uint) next, READS(uint) start, WRITES(uint) order) {
    FOR_EACH_ITEM(bin) {
        uint length = 0;
        for (uint i = head[bin]; i != NONE; i = next[i]) insert_in_order(order + start[bin], length++, i);
    }
}

// An item is a place in the sorted keys, the one past their end included.
KERNEL find_starts(ITEMS, READS(uint) sorted_keys, uint count, uint bins, WRITES(uint) start) {
    FOR_EACH_ITEM(i) {
        const uint last = i < count ? sorted_keys[i] : bins;
        for (uint bin = i > 0 ? sorted_keys[i - 1] + 1 : 0U; bin <= last; ++bin) start[bin] = i;
    }
}

KERNELS_END
