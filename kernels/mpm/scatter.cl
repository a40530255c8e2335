// From points to their patches, with no atomics and in the order of the points.
//
// On a CPU an item is a patch, which stays in the first cache while its points are added. On a GPU an item is a row of
// eight nodes, which it sums in registers; the 64 rows of a patch read each point together.
#pragma once

#include "kernels/mpm/stencil.h"

KERNELS_BEGIN

#define WITH_MOMENTUM 1U  // and mass
#define WITH_FORCES 2U
#define PATCH_ROWS 64U

// What a point gives a node: `whole` times the weight, `moment` times the arm, and `pull` times the slope.
typedef struct {
    Vec whole;
    real mass;
    Tensor moment;
    Tensor pull;
} Gift;

FUNCTION Gift gift_of(const PointStep* step, uint parts, uint i, ints present, GLOBAL const float* points,
                      GLOBAL const float* exertions, GLOBAL const Substance* substances) {
    GLOBAL const float* point = points + tiled(i, POINT_WORDS);
    fetch_ahead(points, i, POINT_WORDS);
    fetch_ahead(exertions, i, EXERTION_WORDS);
    const Four of = gather_four_by_lane(substances, 2, UINTS_AT(WORD_AT(point, POINT_TAG)) & CONTINUUM_BITS);
    Gift gift = {zero_vec(), splat(0.0F), {zero_vec(), zero_vec(), zero_vec()}, {zero_vec(), zero_vec(), zero_vec()}};
    if (parts & WITH_MOMENTUM) {
        gift.mass = only_where(present, of.a);
        gift.whole = scale(load_vec(WORD_AT(point, POINT_VELOCITY), TILE), gift.mass);
        gift.moment.x = scale(load_vec(WORD_AT(point, POINT_AFFINE), TILE), gift.mass);
        gift.moment.y = scale(load_vec(WORD_AT(point, POINT_AFFINE + 3), TILE), gift.mass);
        gift.moment.z = scale(load_vec(WORD_AT(point, POINT_AFFINE + 6), TILE), gift.mass);
    }
    if (parts & WITH_FORCES) {
        GLOBAL const float* exertion = exertions + tiled(i, EXERTION_WORDS);
        const real seconds = only_where(present, splat(step->duration));
        const Symmetric s = load_symmetric(exertion);
        gift.whole = add_scaled(gift.whole, load_vec(WORD_AT(exertion, POINT_PUSH), TILE), seconds);
        gift.pull.x = scale(vec(s.xx, s.xy, s.zx), of.b * seconds * -step->per_cell[0]);
        gift.pull.y = scale(vec(s.xy, s.yy, s.yz), of.b * seconds * -step->per_cell[1]);
        gift.pull.z = scale(vec(s.zx, s.yz, s.zz), of.b * seconds * -step->per_cell[2]);
    }
    return gift;
}

// Under MLS a slope is four arms, and the pull becomes part of the moment.
FUNCTION Tensor joint_moment(Gift gift) {
    const Tensor sum = {add_scaled(gift.moment.x, gift.pull.x, splat(4.0F)),
                        add_scaled(gift.moment.y, gift.pull.y, splat(4.0F)),
                        add_scaled(gift.moment.z, gift.pull.z, splat(4.0F))};
    return sum;
}

#if LANES == 1

FUNCTION nodes node_of(Vec v, real last) { return (float4)(v.x, v.y, v.z, last); }
FUNCTION float one_of_three(const weight* of, uint k) { return k == 0 ? of[0] : k == 1 ? of[1] : of[2]; }

KERNEL scatter_points(ITEMS, PointStep step, uint parts, READS(uint) starts, READS(PointPlace) places,
                      READS(float) points, READS(float) exertions, READS(Substance) substances,
                      WRITES(PatchNode) patches) {
    FOR_EACH_ITEM(item) {
        nodes sums[8];
        UNROLLED for (uint k = 0; k < 8; ++k) sums[k] = (float4)(0.0F);
        const uint end = starts[item / PATCH_ROWS + 1];
        for (uint i = starts[item / PATCH_ROWS]; i < end; ++i) {
            const Four place = four_at(places + i);
            const uint j = item % 8 - (as_uint(place.b) >> CELL_BITS);
            const uint k = item / 8 % 8 - (as_uint(place.c) >> CELL_BITS);
            if (j > 2 || k > 2) continue;
            const Gift gift = gift_of(&step, parts, i, as_uint(place.d) != NONE, points, exertions, substances);
            const Spline x = spline_at(fraction_of(place.a), step.exact_slopes);
            const Spline y = spline_at(fraction_of(place.b), step.exact_slopes);
            const Spline z = spline_at(fraction_of(place.c), step.exact_slopes);
            const float wy = one_of_three(y.value, j);
            const float wz = one_of_three(z.value, k);
            const Vec along_y =
                add_scaled(scale(gift.moment.y, one_of_three(y.arm, j)), gift.pull.y, one_of_three(y.slope, j));
            const Vec along_z =
                add_scaled(scale(gift.moment.z, one_of_three(z.arm, k)), gift.pull.z, one_of_three(z.slope, k));
            const nodes whole = node_of(add_scaled(add_scaled(scale(gift.whole, wy * wz), along_y, wz), along_z, wy),
                                        gift.mass * wy * wz);
            nodes row[3];
            UNROLLED for (uint n = 0; n < 3; ++n) row[n] =
                whole * x.value[n] +
                node_of(add_scaled(scale(gift.moment.x, x.arm[n]), gift.pull.x, x.slope[n]), 0.0F) * (wy * wz);
            UNROLLED for (uint first = 0; first < PATCH_CELLS; ++first) {
                if (first != as_uint(place.a) >> CELL_BITS) continue;
                UNROLLED for (uint n = 0; n < 3; ++n) sums[first + n] += row[n];
            }
        }
        UNROLLED for (uint k = 0; k < 8; ++k) * (GLOBAL float4*)(patches + (size_t)item * 8 + k) = sums[k];
    }
}

