// Arithmetic on LANES particles at once: 1 on a GPU, 8 on a CPU, where no compiler vectorises a loop
// over neighbours across work-items. The kernels that kernels/programs.cmake calls wide also have a form with 16.
//
// A comparison gives a mask of type `ints`. Combine masks with &, | and !, and use them only through
// pick() and any_lane(): true is 1 in one lane and -1 in more.
#pragma once

#include "kernels/core/split_lanes.h"

#if !defined(__OPENCL_VERSION__) && defined(__AVX__)
#include <immintrin.h>
#endif

KERNELS_BEGIN

#if defined(__OPENCL_VERSION__) && LANES == 1

typedef float real;
typedef int ints;
typedef uint uints;
#define to_real convert_float
#define to_ints convert_int
#define as_real as_float
#define as_ints as_int
#define as_uints as_uint
#define LANE_NUMBERS 0U

#elif defined(__OPENCL_VERSION__) && LANES == 16

typedef float16 real;
typedef int16 ints;
typedef uint16 uints;
typedef float4 quad;
typedef float8 octet;
#define to_real convert_float16
#define to_ints convert_int16
#define as_real as_float16
#define as_ints as_int16
#define as_uints as_uint16
#define LANE_NUMBERS (uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
#define SHUFFLE __builtin_shufflevector
#define JOIN(low, high) (float16)(low, high)
#define LOW_HALF(x) (x).lo
#define HIGH_HALF(x) (x).hi

#elif defined(__OPENCL_VERSION__)

typedef float8 real;
typedef int8 ints;
typedef uint8 uints;
typedef float4 quad;
#define to_real convert_float8
#define to_ints convert_int8
#define as_real as_float8
#define as_ints as_int8
#define as_uints as_uint8
#define LANE_NUMBERS (uint8)(0, 1, 2, 3, 4, 5, 6, 7)
#define SHUFFLE __builtin_shufflevector
#define JOIN(low, high) (float8)(low, high)
#define LOW_HALF(x) (x).lo
#define HIGH_HALF(x) (x).hi

#elif defined(HAS_SPLIT_LANES)

using real = SplitLanes<float>;
using ints = SplitLanes<int>;
using uints = SplitLanes<uint>;
typedef float quad __attribute__((vector_size(16), aligned(4), may_alias));
#define to_real converted<real>
#define to_ints converted<ints>
#define as_real with_bits_of<real>
#define as_ints with_bits_of<ints>
#define as_uints with_bits_of<uints>
#define LANE_NUMBERS (uints{uints::Half{0, 1, 2, 3}, uints::Half{4, 5, 6, 7}})
#define SHUFFLE(a, b, i0, i1, i2, i3, i4, i5, i6, i7) \
    (real{shuffled_half<i0, i1, i2, i3>(a, b), shuffled_half<i4, i5, i6, i7>(a, b)})
#define JOIN(low, high) (real{low, high})
#define LOW_HALF(x) (x).low
#define HIGH_HALF(x) (x).high

#else

using real = float __attribute__((vector_size(4 * LANES)));
using ints = int __attribute__((vector_size(4 * LANES)));
using uints = uint __attribute__((vector_size(4 * LANES)));
// A driver need not align the memory that it maps for the host as it aligns the device's.
typedef float quad __attribute__((vector_size(16), aligned(4), may_alias));
typedef float stored_real __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef uint stored_uints __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
#define to_real(x) __builtin_convertvector(x, real)
#define to_ints(x) __builtin_convertvector(x, ints)
#define as_real(x) ((real)(x))
#define as_ints(x) ((ints)(x))
#define as_uints(x) ((uints)(x))
#define SHUFFLE __builtin_shufflevector
#if LANES == 16
typedef float octet __attribute__((vector_size(32), aligned(4), may_alias));
#define LANE_NUMBERS (uints{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15})
#define JOIN(low, high) _mm512_insertf32x8(_mm512_castps256_ps512(low), high, 1)
#define LOW_HALF(x) _mm512_castps512_ps256(x)
#define HIGH_HALF(x) _mm512_extractf32x8_ps(x, 1)
#else
#define LANE_NUMBERS (uints{0, 1, 2, 3, 4, 5, 6, 7})
#define JOIN(low, high) _mm256_set_m128(high, low)
#define LOW_HALF(x) __builtin_shufflevector(x, x, 0, 1, 2, 3)
#define HIGH_HALF(x) __builtin_shufflevector(x, x, 4, 5, 6, 7)
#endif

