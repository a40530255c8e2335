// Packs the lanes that passed a test to the front, so that a list grows by them without a branch.
#pragma once

#include "kernels/core/lanes.h"

KERNELS_BEGIN

#if LANES == 8

// Entry m has the numbers of the set bits of m, lowest first, four bits each.
#define SET_BITS_0(rest) (rest), (rest) << 4U
#define SET_BITS_1(rest) SET_BITS_0(rest), SET_BITS_0((rest) << 4U | 1U)
#define SET_BITS_2(rest) SET_BITS_1(rest), SET_BITS_1((rest) << 4U | 2U)
#define SET_BITS_3(rest) SET_BITS_2(rest), SET_BITS_2((rest) << 4U | 3U)
#define SET_BITS_4(rest) SET_BITS_3(rest), SET_BITS_3((rest) << 4U | 4U)
#define SET_BITS_5(rest) SET_BITS_4(rest), SET_BITS_4((rest) << 4U | 5U)
#define SET_BITS_6(rest) SET_BITS_5(rest), SET_BITS_5((rest) << 4U | 6U)
TABLE uint set_bits[256] = {SET_BITS_6(0U), SET_BITS_6(7U)};

// The numbers of the lanes whose bits are set, and then zeros.
FUNCTION uints lanes_of(uint bits) { return (splat_uint(set_bits[bits]) >> (LANE_NUMBERS * 4U)) & 7U; }

// Lane k takes lane `lanes[k]` of the words.
FUNCTION uints permute(uints words, uints lanes) {
#ifdef __AVX2__
    return as_uints(__builtin_ia32_permvarsi256(as_ints(words), as_ints(lanes)));
#else
    const UintLanes from = {words};
    UintLanes to = {lanes};
    for (uint k = 0; k < LANES; ++k) to.at[k] = from.at[to.at[k]];
    return to.all;
#endif
}

// Whole lanes at the address of any word. The type is for private memory, and with GLOBAL for buffers.
#ifdef __OPENCL_VERSION__
typedef uint8 loose_uints __attribute__((aligned(4), may_alias));
typedef ushort8 loose_ushorts __attribute__((aligned(2), may_alias));
#else
typedef stored_uints loose_uints;
typedef ushort loose_ushorts __attribute__((vector_size(16), aligned(2), may_alias));
typedef ushort four_ushorts __attribute__((vector_size(8), aligned(2), may_alias));
#endif

FUNCTION uints widened(GLOBAL const ushort* at) {
#if !defined(__OPENCL_VERSION__) && defined(__AVX2__)
    return as_uints(_mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i*)at)));
#elif defined(HAS_SPLIT_LANES)
    return {__builtin_convertvector(*(const four_ushorts*)at, uints::Half),
            __builtin_convertvector(*(const four_ushorts*)(at + 4), uints::Half)};
#else
    return __builtin_convertvector(*(GLOBAL const loose_ushorts*)at, uints);
#endif
}

FUNCTION void store_narrowed(GLOBAL ushort* at, uints words) {
#ifdef HAS_SPLIT_LANES
    *(four_ushorts*)at = __builtin_convertvector(words.low, four_ushorts);
    *(four_ushorts*)(at + 4) = __builtin_convertvector(words.high, four_ushorts);
#else
    *(GLOBAL loose_ushorts*)at = __builtin_convertvector(words, loose_ushorts);
#endif
}

#endif

KERNELS_END
