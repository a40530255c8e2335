// Moves records of four words between memory, where a particle's words lie together, and lanes.
#pragma once

#include "kernels/lanes.h"

KERNELS_BEGIN

typedef struct {
    real a, b, c, d;
} Four;

#if LANES == 1

FUNCTION Four four_at(GLOBAL const void* address) {
    const float4 record = *(GLOBAL const float4*)address;
    const Four four = {record.x, record.y, record.z, record.w};
    return four;
}

// Lane k takes the record at `base + index[k] * stride` quads.
#define GATHER_FOUR(base, stride, index) four_at((GLOBAL const float4*)(base) + (size_t)index(0) * (stride))

FUNCTION void store_four(GLOBAL void* base, size_t stride, Four four) {
    *(GLOBAL float4*)base = (float4)(four.a, four.b, four.c, four.d);
}

#else

// Transposes the 4 by 4 matrix in each half of the four vectors.
FUNCTION Four transpose(real r0, real r1, real r2, real r3) {
    const real ab01 = SHUFFLE(r0, r1, 0, 8, 1, 9, 4, 12, 5, 13);
    const real cd01 = SHUFFLE(r0, r1, 2, 10, 3, 11, 6, 14, 7, 15);
    const real ab23 = SHUFFLE(r2, r3, 0, 8, 1, 9, 4, 12, 5, 13);
    const real cd23 = SHUFFLE(r2, r3, 2, 10, 3, 11, 6, 14, 7, 15);
    const Four four = {SHUFFLE(ab01, ab23, 0, 1, 8, 9, 4, 5, 12, 13), SHUFFLE(ab01, ab23, 2, 3, 10, 11, 6, 7, 14, 15),
                       SHUFFLE(cd01, cd23, 0, 1, 8, 9, 4, 5, 12, 13), SHUFFLE(cd01, cd23, 2, 3, 10, 11, 6, 7, 14, 15)};
    return four;
}

FUNCTION real two_records(GLOBAL const void* base, size_t stride, size_t low, size_t high) {
    GLOBAL const quad* records = (GLOBAL const quad*)base;
    return JOIN(records[low * stride], records[high * stride]);
}

// Lane k takes the record at `base + index(k) * stride` quads.
#define GATHER_FOUR(base, stride, index)                                                                    \
    transpose(two_records(base, stride, index(0), index(4)), two_records(base, stride, index(1), index(5)), \
              two_records(base, stride, index(2), index(6)), two_records(base, stride, index(3), index(7)))

FUNCTION void store_four(GLOBAL void* base, size_t stride, Four four) {
    GLOBAL quad* records = (GLOBAL quad*)base;
    const Four rows = transpose(four.a, four.b, four.c, four.d);
    records[0] = LOW_HALF(rows.a);
    records[stride] = LOW_HALF(rows.b);
    records[2 * stride] = LOW_HALF(rows.c);
    records[3 * stride] = LOW_HALF(rows.d);
    records[4 * stride] = HIGH_HALF(rows.a);
    records[5 * stride] = HIGH_HALF(rows.b);
    records[6 * stride] = HIGH_HALF(rows.c);
    records[7 * stride] = HIGH_HALF(rows.d);
}

#endif

FUNCTION Four load_four(GLOBAL const void* base, size_t stride) {
#define IN_ORDER(k) k
    return GATHER_FOUR(base, stride, IN_ORDER);
#undef IN_ORDER
}

// The volatile keeps compilers from loading the indices as a vector, whose lanes are slow to get out.
FUNCTION Four gather_four(GLOBAL const void* base, size_t stride, GLOBAL const uint* indices) {
#if LANES == 1
#define FROM_MEMORY(k) indices[k]
#else
#define FROM_MEMORY(k) ((GLOBAL const volatile uint*)indices)[k]
#endif
    return GATHER_FOUR(base, stride, FROM_MEMORY);
#undef FROM_MEMORY
}

FUNCTION Four gather_four_by_lane(GLOBAL const void* base, size_t stride, uints indices) {
    UintLanes lanes;
    lanes.all = indices;
#define FROM_LANES(k) lanes.at[k]
    return GATHER_FOUR(base, stride, FROM_LANES);
#undef FROM_LANES
}

KERNELS_END