#endif

// Which instructions of x86 there are for whole vectors. In OpenCL, sixteen lanes are left to the compiler.
#if LANES == 8 && defined(__AVX__)
#define HAS_AVX_LANES
#elif LANES == 16 && !defined(__OPENCL_VERSION__)
#define HAS_AVX512_LANES
#endif

// Each four lanes of the result take the lanes i0 to i3 of the same four of `a`, which count 0 to 3, and of `b`.
#define IN_QUAD(quad, i) (4 * (quad) + (i) % 4 + (i) / 4 * LANES)
#define QUAD_OF(quad, i0, i1, i2, i3) IN_QUAD(quad, i0), IN_QUAD(quad, i1), IN_QUAD(quad, i2), IN_QUAD(quad, i3)
#define SHUFFLE_BY(a, b, lanes) SHUFFLE(a, b, lanes)
#if LANES == 16
#define QUADS_OF(i0, i1, i2, i3) \
    QUAD_OF(0, i0, i1, i2, i3), QUAD_OF(1, i0, i1, i2, i3), QUAD_OF(2, i0, i1, i2, i3), QUAD_OF(3, i0, i1, i2, i3)
#else
#define QUADS_OF(i0, i1, i2, i3) QUAD_OF(0, i0, i1, i2, i3), QUAD_OF(1, i0, i1, i2, i3)
#endif
#define SHUFFLE_QUADS(a, b, i0, i1, i2, i3) SHUFFLE_BY(a, b, QUADS_OF(i0, i1, i2, i3))

#if defined(__OPENCL_VERSION__) || defined(HAS_SPLIT_LANES)
typedef real stored_real;
typedef uints stored_uints;
#endif

// For work that has to go lane by lane.
typedef union {
    real all;
    float at[LANES];
} RealLanes;

typedef union {
    uints all;
    uint at[LANES];
} UintLanes;

#ifndef HAS_SPLIT_LANES
#define pick(mask, yes, no) ((mask) ? (yes) : (no))
#endif

// Whole lanes in memory. The address is a multiple of LANES words.
#define REAL_AT(address) (*(GLOBAL const stored_real*)(address))
#define UINTS_AT(address) (*(GLOBAL const stored_uints*)(address))
#define SET_REAL(address, value) (*(GLOBAL stored_real*)(address) = (value))
#define SET_UINTS(address, value) (*(GLOBAL stored_uints*)(address) = (value))

#ifdef __OPENCL_VERSION__
FUNCTION real splat(float x) { return (real)(x); }
FUNCTION uints splat_uint(uint x) { return (uints)(x); }
#elif defined(HAS_SPLIT_LANES)
FUNCTION real splat(float x) { return {real::Half{x, x, x, x}, real::Half{x, x, x, x}}; }
FUNCTION uints splat_uint(uint x) { return {uints::Half{x, x, x, x}, uints::Half{x, x, x, x}}; }
#elif LANES == 16
FUNCTION real splat(float x) { return _mm512_set1_ps(x); }
FUNCTION uints splat_uint(uint x) { return uints{} + x; }
#else
FUNCTION real splat(float x) { return real{x, x, x, x, x, x, x, x}; }
FUNCTION uints splat_uint(uint x) { return uints{x, x, x, x, x, x, x, x}; }
#endif

