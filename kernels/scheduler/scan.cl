// Exclusive prefix sums, in runs: sum each run, and then scan each from the sum of those before it.
#pragma once

#include "kernels/core/group.h"

KERNELS_BEGIN

// What a work-group scans at once.
#define SCAN_TILE 1024U

FUNCTION ulong add_sums(ulong a, ulong b) { return a + b; }

// So that an overflow shows in the total.
FUNCTION uint saturated(ulong sum) { return (uint)min(sum, (ulong)NONE); }

FUNCTION uint end_of_scan_run(uint run, uint length, uint count) {
    return run * length + min(length, count - run * length);
}

RUN_KERNEL sum_runs(ITEMS, READS(uint) values, uint count, uint length, WRITES(uint) sums) {
    GROUP_SLOTS(ulong, slots);
    FOR_EACH_RUN(run) {
        const uint end = end_of_scan_run(run, length, count);
        ulong sum = 0;
        FOR_EACH_IN_RUN(i, run * length, end, 1) sum += values[i];
        JOIN_IN_GROUP(sum, add_sums, slots);
        if (LEADS_GROUP) sums[run] = saturated(sum);
    }
}

// Returns the sum after the last.
FUNCTION ulong scan_from(ulong sum, GLOBAL uint* values, uint first, uint end) {
    for (uint i = first; i < end; ++i) {
        const uint value = values[i];
        values[i] = (uint)sum;
        sum += value;
    }
    return sum;
}

RUN_KERNEL scan_runs(ITEMS, WRITES(uint) values, uint count, uint length, READS(uint) sums, WRITES(uint) total) {
    GROUP_SLOTS(ulong, slots);
    FOR_EACH_RUN(run) {
        const uint end = end_of_scan_run(run, length, count);
        ulong before = 0;
        FOR_EACH_IN_RUN(earlier, 0, run, 1) before += sums[earlier];
#if LANES == 1
        JOIN_IN_GROUP(before, add_sums, slots);
        MEET();
        for (uint tile = run * length; tile < end; tile += SCAN_TILE) {
            const uint first = tile + MEMBER * (SCAN_TILE / GROUP);
            const uint last = min(end, first + SCAN_TILE / GROUP);
            ulong own = 0;
            for (uint i = first; i < last; ++i) own += values[i];
            ulong sum = own;
            for (uint way = 1; way <= GROUP; way *= 2) {
                slots[MEMBER] = sum;
                MEET();
                if (MEMBER >= way) sum += slots[MEMBER - way];
                MEET();
            }
            scan_from(before + sum - own, values, first, last);
            before += slots[GROUP - 1];
            MEET();
        }
#else
        before = scan_from(before, values, run * length, end);
#endif
        if (LEADS_GROUP && end == count) *total = saturated(before);
    }
}

KERNEL fill_words(ITEMS, WRITES(uint) words, uint value) {
    FOR_EACH_ITEM(i) {
        words[i] = value;
    }
}

KERNELS_END
