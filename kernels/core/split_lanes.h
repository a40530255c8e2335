// Eight lanes in two registers of four, for a host with NEON or SSE. They have the operators of the compiler's own
// vectors, which GCC would compare and shuffle lane by lane where they are wider than a register.
#pragma once

#include "kernels/core/dialect.h"

#if !defined(__OPENCL_VERSION__) && !defined(__AVX__)

#define HAS_SPLIT_LANES

#if defined(__aarch64__)
#include <arm_neon.h>
#elif defined(__SSE2__)
#include <emmintrin.h>
#endif

KERNELS_BEGIN

#define SPLIT_OPERATOR(op, Result)                                                                                \
    friend FUNCTION Result operator op(SplitLanes a, SplitLanes b) { return {a.low op b.low, a.high op b.high}; } \
    friend FUNCTION Result operator op(SplitLanes a, Word b) { return {a.low op b, a.high op b}; }                \
    friend FUNCTION Result operator op(Word a, SplitLanes b) { return {a op b.low, a op b.high}; }

#define SPLIT_ARITHMETIC(op)                                                         \
    SPLIT_OPERATOR(op, SplitLanes)                                                   \
    friend FUNCTION void operator op##=(SplitLanes& a, SplitLanes b) { a = a op b; } \
    friend FUNCTION void operator op##=(SplitLanes& a, Word b) { a = a op b; }

// They may lie at the address of any word.
template <class Word>
struct __attribute__((may_alias)) SplitLanes {
    typedef Word Half __attribute__((vector_size(16), aligned(4)));

    Half low, high;

    FUNCTION Word operator[](size_t lane) const { return lane < 4 ? low[lane] : high[lane - 4]; }
    FUNCTION Word& operator[](size_t lane) { return reinterpret_cast<Word*>(this)[lane]; }
    FUNCTION SplitLanes operator-() const { return {-low, -high}; }
    FUNCTION SplitLanes operator~() const { return {~low, ~high}; }
    FUNCTION SplitLanes<int> operator!() const { return {!low, !high}; }

    SPLIT_ARITHMETIC(+)
    SPLIT_ARITHMETIC(-)
    SPLIT_ARITHMETIC(*)
    SPLIT_ARITHMETIC(/)
    SPLIT_ARITHMETIC(%)
    SPLIT_ARITHMETIC(&)
    SPLIT_ARITHMETIC(|)
    SPLIT_ARITHMETIC(^)
    SPLIT_ARITHMETIC(<<)
    SPLIT_ARITHMETIC(>>)
    SPLIT_OPERATOR(<, SplitLanes<int>)
    SPLIT_OPERATOR(<=, SplitLanes<int>)
    SPLIT_OPERATOR(>, SplitLanes<int>)
    SPLIT_OPERATOR(>=, SplitLanes<int>)
    SPLIT_OPERATOR(==, SplitLanes<int>)
    SPLIT_OPERATOR(!=, SplitLanes<int>)
};

#undef SPLIT_OPERATOR
#undef SPLIT_ARITHMETIC

template <class To, class From>
FUNCTION To converted(SplitLanes<From> x) {
    return {__builtin_convertvector(x.low, typename To::Half), __builtin_convertvector(x.high, typename To::Half)};
}

template <class To, class From>
FUNCTION To with_bits_of(SplitLanes<From> x) {
    return {(typename To::Half)x.low, (typename To::Half)x.high};
}

template <class Mask, class Vector>
FUNCTION Vector pick(Mask mask, Vector yes, Vector no) {
    return mask ? yes : no;
}

// A mask has all the bits of a lane or none.
template <class Word>
FUNCTION SplitLanes<Word> pick(SplitLanes<int> mask, SplitLanes<Word> yes, SplitLanes<Word> no) {
    using Bits = SplitLanes<int>;
    return with_bits_of<SplitLanes<Word>>((with_bits_of<Bits>(yes) & mask) | (with_bits_of<Bits>(no) & ~mask));
}

// Of the 16 lanes of both, four that are within two of their halves.
template <int i0, int i1, int i2, int i3>
FUNCTION SplitLanes<float>::Half shuffled_half(SplitLanes<float> a, SplitLanes<float> b) {
    constexpr int first = std::min({i0, i1, i2, i3}) / 4;
    constexpr int last = std::max({i0, i1, i2, i3}) / 4;
    constexpr auto place = [](int lane) { return lane % 4 + (lane / 4 == first ? 0 : lane / 4 == last ? 4 : 8); };
    const SplitLanes<float>::Half halves[4] = {a.low, a.high, b.low, b.high};
    return __builtin_shufflevector(halves[first], halves[last], place(i0), place(i1), place(i2), place(i3));
}

// Bit k is the sign of lane k.
FUNCTION uint signs_of(SplitLanes<int>::Half words) {
#if defined(__aarch64__)
    return (uint)vaddvq_s32((words >> 31) & int32x4_t{1, 2, 4, 8});
#elif defined(__SSE2__)
    return (uint)_mm_movemask_ps((__m128)words);
#else
    return (words[0] < 0 ? 1U : 0U) | (words[1] < 0 ? 2U : 0U) | (words[2] < 0 ? 4U : 0U) | (words[3] < 0 ? 8U : 0U);
#endif
}

FUNCTION SplitLanes<float>::Half roots_of(SplitLanes<float>::Half x) {
#if defined(__aarch64__)
    return vsqrtq_f32(x);
#elif defined(__SSE2__)
    return _mm_sqrt_ps(x);
#else
    return SplitLanes<float>::Half{sqrt(x[0]), sqrt(x[1]), sqrt(x[2]), sqrt(x[3])};
#endif
}

KERNELS_END

#endif
