// The scheduler's own kernel: packs the records that a list names, so that only they cross the bus.
#pragma once

#include "kernels/core/dialect.h"

KERNELS_BEGIN

KERNEL pack_records(ITEMS, READS(uint) records, READS(uint) indices, uint words, WRITES(uint) packed) {
    FOR_EACH_ITEM(i) {
        GLOBAL const uint* from = records + (size_t)indices[i] * words;
        for (size_t word = 0; word < words; ++word) packed[(size_t)i * words + word] = from[word];
    }
}

KERNELS_END
