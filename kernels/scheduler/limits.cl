// Kernels that find what a place can do at most, to set the others against.
#pragma once

#include "kernels/core/lanes.h"

KERNELS_BEGIN

#define STREAM_VECTORS 4U

// Reads and writes each word once, as a step does its spheres. An item is STREAM_VECTORS of ITEM_LANES words,
// which on a GPU lie `items` apart, so that neighbouring work-items touch neighbouring words.
KERNEL stream_words(ITEMS, uint count, WRITES(float) words) {
    FOR_EACH_ITEM(item) {
        for (size_t k = 0; k < STREAM_VECTORS; k += LANES / ITEM_LANES) {
            GLOBAL float* at =
                words + (LANES == 1 ? k * count + item : ((size_t)item * STREAM_VECTORS + k) * ITEM_LANES);
            SET_REAL(at, REAL_AT(at) + 1.0F);
        }
    }
}

// Each round is this many multiply-adds in each lane, in chains enough to fill a CPU's pipelines.
#define MULTIPLY_ADD_CHAINS 12U

KERNEL multiply_add(ITEMS, uint rounds, float factor, WRITES(float) words) {
    FOR_EACH_ITEM(item) {
        const size_t first = (size_t)item * ITEM_LANES;
        if (IS_TAKEN_ALREADY(first)) continue;
        real a = REAL_AT(words + first), b = a + 1.0F, c = a + 2.0F, d = a + 3.0F, e = a + 4.0F, f = a + 5.0F;
        real g = a + 6.0F, h = a + 7.0F, i = a + 8.0F, j = a + 9.0F, k = a + 10.0F, l = a + 11.0F;
        for (uint round = 0; round < rounds; ++round) {
#define ONCE(x) x = x * factor + factor
            ONCE(a), ONCE(b), ONCE(c), ONCE(d), ONCE(e), ONCE(f), ONCE(g), ONCE(h), ONCE(i), ONCE(j), ONCE(k), ONCE(l);
#undef ONCE
        }
        SET_REAL(words + first, a + b + c + d + e + f + g + h + i + j + k + l);
    }
}

KERNELS_END
