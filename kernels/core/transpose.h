// Moves records of four words between memory, where a particle's words lie together, and lanes.
#pragma once

#include "kernels/core/lanes.h"

KERNELS_BEGIN

typedef struct {
    real a, b, c, d;
} Four;

#if LANES == 1

// Lets a GPU load a record with one instruction. A struct that holds one must be a multiple of four words on the host.
#define FOUR_WORDS __attribute__((aligned(16)))

FUNCTION Four four_at(GLOBAL const void* address) {
    const float4 record = *(GLOBAL const float4*)address;
    const Four four = {record.x, record.y, record.z, record.w};
    return four;
}

#define GATHER_RECORDS(address) four_at(address(0))
#define SCATTER_RECORDS(address, four) *(GLOBAL float4*)address(0) = (float4)(four.a, four.b, four.c, four.d)

#else

#define FOUR_WORDS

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

FUNCTION real two_records(GLOBAL const void* low, GLOBAL const void* high) {
    return JOIN(*(GLOBAL const quad*)low, *(GLOBAL const quad*)high);
}

// Lane k takes the record at `address(k)`.
#define GATHER_RECORDS(address)                                                         \
    transpose(two_records(address(0), address(4)), two_records(address(1), address(5)), \
              two_records(address(2), address(6)), two_records(address(3), address(7)))

#define SCATTER_RECORDS(address, four)                           \
    const Four rows = transpose(four.a, four.b, four.c, four.d); \
    *(GLOBAL quad*)address(0) = LOW_HALF(rows.a);                \
    *(GLOBAL quad*)address(1) = LOW_HALF(rows.b);                \
    *(GLOBAL quad*)address(2) = LOW_HALF(rows.c);                \
    *(GLOBAL quad*)address(3) = LOW_HALF(rows.d);                \
    *(GLOBAL quad*)address(4) = HIGH_HALF(rows.a);               \
    *(GLOBAL quad*)address(5) = HIGH_HALF(rows.b);               \
    *(GLOBAL quad*)address(6) = HIGH_HALF(rows.c);               \
    *(GLOBAL quad*)address(7) = HIGH_HALF(rows.d)

#endif

// Records are `stride` times four words apart.
#define RECORD_AT(index) ((GLOBAL const float*)base + (size_t)(index)*stride * 4)

FUNCTION Four load_four(GLOBAL const void* base, size_t stride) { return GATHER_RECORDS(RECORD_AT); }

FUNCTION void store_four(GLOBAL void* base, size_t stride, Four four) {
#define IN_ORDER(k) ((GLOBAL float*)base + (k)*stride * 4)
    SCATTER_RECORDS(IN_ORDER, four);
#undef IN_ORDER
}

// The volatile keeps compilers from loading the indices as a vector, whose lanes are slow to get out.
FUNCTION Four gather_four(GLOBAL const void* base, size_t stride, GLOBAL const uint* indices) {
#if LANES == 1
#define FROM_MEMORY(k) RECORD_AT(indices[k])
#else
#define FROM_MEMORY(k) RECORD_AT(((GLOBAL const volatile uint*)indices)[k])
#endif
    return GATHER_RECORDS(FROM_MEMORY);
#undef FROM_MEMORY
}

FUNCTION Four gather_four_by_lane(GLOBAL const void* base, size_t stride, uints indices) {
    const UintLanes lanes = {indices};
#define FROM_LANES(k) RECORD_AT(lanes.at[k])
    return GATHER_RECORDS(FROM_LANES);
#undef FROM_LANES
}

#undef RECORD_AT

KERNELS_END
