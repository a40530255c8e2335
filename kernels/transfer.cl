// The scheduler's own kernel: packs the records that a list names, so that only they cross the bus.
#pragma once

#include "kernels/dialect.h"

KERNELS_BEGIN

// An item is one word of the packed result.
KERNEL pack_records(ITEMS, READS(uint) records, READS(uint) indices, uint words, WRITES(uint) packed) {
    FOR_EACH_ITEM(i) {
        packed[i] = records[(size_t)indices[i / words] * words + i % words];
    }
}

KERNELS_END
