// The neighbour lists of clusters, and the walk through them.
//
// A cluster lists every particle that is near any of its own, as runs of 32 places with a bit for each. The walk
// sets one such particle against all eight lanes, so it gathers nothing, and a list takes 4 bytes a neighbouring run
// where a row for each particle would take 4 a neighbour.
#pragma once

#include "kernels/solvers/sph/records.h"

KERNELS_BEGIN

// With no bits, `first` is NONE at the end of the list, a view with VIEW_BIT, and else the chunk where it goes on.
typedef struct {
    uint first;
    uint bits;
} Run;

#define RUNS_IN_CHUNK 32U  // each cluster's list starts in the chunk of its own number

// A view holds for the runs after it: 5 bits for each axis that give the periodic image, counted from -16, and above
// them a bit for each lane that a thin wall hides those runs from.
#define VIEW_BIT 0x80000000U
#define PLAIN_VIEW (VIEW_BIT | 16U << 10U | 16U << 5U | 16U)
#define HIDDEN_SHIFT 15U

FUNCTION uint shift_of(const Smoothing* smoothing, uint view, uint axis) {
    return (uint)(((int)((view >> (5U * axis)) & 31U) - 16) * smoothing->period[axis]);
}

typedef struct {
    GLOBAL const Run* next;
    FluidPositions own;   // as they are
    FluidPositions seen;  // moved to where the view has them
    uints lanes;
    Run run;
} Walk;

FUNCTION Walk walk_from(GLOBAL const Run* runs, uint first, FluidPositions own) {
    const Walk walk = {
        runs + (size_t)(first / CLUSTER) * RUNS_IN_CHUNK, own, own, LANE_NUMBERS + first % CLUSTER, {0, 0}};
    return walk;
}

FUNCTION bool next_run(const Smoothing* smoothing, GLOBAL const Run* runs, Walk* walk) {
    for (;;) {
        walk->run = *walk->next++;
        const uint word = walk->run.first;
        if (walk->run.bits != 0) return true;
        if (word == NONE) return false;
        if ((word & VIEW_BIT) == 0) {
            walk->next = runs + (size_t)word * RUNS_IN_CHUNK;
            continue;
        }
        // A hidden lane goes half the range away, beyond the world.
        const uints hidden = (splat_uint(word >> HIDDEN_SHIFT) >> walk->lanes) << 31U;
        walk->seen.x = walk->own.x + shift_of(smoothing, word, 0) + hidden;
        walk->seen.y = walk->own.y + shift_of(smoothing, word, 1);
        walk->seen.z = walk->own.z + shift_of(smoothing, word, 2);
    }
}

FUNCTION bool next_neighbour(const Smoothing* smoothing, GLOBAL const Run* runs, Walk* walk, uint* j) {
    if (walk->run.bits == 0 && !next_run(smoothing, runs, walk)) return false;
    *j = walk->run.first + lowest_bit(walk->run.bits);
    walk->run.bits &= walk->run.bits - 1;
    return true;
}

// Runs the statement after it with `j` as each listed particle. One may come again as another periodic image. It is
// a single loop, since on a GPU several clusters go in step, and would wait for each other at the end of every run.
#define FOR_EACH_NEIGHBOUR(j, smoothing, runs, walk) for (uint j = 0; next_neighbour(smoothing, runs, &(walk), &(j));)

typedef struct {
    Vec way;  // from the neighbour, in quanta
    real squared;
    real rest;  // 1 - q, and 0 beyond the support
} Reach;

FUNCTION Reach reach_to(const Smoothing* smoothing, const Walk* walk, GLOBAL const FluidPosition* other) {
    Reach reach;
    reach.way =
        vec(to_real(as_ints(walk->seen.x - (uint)other->at[0])), to_real(as_ints(walk->seen.y - (uint)other->at[1])),
            to_real(as_ints(walk->seen.z - (uint)other->at[2])));
    reach.squared = dot_product(reach.way, reach.way);
    reach.rest = greater(1.0F - square_root(reach.squared) * smoothing->per_support, splat(0.0F));
    return reach;
}

// The kernel over its peak, and its gradient over the slope and the way, each times a volume.
FUNCTION real weight_of(Reach reach, float volume) {
    const real squared = reach.rest * reach.rest;
    return squared * squared * (5.0F * volume - 4.0F * volume * reach.rest);
}

FUNCTION real steepness_of(Reach reach, float volume) { return (reach.rest * reach.rest) * (reach.rest * volume); }

KERNELS_END