// Bit k is lane k of the mask. With several lanes it is the sign of any word.
FUNCTION uint lane_bits(ints mask) {
#if LANES == 1
    return mask != 0;
#elif defined(HAS_AVX_LANES)
    return (uint)__builtin_ia32_movmskps256(as_real(mask));
#elif LANES == 16 && defined(__AVX512DQ__)
    return (ushort)__builtin_ia32_cvtd2mask512(mask);
#elif defined(HAS_SPLIT_LANES)
    return signs_of(mask.low) | signs_of(mask.high) << 4U;
#else
    UintLanes lanes;
    lanes.all = as_uints(mask) >> 31U << LANE_NUMBERS;
    uint bits = 0;
    for (uint k = 0; k < LANES; ++k) bits |= lanes.at[k];
    return bits;
#endif
}

FUNCTION uint lowest_bit(uint bits) { return 31U - clz(bits & (0U - bits)); }
FUNCTION bool any_lane(ints mask) { return lane_bits(mask) != 0; }

FUNCTION real square_root(real x) {
#if defined(HAS_AVX_LANES)
    return __builtin_ia32_sqrtps256(x);
#elif defined(HAS_AVX512_LANES)
    return _mm512_sqrt_ps(x);
#elif defined(__OPENCL_VERSION__)
    return sqrt(x);
#else
    return {roots_of(x.low), roots_of(x.high)};
#endif
}

// To within 0.04%, for x above zero.
FUNCTION real rough_inverse_root(real x) {
#if defined(HAS_AVX_LANES)
    return __builtin_ia32_rsqrtps256(x);
#elif defined(HAS_AVX512_LANES)
    return _mm512_rsqrt14_ps(x);
#elif defined(__OPENCL_VERSION__)
    return rsqrt(x);
#else
    return 1.0F / square_root(x);
#endif
}

// Likewise.
FUNCTION real rough_inverse(real x) {
#if defined(HAS_AVX_LANES)
    return __builtin_ia32_rcpps256(x);
#elif defined(HAS_AVX512_LANES)
    return _mm512_rcp14_ps(x);
#else
    return 1.0F / x;
#endif
}

// a / sqrt(x) to within a few units in the last place, by one Newton step.
FUNCTION real over_root(real a, real x) {
    const real guess = rough_inverse_root(x);
    const real half_result = (a * 0.5F) * guess;
    return half_result * (3.0F - (x * guess) * guess);
}

// Asks a CPU to start loading an address, which need not be valid.
#if LANES > 1 && !defined(UNOPTIMISED) && (defined(__x86_64__) || defined(__aarch64__))
#define FETCH_SOON(address) __builtin_prefetch((const void*)(size_t)(address))
#else
#define FETCH_SOON(address)
#endif

FUNCTION void fetch_bytes(GLOBAL const void* first, size_t count) {
    for (size_t byte = 0; LANES > 1 && byte < count; byte += 64) FETCH_SOON((GLOBAL const char*)first + byte);
}

// These give b where either is not a number.
#if defined(HAS_AVX512_LANES)
FUNCTION real lesser(real a, real b) { return _mm512_min_ps(a, b); }
FUNCTION real greater(real a, real b) { return _mm512_max_ps(a, b); }
#elif defined(HAS_AVX_LANES)
FUNCTION real lesser(real a, real b) { return __builtin_ia32_minps256(a, b); }
FUNCTION real greater(real a, real b) { return __builtin_ia32_maxps256(a, b); }
#elif defined(HAS_SPLIT_LANES)
FUNCTION real lesser(real a, real b) { return {a.low < b.low ? a.low : b.low, a.high < b.high ? a.high : b.high}; }
FUNCTION real greater(real a, real b) { return {a.low > b.low ? a.low : b.low, a.high > b.high ? a.high : b.high}; }
#else
FUNCTION real lesser(real a, real b) { return pick(a < b, a, b); }
FUNCTION real greater(real a, real b) { return pick(a > b, a, b); }
#endif

#if LANES == 8
FUNCTION real only_where(ints mask, real x) { return as_real(mask & as_ints(x)); }
#else
FUNCTION real only_where(ints mask, real x) { return pick(mask, x, splat(0.0F)); }
#endif

FUNCTION ints has_bit(uints words, uint bit) { return (words & bit) != 0U; }

KERNELS_END
