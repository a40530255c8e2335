// The start of a list rebuild: bounds a set of spheres, and puts it into spatial order.
#pragma once

#include "kernels/core/group.h"
#include "kernels/solvers/dem/exits.h"

KERNELS_BEGIN

#define REDUCTION_RUN 1024U

typedef struct {
    Point low;
    Point high;
    float slowest[3];
    float fastest[3];
    uint present;
    uint unused;
} SphereReduction;

FUNCTION SphereReduction empty_reduction() {
    const long far = (long)1 << 62U;
    const SphereReduction reduction = {{{far, far, far}},        {{0, 0, 0}}, {3e38F, 3e38F, 3e38F},
                                       {-3e38F, -3e38F, -3e38F}, 0,           0};
    return reduction;
}

FUNCTION SphereReduction join_reductions(SphereReduction a, SphereReduction b) {
    for (int axis = 0; axis < 3; ++axis) {
        a.low.at[axis] = min(a.low.at[axis], b.low.at[axis]);
        a.high.at[axis] = max(a.high.at[axis], b.high.at[axis]);
        a.slowest[axis] = min(a.slowest[axis], b.slowest[axis]);
        a.fastest[axis] = max(a.fastest[axis], b.fastest[axis]);
    }
    a.present += b.present;
    return a;
}

// Brings the pages and the anchors up to date, and bounds each run of spheres.
RUN_KERNEL reduce_spheres(ITEMS, Lattice lattice, uint count, READS(Position) positions, READS(Motion) motions,
                          WRITES(uint) anchors, WRITES(Page) pages, WRITES(uint) moved_to,
                          WRITES(SphereReduction) reductions) {
    GROUP_SLOTS(SphereReduction, slots);
    FOR_EACH_RUN(run) {
        SphereReduction reduction = empty_reduction();
        const uint end = min(count, (run + 1) * REDUCTION_RUN);
        FOR_EACH_IN_RUN(i, run * REDUCTION_RUN, end, 1) {
            moved_to[i] = NONE;
            if (positions[i].radius < 0.0F) continue;
            GLOBAL uint* anchor = anchors + tiled(i, ANCHOR_WORDS);
            const Point point = wrap_point(&lattice, current_point(pages[i], anchor, positions[i]));
            for (size_t axis = 0; axis < 3; ++axis) {
                pages[i].at[axis] = (int)(point.at[axis] >> 32U);
                anchor[axis * TILE] = (uint)point.at[axis];
            }
            GLOBAL const float* v = motions[i].velocity;
            const SphereReduction one = {point, point, {v[0], v[1], v[2]}, {v[0], v[1], v[2]}, 1, 0};
            reduction = join_reductions(reduction, one);
        }
        JOIN_IN_GROUP(reduction, join_reductions, slots);
        if (LEADS_GROUP) reductions[run] = reduction;
    }
}

RUN_KERNEL join_sphere_reductions JOINING(SphereReduction, empty_reduction(), join_reductions);

// Lists the spheres that have left since the last rebuild, in no fixed order.
KERNEL list_departed(ITEMS, READS(Position) positions, READS(Page) pages, READS(uint) anchors, READS(uint) ids,
                     READS(Remains) remains, WRITES(uint) count, WRITES(Departed) departed) {
    FOR_EACH_ITEM(i) {
        if (positions[i].radius > 0.0F) continue;
        const Departed one = {current_point(pages[i], anchors + tiled(i, ANCHOR_WORDS), positions[i]), remains[i],
                              ids[i], i, 0};
        departed[atomic_inc(count)] = one;
    }
}

// These have no spare array of their size to be gathered into, so they go there and back.
typedef struct {
    Position position;
    Motion motion;
} StashedSphere;

KERNEL gather_spheres(ITEMS, READS(uint) order, READS(Position) positions, READS(Motion) motions, READS(Page) pages,
                      READS(uint) ids, WRITES(StashedSphere) stash, WRITES(Page) new_pages, WRITES(uint) new_ids,
                      WRITES(uint) moved_to) {
    FOR_EACH_ITEM(place) {
        const uint i = order[place];
        stash[place].position = positions[i];
        stash[place].motion = motions[i];
        new_pages[place] = pages[i];
        new_ids[place] = ids[i];
        moved_to[i] = place;
    }
}

// The remainders wait in the motions, once those are stashed.
FUNCTION Motion parked(GLOBAL const uint* carry, size_t stride) {
    Motion words = {{0.0F, 0.0F, 0.0F}, 0.0F, {0.0F, 0.0F, 0.0F}, 0};
    for (size_t axis = 0; axis < 3; ++axis) {
        words.velocity[axis] = float_with_bits(carry[axis * stride]);
        words.spin[axis] = float_with_bits(carry[(3 + axis) * stride]);
    }
    return words;
}

KERNEL gather_carries(ITEMS, READS(uint) order, READS(uint) carries, WRITES(Motion) motions) {
    FOR_EACH_ITEM(place) {
        motions[place] = parked(carries + tiled(order[place], CARRY_WORDS), TILE);
    }
}

KERNEL gather_attribute(ITEMS, READS(uint) order, READS(float) values, WRITES(float) ordered) {
    FOR_EACH_ITEM(place) {
        ordered[place] = values[order[place]];
    }
}

// Items from `count` on are padding. `max_travel` is the furthest a sphere can go on the new lists.
KERNEL settle_spheres(ITEMS, Lattice lattice, uint count, float max_travel, READS(Outlet) outlets, uint outlet_count,
                      READS(StashedSphere) stash, WRITES(Position) positions, WRITES(Motion) motions,
                      WRITES(Page) pages, WRITES(uint) carries, WRITES(uint) ids, WRITES(uint) anchors,
                      WRITES(Status) status) {
    FOR_EACH_ITEM(i) {
        if (i == 0) status->stale = status->runaway = status->left = 0;
        GLOBAL uint* carry = carries + tiled(i, CARRY_WORDS);
        if (i < count) {
            for (size_t axis = 0; axis < 3; ++axis) {
                carry[axis * TILE] = bits_of_float(motions[i].velocity[axis]);
                carry[(3 + axis) * TILE] = bits_of_float(motions[i].spin[axis]);
            }
            positions[i] = stash[i].position;
            motions[i] = stash[i].motion;
            const bool may_exit =
                stash[i].motion.inverse_mass > 0.0F &&
                is_near_exit(&lattice, outlets, outlet_count, point_of(pages[i], stash[i].position), max_travel);
            motions[i].tag = (stash[i].motion.tag & ~(NEAR_EXIT | PARTING_BIT)) | (may_exit ? NEAR_EXIT : 0U);
        } else {
            const StashedSphere absent = {{{0, 0, 0}, ABSENT_RADIUS}, {{0, 0, 0}, 0, {0, 0, 0}, 0}};
            const Page origin = {{0, 0, 0}};
            positions[i] = absent.position;
            motions[i] = absent.motion;
            pages[i] = origin;
            for (size_t word = 0; word < CARRY_WORDS; ++word) carry[word * TILE] = 0;
            ids[i] = NONE;
        }
        for (size_t axis = 0; axis < 3; ++axis) anchors[tiled(i, ANCHOR_WORDS) + axis * TILE] = positions[i].at[axis];
    }
}

KERNELS_END
