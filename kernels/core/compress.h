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

// For each lane whose bit is set, how many lower bits are. The others are negative.
FUNCTION ints ranks_of(uint bits) {
    // Bit k goes to the lowest of the k-th four bits, where a product sums those before it.
    uint ones = (bits | bits << 12U) & 0x000f000fU;
    ones = (ones | ones << 6U) & 0x03030303U;
    ones = (ones | ones << 3U) & 0x11111111U;
    const uint ranks = ones * 0x11111110U | (ones ^ 0x11111111U) << 3U;
    return as_ints(splat_uint(ranks) << (28U - LANE_NUMBERS * 4U)) >> 28;
}

#elif LANES == 16 && defined(__AVX512F__)

FUNCTION uints lanes_of(uint bits) {
    return as_uints(__builtin_ia32_compresssi512_mask(as_ints(LANE_NUMBERS), as_ints(splat_uint(0U)), (ushort)bits));
}

FUNCTION ints ranks_of(uint bits) {
    return __builtin_ia32_expandsi512_mask(as_ints(LANE_NUMBERS), as_ints(splat_uint(NONE)), (ushort)bits);
}

#elif LANES == 16

FUNCTION uints lanes_of(uint bits) {
    UintLanes lanes = {splat_uint(0U)};
    for (uint k = 0; bits != 0; bits &= bits - 1) lanes.at[k++] = lowest_bit(bits);
    return lanes.all;
}

FUNCTION ints ranks_of(uint bits) {
    UintLanes lanes = {splat_uint(NONE)};
    for (uint k = 0; bits != 0; bits &= bits - 1) lanes.at[lowest_bit(bits)] = k++;
    return as_ints(lanes.all);
}

#endif

#if LANES > 1

// Lane k takes lane `lanes[k] % LANES` of the words.
FUNCTION uints permute(uints words, uints lanes) {
#if defined(HAS_AVX512_LANES)
    return as_uints(_mm512_permutexvar_epi32((__m512i)lanes, (__m512i)words));
#elif LANES == 16 && defined(__AVX512F__)
    return as_uints(__builtin_ia32_permvarsi512(as_ints(words), as_ints(lanes)));
#elif LANES == 8 && defined(__AVX2__)
    return as_uints(__builtin_ia32_permvarsi256(as_ints(words), as_ints(lanes)));
#elif defined(HAS_SPLIT_LANES) && defined(__aarch64__)
    const uint8x16x2_t table = {{(uint8x16_t)words.low, (uint8x16_t)words.high}};
    const uints bytes = (lanes & 7U) * 0x04040404U + 0x03020100U;
    return {(uints::Half)vqtbl2q_u8(table, (uint8x16_t)bytes.low),
            (uints::Half)vqtbl2q_u8(table, (uint8x16_t)bytes.high)};
#else
    const UintLanes from = {words};
    UintLanes to = {lanes};
    for (uint k = 0; k < LANES; ++k) to.at[k] = from.at[to.at[k] % LANES];
    return to.all;
#endif
}

// Whole lanes at the address of any word. The type is for private memory, and with GLOBAL for buffers.
#ifdef __OPENCL_VERSION__
typedef uints loose_uints __attribute__((aligned(4), may_alias));
#if LANES == 16
typedef ushort16 loose_ushorts __attribute__((aligned(2), may_alias));
#else
typedef ushort8 loose_ushorts __attribute__((aligned(2), may_alias));
#endif
#else
typedef stored_uints loose_uints;
typedef ushort loose_ushorts __attribute__((vector_size(2 * LANES), aligned(2), may_alias));
typedef ushort four_ushorts __attribute__((vector_size(8), aligned(2), may_alias));
#endif

FUNCTION uints widened(GLOBAL const ushort* at) {
#if defined(HAS_AVX512_LANES)
    return as_uints(_mm512_cvtepu16_epi32(_mm256_loadu_si256((const __m256i*)at)));
#elif !defined(__OPENCL_VERSION__) && defined(__AVX2__)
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
