// From points to their patches, with no atomics and in the order of the points.
//
// On a CPU an item is a patch, which stays in the first cache while its points are added. On a GPU a work-group holds
// it in local memory. Its members fetch a point each, and then 27 of them add all those points, each to every third
// node along each axis. So each has just one node of every point.
#pragma once

#include "kernels/core/group.h"
#include "kernels/solvers/mpm/stencil.h"

KERNELS_BEGIN

#define WITH_MOMENTUM 1U  // and mass
#define WITH_FORCES 2U
#define WITH_LOADS 4U

// What a point gives a node: `whole` times the weight, `moment` times the arm, and `pull` times the slope.
typedef struct {
    Vec whole;
    real mass;
    Tensor moment;
    Tensor pull;
} NodeContribution;

// `before` with one of the four vectors of each point's answer, times `seconds`.
FUNCTION Vec add_answer(Vec before, GLOBAL const float* first, uints rows, real seconds) {
    const Four four = gather_four_by_lane(first, 4, rows);
    return add_scaled(before, vec(four.a, four.b, four.c), seconds);
}

FUNCTION void add_answers(NodeContribution* gift, uints answer, GLOBAL const NearAnswer* answers, real seconds) {
    if (!any_lane(answer != 0U)) return;
    const uints rows = pick(answer != 0U, answer - 1U, answer);
    const real answered = only_where(answer != 0U, seconds);
    gift->whole = add_answer(gift->whole, answers->force, rows, answered);
    gift->pull.x = add_answer(gift->pull.x, answers->moments[0], rows, answered);
    gift->pull.y = add_answer(gift->pull.y, answers->moments[1], rows, answered);
    gift->pull.z = add_answer(gift->pull.z, answers->moments[2], rows, answered);
}

FUNCTION NodeContribution gift_of(const PointStep* step, uint parts, uint i, ints present, GLOBAL const float* points,
                                  GLOBAL const float* exertions, GLOBAL const NearAnswer* wall_answers,
                                  GLOBAL const NearAnswer* answers, GLOBAL const Substance* substances) {
    GLOBAL const float* point = points + tiled(i, POINT_WORDS);
    fetch_ahead(points, i, POINT_WORDS);
    fetch_ahead(exertions, i, EXERTION_WORDS);
    const Four of = substance_words(&substances->mass, UINTS_AT(WORD_AT(point, POINT_TAG)));
    NodeContribution gift = {
        zero_vec(), splat(0.0F), {zero_vec(), zero_vec(), zero_vec()}, {zero_vec(), zero_vec(), zero_vec()}};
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
        add_answers(&gift, UINTS_AT(WORD_AT(exertion, POINT_WALL_ANSWER)), wall_answers, seconds);
        add_answers(&gift, UINTS_AT(WORD_AT(exertion, POINT_ANSWER)), answers, seconds);
    }
    return gift;
}

FUNCTION void add_point_loads(NodeContribution* gift, const PointStep* step, uint parts, uints ids, ints present,
                              GLOBAL const LoadOnPoint* loads) {
    if (!step->loaded || !(parts & WITH_LOADS)) return;
    const uints rows = pick(present, ids - step->first_id, splat_uint(0U));
    const real seconds = only_where(present, splat(step->duration * step->per_mass_unit));
    UNROLLED for (uint source = 0; source < LOAD_SOURCES; ++source) {
        if ((step->loaded >> source & 1U) == 0U) continue;
        const Four load = gather_four_by_lane(loads + step->first_loads[source], 1, rows);
        gift->whole = add_scaled(gift->whole, vec(load.a, load.b, load.c), seconds);
    }
}

