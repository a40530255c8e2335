// One pass of a stable radix sort. An item is a run of keys with a histogram of its own.
#pragma once

#include "kernels/dialect.h"

KERNELS_BEGIN

#define MOST_DIGIT_BITS 9U

typedef struct {
    uint count;  // of keys
    uint run;    // keys in a run
    uint runs;
    uint shift;
    uint digits;      // a power of two
    uint has_values;  // 0: the value of a key is its index
} RadixPass;

// The histogram is stored digit by digit, so that its scan gives each run's place for each digit.
KERNEL count_digits(ITEMS, READS(uint) keys, RadixPass pass, WRITES(uint) histogram) {
    FOR_EACH_ITEM(run) {
        uint counts[1U << MOST_DIGIT_BITS];
        for (uint digit = 0; digit < pass.digits; ++digit) counts[digit] = 0;
        const uint end = min(pass.count, (run + 1) * pass.run);
        for (uint i = run * pass.run; i < end; ++i) ++counts[(keys[i] >> pass.shift) & (pass.digits - 1)];
        for (uint digit = 0; digit < pass.digits; ++digit) histogram[digit * pass.runs + run] = counts[digit];
    }
}

KERNEL scatter_digits(ITEMS, READS(uint) keys, READS(uint) values, READS(uint) histogram, RadixPass pass,
                      WRITES(uint) sorted_keys, WRITES(uint) sorted_values) {
    FOR_EACH_ITEM(run) {
        uint places[1U << MOST_DIGIT_BITS];
        for (uint digit = 0; digit < pass.digits; ++digit) places[digit] = histogram[digit * pass.runs + run];
        const uint end = min(pass.count, (run + 1) * pass.run);
        for (uint i = run * pass.run; i < end; ++i) {
            const uint place = places[(keys[i] >> pass.shift) & (pass.digits - 1)]++;
            sorted_keys[place] = keys[i];
            sorted_values[place] = pass.has_values ? values[i] : i;
        }
    }
}

KERNELS_END