#else

typedef union {
    Four all;
    nodes turn[4];
} Turns;

FUNCTION Turns turns_of(Vec v, real last) {
    const Turns turns = {transpose(v.x, v.y, v.z, last)};
    return turns;
}

// A point's gifts along each axis, with its whole among those along x.
typedef struct {
    nodes x[3], y[3], z[3];
} Strands;

FUNCTION void add_to_stencils(GLOBAL PatchNode* low, GLOBAL PatchNode* high, const Spline* s, Strands gifts) {
    UNROLLED for (uint k = 0; k < 3; ++k) {
        UNROLLED for (uint j = 0; j < 3; ++j) {
            const weight across = s[1].value[j] * s[2].value[k];
            const nodes rest = gifts.y[j] * s[2].value[k] + gifts.z[k] * s[1].value[j];
            UNROLLED for (uint n = 0; n < 3; ++n) {
                const nodes both = gifts.x[n] * across + rest * s[0].value[n];
                *(GLOBAL quad*)(low + (k * 64U + j * 8U + n)) += LOW_HALF(both);
                *(GLOBAL quad*)(high + (k * 64U + j * 8U + n)) += HIGH_HALF(both);
            }
        }
    }
}

FUNCTION void add_to_patch(GLOBAL PatchNode* patch, Footprint stencil, Gift gift, bool exact_slopes) {
    const UintLanes first = {stencil.first};
    const real none = splat(0.0F);
    const Tensor moment = exact_slopes ? gift.moment : joint_moment(gift);
    const Turns whole = turns_of(gift.whole, gift.mass);
    const Turns moments[3] = {turns_of(moment.x, none), turns_of(moment.y, none), turns_of(moment.z, none)};
    const Turns pulls[3] = {turns_of(gift.pull.x, none), turns_of(gift.pull.y, none), turns_of(gift.pull.z, none)};
    Vec f = stencil.fraction;
    for (uint turn = 0; turn < 4; ++turn, f = next_turn(f)) {
        const Spline s[3] = {spline_at(this_turn(f.x), true), spline_at(this_turn(f.y), true),
                             spline_at(this_turn(f.z), true)};
        Strands gifts;
        UNROLLED for (uint n = 0; n < 3; ++n) {
            gifts.x[n] = whole.turn[turn] * s[0].value[n] + moments[0].turn[turn] * s[0].arm[n];
            gifts.y[n] = moments[1].turn[turn] * s[1].arm[n];
            gifts.z[n] = moments[2].turn[turn] * s[2].arm[n];
            if (!exact_slopes) continue;
            gifts.x[n] += pulls[0].turn[turn] * s[0].slope[n];
            gifts.y[n] += pulls[1].turn[turn] * s[1].slope[n];
            gifts.z[n] += pulls[2].turn[turn] * s[2].slope[n];
        }
        add_to_stencils(patch + first.at[turn], patch + first.at[turn + 4], s, gifts);
    }
}

KERNEL scatter_points(ITEMS, PointStep step, uint parts, READS(uint) starts, READS(PointPlace) places,
                      READS(float) points, READS(float) exertions, READS(Substance) substances,
                      WRITES(PatchNode) patches) {
    FOR_EACH_ITEM(item) {
        GLOBAL PatchNode* patch = patches + (size_t)item * PATCH_NODES;
        for (uint k = 0; k < PATCH_NODES; k += 2) SET_REAL(patch + k, splat(0.0F));
        const uint begin = starts[item];
        const uint end = starts[item + 1];
        for (uint i = begin / LANES * LANES; i < end; i += LANES) {
            fetch_ahead(places, i, 4);
            const Four place = load_four(places + i, 1);
            const ints present = (LANE_NUMBERS + i - begin < end - begin) & (as_uints(place.d) != NONE);
            const Gift gift = gift_of(&step, parts, i, present, points, exertions, substances);
            if (step.exact_slopes) {
                add_to_patch(patch, footprint_of(place, splat_uint(0U)), gift, true);
            } else {
                add_to_patch(patch, footprint_of(place, splat_uint(0U)), gift, false);
            }
        }
    }
}

#endif

KERNELS_END
