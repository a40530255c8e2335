// Boxes along the axes, with a corner in one vector register.
#pragma once

#include "kernels/core/lanes.h"

KERNELS_BEGIN

#ifdef __OPENCL_VERSION__
typedef float4 Corner;
typedef int4 CornerInts;
#define corner_of(x, y, z) (float4)(x, y, z, 0.0F)
#define to_corner_ints convert_int4
#define as_corner as_float4
#define as_corner_ints as_int4
#define PART_X(v) (v).x
#define PART_Y(v) (v).y
#define PART_Z(v) (v).z
#define PART_W(v) (v).w
#define WITH_WORD_OF(v, other) (float4)((v).xyz, (other).w)
#else
using Corner = quad;
using CornerInts = int __attribute__((vector_size(16)));
#define corner_of(x, y, z) (Corner{x, y, z, 0.0F})
#define to_corner_ints(v) __builtin_convertvector(v, CornerInts)
#define as_corner(v) ((Corner)(v))
#define as_corner_ints(v) ((CornerInts)(v))
#define PART_X(v) (v)[0]
#define PART_Y(v) (v)[1]
#define PART_Z(v) (v)[2]
#define PART_W(v) (v)[3]
#define WITH_WORD_OF(v, other) __builtin_shufflevector(v, other, 0, 1, 2, 7)
#endif

typedef struct {
    float at[4];  // the last is zero
} Vertex;

typedef struct {
    float low[3];
    uint index;  // of a sorted box, where it came from; of a node, its first item
    float high[3];
    uint skip;  // of a node, the next that is not below it
} Aabb;

// An Aabb in registers. Its fourth lanes hold anything.
typedef struct {
    Corner low, high;
} Extent;

#define CORNER_AT(address) (*(GLOBAL const Corner*)(address))

FUNCTION Corner lower(Corner a, Corner b) { return pick(a < b, a, b); }
FUNCTION Corner higher(Corner a, Corner b) { return pick(a > b, a, b); }

FUNCTION Extent extent_from(Corner low, Corner high) {
    const Extent extent = {low, high};
    return extent;
}

FUNCTION Extent extent_of(GLOBAL const Aabb* box) { return extent_from(CORNER_AT(box->low), CORNER_AT(box->high)); }
FUNCTION Extent joined_extent(Extent a, Extent b) { return extent_from(lower(a.low, b.low), higher(a.high, b.high)); }

// Arithmetic on a box's words, which read as denormal numbers, would be slow.
FUNCTION Corner without_word(Corner corner) { return WITH_WORD_OF(corner, corner_of(0.0F, 0.0F, 0.0F)); }

// Keeps the box's words.
FUNCTION void set_extent(GLOBAL Aabb* box, Extent extent) {
    *(GLOBAL Corner*)box->low = WITH_WORD_OF(extent.low, CORNER_AT(box->low));
    *(GLOBAL Corner*)box->high = WITH_WORD_OF(extent.high, CORNER_AT(box->high));
}

// Slower, but stores nothing over the words, which another work-item may then read.
FUNCTION void set_extent_alone(GLOBAL Aabb* box, Extent extent) {
    box->low[0] = PART_X(extent.low);
    box->low[1] = PART_Y(extent.low);
    box->low[2] = PART_Z(extent.low);
    box->high[0] = PART_X(extent.high);
    box->high[1] = PART_Y(extent.high);
    box->high[2] = PART_Z(extent.high);
}

FUNCTION void put_box(GLOBAL Aabb* box, Extent extent, uint index) {
    *(GLOBAL Corner*)box->low = extent.low;
    *(GLOBAL Corner*)box->high = extent.high;
    box->index = index;
    box->skip = 0;
}

// Touching counts.
FUNCTION bool extents_meet(Extent a, Extent b) {
    const CornerInts apart = (a.low > b.high) | (b.low > a.high);
#if LANES == 8 && defined(__AVX__)
    return (__builtin_ia32_movmskps(as_corner(apart)) & 7) == 0;
#else
    return (PART_X(apart) | PART_Y(apart) | PART_Z(apart)) == 0;
#endif
}

// For extents that meet.
FUNCTION uint only_touch(Extent a, Extent b) {
    const CornerInts equal = (a.low == b.high) | (b.low == a.high);
    return (PART_X(equal) | PART_Y(equal) | PART_Z(equal)) != 0;
}

KERNELS_END
