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

// Transposes the 4 by 4 matrix in each four lanes of the four vectors.
FUNCTION Four transpose(real r0, real r1, real r2, real r3) {
    const real ab01 = SHUFFLE_QUADS(r0, r1, 0, 4, 1, 5);
    const real cd01 = SHUFFLE_QUADS(r0, r1, 2, 6, 3, 7);
    const real ab23 = SHUFFLE_QUADS(r2, r3, 0, 4, 1, 5);
    const real cd23 = SHUFFLE_QUADS(r2, r3, 2, 6, 3, 7);
    const Four four = {SHUFFLE_QUADS(ab01, ab23, 0, 1, 4, 5), SHUFFLE_QUADS(ab01, ab23, 2, 3, 6, 7),
                       SHUFFLE_QUADS(cd01, cd23, 0, 1, 4, 5), SHUFFLE_QUADS(cd01, cd23, 2, 3, 6, 7)};
    return four;
}

#define QUAD_AT(address) (*(GLOBAL const quad*)(address))

// A vector of the records at `address(k)`, `address(k + 4)` and so on, and the way back.
#if LANES == 8

FUNCTION real two_records(GLOBAL const void* a, GLOBAL const void* b) { return JOIN(QUAD_AT(a), QUAD_AT(b)); }

#define EVERY_FOURTH(address, k) two_records(address(k), address((k) + 4))
#define SET_EVERY_FOURTH(address, k, x)      \
    *(GLOBAL quad*)address(k) = LOW_HALF(x); \
    *(GLOBAL quad*)address((k) + 4) = HIGH_HALF(x)

#else

FUNCTION real four_records(GLOBAL const void* a, GLOBAL const void* b, GLOBAL const void* c, GLOBAL const void* d) {
#ifdef HAS_AVX512_LANES
    const real low = _mm512_castps256_ps512(_mm256_set_m128(QUAD_AT(b), QUAD_AT(a)));
    return _mm512_insertf32x4(_mm512_insertf32x4(low, QUAD_AT(c), 2), QUAD_AT(d), 3);
#else
    return (float16)(QUAD_AT(a), QUAD_AT(b), QUAD_AT(c), QUAD_AT(d));
#endif
}

FUNCTION real in_every_quad(quad record) {
#ifdef HAS_AVX512_LANES
    return _mm512_broadcast_f32x4(record);
#else
    return (float16)(record, record, record, record);
#endif
}

#ifdef HAS_AVX512_LANES
#define QUARTER(x, k) _mm512_extractf32x4_ps(x, k)
#else
#define QUARTER(x, k) SHUFFLE(x, x, QUAD_OF(k, 0, 1, 2, 3))
#endif

#define EVERY_FOURTH(address, k) four_records(address(k), address((k) + 4), address((k) + 8), address((k) + 12))
#define SET_EVERY_FOURTH(address, k, x)              \
    *(GLOBAL quad*)address(k) = QUARTER(x, 0);       \
    *(GLOBAL quad*)address((k) + 4) = QUARTER(x, 1); \
    *(GLOBAL quad*)address((k) + 8) = QUARTER(x, 2); \
    *(GLOBAL quad*)address((k) + 12) = QUARTER(x, 3)

#endif

// Lane k takes the record at `address(k)`.
#define GATHER_RECORDS(address) \
    transpose(EVERY_FOURTH(address, 0), EVERY_FOURTH(address, 1), EVERY_FOURTH(address, 2), EVERY_FOURTH(address, 3))

#define SCATTER_RECORDS(address, four)                           \
    const Four rows = transpose(four.a, four.b, four.c, four.d); \
    SET_EVERY_FOURTH(address, 0, rows.a);                        \
    SET_EVERY_FOURTH(address, 1, rows.b);                        \
    SET_EVERY_FOURTH(address, 2, rows.c);                        \
    SET_EVERY_FOURTH(address, 3, rows.d)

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
