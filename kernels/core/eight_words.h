// Moves records of eight words between memory and lanes. With sixteen lanes they go whole, in half as many loads and
// stores as their halves would take.
#pragma once

#include "kernels/core/transpose.h"

KERNELS_BEGIN

#define WHOLE_QUAD(k) QUAD_OF(k, 0, 1, 2, 3)

#if LANES == 16

// The low halves of the records from the k-th on, or with 1 the high.
#define HALF_ROW(record, k, half)                                                                        \
    SHUFFLE(JOIN(record(k), record((k) + 4)), JOIN(record((k) + 8), record((k) + 12)), WHOLE_QUAD(half), \
            WHOLE_QUAD((half) + 2), WHOLE_QUAD((half) + 4), WHOLE_QUAD((half) + 6))

#define TWO_OCTETS(low, high, q) \
    SHUFFLE(low, high, WHOLE_QUAD(q), WHOLE_QUAD((q) + 4), WHOLE_QUAD((q) + 1), WHOLE_QUAD((q) + 5))
#define PUT_ROW(put, k, low, high)                     \
    put(k, LOW_HALF(TWO_OCTETS(low, high, 0)));        \
    put((k) + 4, HIGH_HALF(TWO_OCTETS(low, high, 0))); \
    put((k) + 8, LOW_HALF(TWO_OCTETS(low, high, 2)));  \
    put((k) + 12, HIGH_HALF(TWO_OCTETS(low, high, 2)))

#elif LANES == 8

typedef stored_real octet;

#define TWO_QUADS(q) WHOLE_QUAD(q), WHOLE_QUAD((q) + 2)
#define HALF_ROW(record, k, half) SHUFFLE_BY(record(k), record((k) + 4), TWO_QUADS(half))
#define PUT_ROW(put, k, low, high)               \
    put(k, SHUFFLE_BY(low, high, TWO_QUADS(0))); \
    put((k) + 4, SHUFFLE_BY(low, high, TWO_QUADS(1)))

#endif

// Lane k takes the octet `record(k)`.
#define HALF_OF_OCTETS(record, half)                                                           \
    transpose(HALF_ROW(record, 0, half), HALF_ROW(record, 1, half), HALF_ROW(record, 2, half), \
              HALF_ROW(record, 3, half))

// Calls `put(k, octet)` for each lane, given the transposed halves.
#define PUT_OCTETS(put, low, high)      \
    PUT_ROW(put, 0, (low).a, (high).a); \
    PUT_ROW(put, 1, (low).b, (high).b); \
    PUT_ROW(put, 2, (low).c, (high).c); \
    PUT_ROW(put, 3, (low).d, (high).d)

KERNELS_END