// Under MLS a slope is four arms, and the pull becomes part of the moment.
FUNCTION Tensor joint_moment(NodeContribution gift) {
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

FUNCTION OwnNode own_node(float at, uint remainder) {
    const uint first = as_uint(at) >> CELL_BITS;
    const uint place = (remainder + PATCH_CELLS - first) % 3U;
    const float way = (float)place - 0.5F - fraction_of(at);
    const float rest = way - (place == 0 ? -1.5F : 1.5F);
    const float value = place == 1 ? 0.75F - way * way : 0.5F * rest * rest;
    const OwnNode own = {first + place, value, value * way, place == 1 ? 2.0F * way : -rest};
    return own;
}

// A gift and its point's place, in words that load four at a time.
typedef struct {
    float4 whole;
    float4 moment[3];  // each with the place along its axis
    float4 pull[3];
} PackedContribution;

FUNCTION float4 with_last(Vec v, float last) { return (float4)(v.x, v.y, v.z, last); }

FUNCTION PackedContribution parcel_of(NodeContribution gift, Four place, bool exact_slopes) {
    const Tensor moment = exact_slopes ? gift.moment : joint_moment(gift);
    const PackedContribution parcel = {
        with_last(gift.whole, gift.mass),
        {with_last(moment.x, place.a), with_last(moment.y, place.b), with_last(moment.z, place.c)},
        {with_last(gift.pull.x, 0.0F), with_last(gift.pull.y, 0.0F), with_last(gift.pull.z, 0.0F)}};
    return parcel;
}

FUNCTION void add_to_own_node(__local float4* patch, __local const PackedContribution* parcel, bool exact_slopes) {
    const float4 moment[3] = {parcel->moment[0], parcel->moment[1], parcel->moment[2]};
    const OwnNode x = own_node(moment[0].w, MEMBER % 3U);
    const OwnNode y = own_node(moment[1].w, MEMBER / 3U % 3U);
    const OwnNode z = own_node(moment[2].w, MEMBER / 9U);
    const float across[3] = {y.value * z.value, x.value * z.value, x.value * y.value};
    float4 given = parcel->whole * (x.value * across[0]);
    given.xyz +=
        moment[0].xyz * (x.arm * across[0]) + moment[1].xyz * (y.arm * across[1]) + moment[2].xyz * (z.arm * across[2]);
    if (exact_slopes) {
        given += parcel->pull[0] * (x.slope * across[0]) + parcel->pull[1] * (y.slope * across[1]) +
                 parcel->pull[2] * (z.slope * across[2]);
    }
    patch[z.node * 64U + y.node * 8U + x.node] += given;
}

#define PATCH_GROUP 32U

GROUPS_OF(PATCH_GROUP)
KERNEL scatter_points(CHOSEN_ITEMS, PointStep step, uint parts, READS(uint) starts, READS(PointPlace) places,
                      READS(float) points, READS(float) exertions, READS(NearAnswer) wall_answers,
                      READS(NearAnswer) answers, READS(LoadOnPoint) loads, READS(Substance) substances,
                      WRITES(PatchNode) patches) {
    __local float4 patch[PATCH_NODES];
    __local PackedContribution parcels[PATCH_GROUP];
    FOR_EACH_RUN(run) {
        const uint block = CHOSEN(run);
        for (uint node = MEMBER; node < PATCH_NODES; node += PATCH_GROUP) patch[node] = (float4)(0.0F);
        const uint end = starts[block + 1];
        for (uint first = starts[block]; first < end; first += PATCH_GROUP) {
            const uint i = min(first + MEMBER, end - 1);
            const Four place = four_at(places + i);
            NodeContribution gift = gift_of(&step, parts, i, as_uint(place.d) != NONE, points, exertions, wall_answers,
                                            answers, substances);
            add_point_loads(&gift, &step, parts, as_uint(place.d), as_uint(place.d) != NONE, loads);
            parcels[MEMBER] = parcel_of(gift, place, step.exact_slopes);
            MEET();
            const uint count = MEMBER < 27U ? min(end - first, PATCH_GROUP) : 0U;
            for (uint k = 0; k < count; ++k) add_to_own_node(patch, parcels + k, step.exact_slopes);
            MEET();
        }
        for (uint node = MEMBER; node < PATCH_NODES; node += PATCH_GROUP)
            ((GLOBAL float4*)patches)[(size_t)block * PATCH_NODES + node] = patch[node];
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

#if LANES == 16

// A vector holds a row of a point's nodes, and one more that gets nothing.
typedef stored_real NodeRow __attribute__((aligned(4), may_alias));

FUNCTION real record_of(const Turns* turns, uint lane) {
    return in_every_quad(((const quad*)turns)[lane % 4U * 4U + lane / 4U]);
}

FUNCTION real along_row(const Turns* turns, uint lane) {
    const real three = record_of(turns, lane);
    return SHUFFLE(three, three, 0, 0, 0, 0, 5, 5, 5, 5, 10, 10, 10, 10, 15, 15, 15, 15);
}

FUNCTION Turns turns_of_three(const weight* three) { return turns_of(vec(three[0], three[1], three[2]), splat(0.0F)); }

#define IN_LANE(x) (((const float*)&(x))[lane])

FUNCTION void add_to_patch(PatchNode* patch, Footprint stencil, NodeContribution gift, ints present,
                           bool exact_slopes) {
    const UintLanes first = {stencil.first};
    const real none = splat(0.0F);
    const Tensor moment = exact_slopes ? gift.moment : joint_moment(gift);
    const Turns whole = turns_of(gift.whole, gift.mass);
    const Turns moments[3] = {turns_of(moment.x, none), turns_of(moment.y, none), turns_of(moment.z, none)};
    const Turns pulls[3] = {turns_of(gift.pull.x, none), turns_of(gift.pull.y, none), turns_of(gift.pull.z, none)};
    const Spline x = spline_at(stencil.fraction.x, true);
    const Spline y = spline_at(stencil.fraction.y, true);
    const Spline z = spline_at(stencil.fraction.z, true);
    const Turns values = turns_of_three(x.value), arms = turns_of_three(x.arm), slopes = turns_of_three(x.slope);
    for (uint left = lane_bits(present); left != 0; left &= left - 1) {
        const uint lane = lowest_bit(left);
        const real value = along_row(&values, lane);
        real along_x = record_of(&whole, lane) * value + record_of(moments, lane) * along_row(&arms, lane);
        if (exact_slopes) along_x += record_of(pulls, lane) * along_row(&slopes, lane);
        real along_xy[3];
        real along_z[3];
        UNROLLED for (uint n = 0; n < 3; ++n) {
            along_xy[n] = along_x * IN_LANE(y.value[n]) + record_of(moments + 1, lane) * value * IN_LANE(y.arm[n]);
            along_z[n] = record_of(moments + 2, lane) * value * IN_LANE(z.arm[n]);
            if (!exact_slopes) continue;
            along_xy[n] += record_of(pulls + 1, lane) * value * IN_LANE(y.slope[n]);
            along_z[n] += record_of(pulls + 2, lane) * value * IN_LANE(z.slope[n]);
        }
        PatchNode* corner = patch + first.at[lane];
        UNROLLED for (uint k = 0; k < 3; ++k) {
            UNROLLED for (uint j = 0; j < 3; ++j) {
                NodeRow* row = (NodeRow*)(corner + (k * 64U + j * 8U));
                *row = *row + along_xy[j] * IN_LANE(z.value[k]) + along_z[k] * IN_LANE(y.value[j]);
            }
        }
    }
}

#undef IN_LANE

#else

// A point's gifts along each axis, with its whole among those along x.
typedef struct {
    nodes x[3], y[3], z[3];
} Strands;

FUNCTION void add_to_stencils(PatchNode* low, PatchNode* high, const Spline* s, Strands gifts) {
    UNROLLED for (uint k = 0; k < 3; ++k) {
        UNROLLED for (uint j = 0; j < 3; ++j) {
            const weight across = s[1].value[j] * s[2].value[k];
            const nodes rest = gifts.y[j] * s[2].value[k] + gifts.z[k] * s[1].value[j];
            UNROLLED for (uint n = 0; n < 3; ++n) {
                const nodes both = gifts.x[n] * across + rest * s[0].value[n];
                *(quad*)(low + (k * 64U + j * 8U + n)) += LOW_HALF(both);
                *(quad*)(high + (k * 64U + j * 8U + n)) += HIGH_HALF(both);
            }
        }
    }
}

FUNCTION void add_to_patch(PatchNode* patch, Footprint stencil, NodeContribution gift, ints present,
                           bool exact_slopes) {
    if (!any_lane(present)) return;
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

#endif

KERNEL scatter_points(CHOSEN_ITEMS, PointStep step, uint parts, READS(uint) starts, READS(PointPlace) places,
                      READS(float) points, READS(float) exertions, READS(NearAnswer) wall_answers,
                      READS(NearAnswer) answers, READS(LoadOnPoint) loads, READS(Substance) substances,
                      WRITES(PatchNode) patches) {
    FOR_EACH_ITEM(item) {
        const uint block = CHOSEN(item);
        // A row may reach past the last node.
        real sums[PATCH_NODES * 4 / LANES + 1];
        for (uint k = 0; k <= PATCH_NODES * 4 / LANES; ++k) sums[k] = splat(0.0F);
        PatchNode* patch = (PatchNode*)sums;
        const uint begin = starts[block];
        const uint end = starts[block + 1];
        for (uint i = begin / LANES * LANES; i < end; i += LANES) {
            fetch_ahead(places, i, 4);
            const Four place = load_four(places + i, 1);
            const ints present = (LANE_NUMBERS + i - begin < end - begin) & (as_uints(place.d) != NONE);
            NodeContribution gift =
                gift_of(&step, parts, i, present, points, exertions, wall_answers, answers, substances);
            add_point_loads(&gift, &step, parts, as_uints(place.d), present, loads);
            if (step.exact_slopes) {
                add_to_patch(patch, footprint_of(place, splat_uint(0U)), gift, present, true);
            } else {
                add_to_patch(patch, footprint_of(place, splat_uint(0U)), gift, present, false);
            }
        }
        for (uint k = 0; k < PATCH_NODES * 4 / LANES; ++k)
            SET_REAL(patches + (size_t)block * PATCH_NODES + k * LANES / 4, sums[k]);
    }
}

#endif

KERNELS_END
