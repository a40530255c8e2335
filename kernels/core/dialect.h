// The few macros that let one kernel source compile as OpenCL C 1.2 and as C++.
//
// A kernel is written as
//
//     KERNEL name(ITEMS, READS(float) input, WRITES(float) output, Settings settings) {
//         FOR_EACH_ITEM(i) { ... }
//     }
//
// The scheduler takes what a task reads and writes from that signature, so it is declared once.
// Only those of group.h use local memory and barriers, and only on a GPU, so threads can run them all.
//
// HALT_BATCH() ends a batch after the present turn: see scheduler/batch.hpp.
#pragma once

#define MOST_TURNS 128U

#ifdef __OPENCL_VERSION__

#define KERNELS_BEGIN
#define KERNELS_END
#define KERNEL __kernel void
#ifndef UNOPTIMISED
#define FUNCTION static inline __attribute__((always_inline))
#else
#define FUNCTION static inline
#endif
#define GLOBAL __global
#define TABLE __constant
// A launch is the count of its items, the word of `halts` that it looks at, the stamp of its batch or 0, and the
// work-item of its first item. Word 1 + t gets the stamp if turn t is not to run, so no launch reads a word that it may
// write. Word 0 gets it with any halt, and a launch that looks there runs only then.
#define ITEMS uint4 launch, GLOBAL uint *halts
#define ITEM_COUNT (launch.z == 0 || (halts[launch.y] == launch.z) == (launch.y == 0) ? launch.x : 0U)
#define HALT_BATCH() halt_batch(launch, halts)
#define float_with_bits as_float
#define bits_of_float as_uint

FUNCTION void halt_batch(uint4 launch, GLOBAL uint* halts) {
    if (launch.z == 0 || atomic_xchg(halts, launch.z) == launch.z) return;
    for (uint word = launch.y + 1; word < MOST_TURNS + 2; ++word) halts[word] = launch.z;
}

#if ITEMS_IN_RUNS
// On a CPU a work-item takes a run of items, which keeps each core streaming through memory.
#define ITEM_AT(share) (uint)((ulong)ITEM_COUNT * (share) / get_global_size(0))
#define FOR_EACH_ITEM(i) \
    for (uint i = ITEM_AT(get_global_id(0)), end_of_run = ITEM_AT(get_global_id(0) + 1); i < end_of_run; ++i)
#else
#define FOR_EACH_ITEM(i) for (uint i = (uint)get_global_id(0) - launch.w; i < ITEM_COUNT; i = NONE)
#endif

#else

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>

// Threads work on lists stored in blocks of eight rows, and eight lanes at a time but in scheduler/wide_kernels.hpp.
#define BLOCK 8
#ifdef LANES
#define KERNELS_BEGIN namespace talus::kernels::wide {
#else
#define LANES 8
#define KERNELS_BEGIN namespace talus::kernels {
#endif
#define KERNELS_END }
#define KERNEL inline void
#define FUNCTION inline __attribute__((always_inline))
#define GLOBAL
#define TABLE inline constexpr
#define ITEMS ItemRange items
#define HALT_BATCH() atomic_xchg(items.halted, 1U)
#define FOR_EACH_ITEM(i) for (uint i = items.begin; (i) < items.end; ++(i))

namespace talus::kernels {

static_assert(sizeof(long) == 8, "the kernels take long to be 64 bits, as it is in OpenCL C");
using uchar = std::uint8_t;
using ushort = std::uint16_t;
using uint = std::uint32_t;
using ulong = unsigned long;

struct ItemRange {
    uint begin;
    uint end;
    uint* halted = nullptr;
    bool is_wide = false;  // whether a kernel that has a form with sixteen lanes is to take that
};

// The OpenCL C built-ins that the kernels use.
using std::atan2;
using std::cos;
using std::exp;
using std::fabs;
using std::floor;
using std::log;
using std::max;
using std::min;
using std::sin;
using std::size_t;
using std::sqrt;

FUNCTION float float_with_bits(uint bits) { return std::bit_cast<float>(bits); }
FUNCTION uint bits_of_float(float x) { return std::bit_cast<uint>(x); }
FUNCTION uint clz(uint x) { return static_cast<uint>(std::countl_zero(x)); }
FUNCTION uint popcount(ulong x) { return static_cast<uint>(std::popcount(x)); }
FUNCTION ulong mul_hi(ulong a, ulong b) { return static_cast<ulong>(static_cast<__uint128_t>(a) * b >> 64U); }
FUNCTION uint atomic_inc(uint* at) { return std::atomic_ref(*at).fetch_add(1, std::memory_order_relaxed); }
FUNCTION uint atomic_add(uint* at, uint x) { return std::atomic_ref(*at).fetch_add(x, std::memory_order_relaxed); }
FUNCTION uint atomic_xchg(uint* at, uint x) { return std::atomic_ref(*at).exchange(x, std::memory_order_relaxed); }

FUNCTION void atomic_max(uint* at, uint x) {
    const std::atomic_ref word(*at);
    uint seen = word.load(std::memory_order_relaxed);
    while (seen < x && !word.compare_exchange_weak(seen, x, std::memory_order_relaxed)) {
    }
}

}  // namespace talus::kernels

#endif

#if defined(__OPENCL_VERSION__) && !defined(UNOPTIMISED)
#define UNROLLED _Pragma("unroll")
#define NOT_UNROLLED _Pragma("unroll 1")
#elif defined(__OPENCL_VERSION__)
#define UNROLLED
#define NOT_UNROLLED
#else
#define UNROLLED _Pragma("GCC unroll 8")
#endif

#define READS(type) GLOBAL const type* __restrict
#define WRITES(type) GLOBAL type* __restrict

// For a kernel whose items may be `listed`, so that it can take those at a rank's borders apart from the rest.
#define CHOSEN_ITEMS ITEMS, uint listed, READS(uint) chosen
#define CHOSEN(k) (listed ? chosen[k] : (k))

// An item has eight elements also where there are sixteen lanes. Every other item then takes both, so the elements must
// be padded to sixteen.
#define ITEM_LANES (LANES == 1 ? 1U : 8U)
#define IS_TAKEN_ALREADY(first) ((first) % LANES != 0)

// No index.
#define NONE 0xffffffffU
