// Exclusive prefix sums, as a tree of runs: sum each run, scan the sums, then scan within each run.
#pragma once

#include "kernels/core/group.h"

KERNELS_BEGIN

#define SCAN_RUN 1024U

FUNCTION ulong add_sums(ulong a, ulong b) { return a + b; }

RUN_KERNEL sum_runs(ITEMS, READS(uint) values, uint count, WRITES(uint) sums) {
    GROUP_SLOTS(ulong, slots);
    FOR_EACH_RUN(run) {
        const uint end = min(count, (run + 1) * SCAN_RUN);
        ulong sum = 0;
        FOR_EACH_IN_RUN(i, run * SCAN_RUN, end, 1) sum += values[i];
        JOIN_IN_GROUP(sum, add_sums, slots);
        if (LEADS_GROUP) sums[run] = (uint)min(sum, (ulong)NONE);  // saturates, so that an overflow shows in the total
    }
}

FUNCTION void scan_from(uint sum, GLOBAL uint* values, uint first, uint end) {
    for (uint i = first; i < end; ++i) {
        const uint value = values[i];
        values[i] = sum;
        sum += value;
    }
}

// With `has_offsets` 0 there is one run, which starts from zero.
RUN_KERNEL scan_runs(ITEMS, WRITES(uint) values, uint count, READS(uint) offsets, uint has_offsets) {
    GROUP_SLOTS(uint, slots);
    FOR_EACH_RUN(run) {
        const uint offset = has_offsets ? offsets[run] : 0U;
#if LANES == 1
        const uint first = run * SCAN_RUN + MEMBER * (SCAN_RUN / GROUP);
        const uint end = min(count, first + SCAN_RUN / GROUP);
        uint own = 0;
        for (uint i = first; i < end; ++i) own += values[i];
        uint sum = own;
        for (uint way = 1; way < GROUP; way *= 2) {
            slots[MEMBER] = sum;
            MEET();
            if (MEMBER >= way) sum += slots[MEMBER - way];
            MEET();
        }
        scan_from(offset + sum - own, values, first, end);
#else
        scan_from(offset, values, run * SCAN_RUN, min(count, (run + 1) * SCAN_RUN));
#endif
    }
}

KERNEL fill_words(ITEMS, WRITES(uint) words, uint value) {
    FOR_EACH_ITEM(i) {
        words[i] = value;
    }
}

KERNELS_END
