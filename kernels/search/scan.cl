// Exclusive prefix sums, as a tree of runs: sum each run, scan the sums, then scan within each run.
#pragma once

#include "kernels/dialect.h"

KERNELS_BEGIN

#define SCAN_RUN 256U

KERNEL sum_runs(ITEMS, READS(uint) values, uint count, WRITES(uint) sums) {
    FOR_EACH_ITEM(run) {
        const uint end = min(count, (run + 1) * SCAN_RUN);
        ulong sum = 0;
        for (uint i = run * SCAN_RUN; i < end; ++i) sum += values[i];
        sums[run] = (uint)min(sum, (ulong)NONE);  // saturates, so that an overflow shows in the total
    }
}

// With `has_offsets` 0 there is one run, which starts from zero.
KERNEL scan_runs(ITEMS, WRITES(uint) values, uint count, READS(uint) offsets, uint has_offsets) {
    FOR_EACH_ITEM(run) {
        const uint end = min(count, (run + 1) * SCAN_RUN);
        uint sum = has_offsets ? offsets[run] : 0U;
        for (uint i = run * SCAN_RUN; i < end; ++i) {
            const uint value = values[i];
            values[i] = sum;
            sum += value;
        }
    }
}

KERNEL fill_words(ITEMS, WRITES(uint) words, uint value) {
    FOR_EACH_ITEM(i) {
        words[i] = value;
    }
}

KERNELS_END
