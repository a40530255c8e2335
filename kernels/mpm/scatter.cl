// From points to their patches, with no atomics and in the order of the points.
//
// On a CPU an item is a patch, which stays in the first cache while its points are added. On a GPU 27 items share a
// patch, each with every third node along each axis. So each has just one node of every point, and they read the points
// together.
#pragma once

#include "kernels/mpm/stencil.h"

KERNELS_BEGIN

#define WITH_MOMENTUM 1U  // and mass
#define WITH_FORCES 2U
#define ITEMS_IN_PATCH 32U  // with one lane

// What a point gives a node: `whole` times the weight, `moment` times the arm, and `pull` times the slope.
typedef struct {
    Vec whole;
    real mass;
    Tensor moment;
    Tensor pull;
} Gift;

// `before` with one of the four vectors of each point's answer, times `seconds`.
FUNCTION Vec add_answer(Vec before, GLOBAL const float* first, uints rows, real seconds) {
    const Four four = gather_four_by_lane(first, 4, rows);
    return add_scaled(before, vec(four.a, four.b, four.c), seconds);
}

FUNCTION Gift gift_of(const PointStep* step, uint parts, uint i, ints present, GLOBAL const float* points,
                      GLOBAL const float* exertions, GLOBAL const NearAnswer* answers,
                      GLOBAL const Substance* substances) {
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
        gift.pull.x = scale(vec(s.xx, s.xy, s.zx), of.b * seconds * -step->per_cell[0]);
        gift.pull.y = scale(vec(s.xy, s.yy, s.yz), of.b * seconds * -step->per_cell[1]);
        gift.pull.z = scale(vec(s.zx, s.yz, s.zz), of.b * seconds * -step->per_cell[2]);
        const uints answer = UINTS_AT(WORD_AT(exertion, POINT_ANSWER));
        if (any_lane(answer != 0U)) {
            const uints rows = pick(answer != 0U, answer - 1U, answer);
            const real answered = only_where(answer != 0U, seconds);
            gift.whole = add_answer(gift.whole, answers->force, rows, answered);
            gift.pull.x = add_answer(gift.pull.x, answers->moments[0], rows, answered);
            gift.pull.y = add_answer(gift.pull.y, answers->moments[1], rows, answered);
            gift.pull.z = add_answer(gift.pull.z, answers->moments[2], rows, answered);
        }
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

// Of the one node of a point's three along an axis whose number leaves that remainder by 3.
typedef struct {
    uint node;
    float value, arm, slope;
} OwnNode;

FUNCTION OwnNode own_node(float at, uint remainder, bool exact_slopes) {
    const uint first = as_uint(at) >> CELL_BITS;
    const uint place = (remainder + PATCH_CELLS - first) % 3U;
    const float way = (float)place - 0.5F - fraction_of(at);
    const float rest = way - (place == 0 ? -1.5F : 1.5F);
    const float value = place == 1 ? 0.75F - way * way : 0.5F * rest * rest;
    const float slope = place == 1 ? 2.0F * way : -rest;
    const OwnNode own = {first + place, value, value * way, exact_slopes ? slope : 4.0F * value * way};
    return own;
}

FUNCTION Vec add_axis(Vec sum, Vec moment, Vec pull, OwnNode own, float across) {
    return add_scaled(add_scaled(sum, moment, own.arm * across), pull, own.slope * across);
}

KERNEL scatter_points(ITEMS, PointStep step, uint parts, READS(uint) starts, READS(PointPlace) places,
                      READS(float) points, READS(float) exertions, READS(NearAnswer) answers,
                      READS(Substance) substances, WRITES(PatchNode) patches) {
    FOR_EACH_ITEM(item) {
        const uint share = item % ITEMS_IN_PATCH;
        if (share >= 27U) continue;
        GLOBAL float4* patch = (GLOBAL float4*)patches + (size_t)(item / ITEMS_IN_PATCH) * PATCH_NODES;
        for (uint k = share / 9U; k < 8U; k += 3U) {
            for (uint j = share / 3U % 3U; j < 8U; j += 3U) {
                for (uint n = share % 3U; n < 8U; n += 3U) patch[k * 64U + j * 8U + n] = (float4)(0.0F);
            }
        }
        // Points of one cell follow each other, so a node's sum stays in registers for many of them.
        uint held = share / 9U * 64U + share / 3U % 3U * 8U + share % 3U;
        float4 before = (float4)(0.0F);
        float4 sum = (float4)(0.0F);
        const uint end = starts[item / ITEMS_IN_PATCH + 1];
        for (uint i = starts[item / ITEMS_IN_PATCH]; i < end; ++i) {
            const Four place = four_at(places + i);
            const Gift gift =
                gift_of(&step, parts, i, as_uint(place.d) != NONE, points, exertions, answers, substances);
            const OwnNode x = own_node(place.a, share % 3U, step.exact_slopes);
            const OwnNode y = own_node(place.b, share / 3U % 3U, step.exact_slopes);
            const OwnNode z = own_node(place.c, share / 9U, step.exact_slopes);
            const uint node = z.node * 64U + y.node * 8U + x.node;
            if (node != held) {
                patch[held] = before + sum;
                before = patch[node];
                sum = (float4)(0.0F);
                held = node;
            }
            const float value = x.value * y.value * z.value;
            Vec given = add_axis(scale(gift.whole, value), gift.moment.x, gift.pull.x, x, y.value * z.value);
            given = add_axis(given, gift.moment.y, gift.pull.y, y, x.value * z.value);
            given = add_axis(given, gift.moment.z, gift.pull.z, z, x.value * y.value);
            sum += (float4)(given.x, given.y, given.z, gift.mass * value);
        }
        patch[held] = before + sum;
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
                      READS(float) points, READS(float) exertions, READS(NearAnswer) answers,
                      READS(Substance) substances, WRITES(PatchNode) patches) {
    FOR_EACH_ITEM(item) {
        GLOBAL PatchNode* patch = patches + (size_t)item * PATCH_NODES;
        for (uint k = 0; k < PATCH_NODES; k += 2) SET_REAL(patch + k, splat(0.0F));
        const uint begin = starts[item];
        const uint end = starts[item + 1];
        for (uint i = begin / LANES * LANES; i < end; i += LANES) {
            fetch_ahead(places, i, 4);
            const Four place = load_four(places + i, 1);
            const ints present = (LANE_NUMBERS + i - begin < end - begin) & (as_uints(place.d) != NONE);
            const Gift gift = gift_of(&step, parts, i, present, points, exertions, answers, substances);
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
