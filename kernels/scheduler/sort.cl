// One pass of a stable radix sort, where an item is a run of keys with a histogram of its own; and a sort for few keys.
#pragma once

#include "kernels/core/group.h"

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

FUNCTION uint digit_of(const RadixPass* pass, uint key) { return (key >> pass->shift) & (pass->digits - 1); }

// Each key counts those that come before it.
KERNEL rank_keys(ITEMS, READS(uint) keys, READS(uint) values, uint count, uint has_values, WRITES(uint) sorted_keys,
                 WRITES(uint) sorted_values) {
    FOR_EACH_ITEM(i) {
        const uint key = keys[i];
        uint place = 0;
        for (uint j = 0; j < count; ++j) place += (uint)(keys[j] < key) + ((uint)(keys[j] == key) & (uint)(j < i));
        sorted_keys[place] = key;
        sorted_values[place] = has_values ? values[i] : i;
    }
}

// The histogram is stored digit by digit, so that its scan gives each run's place for each digit.
#if LANES == 1

RUN_KERNEL count_digits(ITEMS, READS(uint) keys, RadixPass pass, WRITES(uint) histogram) {
    __local uint counts[1U << MOST_DIGIT_BITS];
    FOR_EACH_RUN(run) {
        FOR_EACH_IN_RUN(digit, 0, pass.digits, 1) counts[digit] = 0;
        MEET();
        const uint end = min(pass.count, (run + 1) * pass.run);
        FOR_EACH_IN_RUN(i, run * pass.run, end, 1) atomic_inc(counts + digit_of(&pass, keys[i]));
        MEET();
        FOR_EACH_IN_RUN(digit, 0, pass.digits, 1) histogram[digit * pass.runs + run] = counts[digit];
    }
}

#define HOLDER_WORDS (GROUP / 32U)

// The group takes a key each in turn. A digit has a bit for each member that holds it, and those below a member's own
// give its place.
RUN_KERNEL scatter_digits(ITEMS, READS(uint) keys, READS(uint) values, READS(uint) histogram, RadixPass pass,
                          WRITES(uint) sorted_keys, WRITES(uint) sorted_values) {
    __local uint places[1U << MOST_DIGIT_BITS];
    __local uint holders[HOLDER_WORDS][1U << MOST_DIGIT_BITS];
    FOR_EACH_RUN(run) {
        FOR_EACH_IN_RUN(digit, 0, pass.digits, 1) {
            places[digit] = histogram[digit * pass.runs + run];
            for (uint word = 0; word < HOLDER_WORDS; ++word) holders[word][digit] = 0;
        }
        const uint end = min(pass.count, (run + 1) * pass.run);
        for (uint first = run * pass.run; first < end; first += GROUP) {
            const uint i = first + MEMBER;
            const uint key = i < end ? keys[i] : 0U;
            const uint value = i < end && pass.has_values ? values[i] : i;
            const uint digit = digit_of(&pass, key);
            const uint bit = 1U << MEMBER % 32U;
            MEET();
            if (i < end) atomic_or(&holders[MEMBER / 32U][digit], bit);
            MEET();
            uint below = popcount(holders[MEMBER / 32U][digit] & (bit - 1U));
            uint all = 0;
            for (uint word = 0; word < HOLDER_WORDS; ++word) {
                all += popcount(holders[word][digit]);
                below += word < MEMBER / 32U ? popcount(holders[word][digit]) : 0U;
            }
            const uint place = places[digit] + below;
            MEET();
            if (i < end) {
                sorted_keys[place] = key;
                sorted_values[place] = value;
            }
            if (i < end && below == 0) {
                places[digit] += all;
                for (uint word = 0; word < HOLDER_WORDS; ++word) holders[word][digit] = 0;
            }
        }
    }
}

#else

KERNEL count_digits(ITEMS, READS(uint) keys, RadixPass pass, WRITES(uint) histogram) {
    FOR_EACH_ITEM(run) {
        uint counts[1U << MOST_DIGIT_BITS];
        for (uint digit = 0; digit < pass.digits; ++digit) counts[digit] = 0;
        const uint end = min(pass.count, (run + 1) * pass.run);
        for (uint i = run * pass.run; i < end; ++i) ++counts[digit_of(&pass, keys[i])];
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
            const uint place = places[digit_of(&pass, keys[i])]++;
            sorted_keys[place] = keys[i];
            sorted_values[place] = pass.has_values ? values[i] : i;
        }
    }
}

#endif

KERNELS_END
