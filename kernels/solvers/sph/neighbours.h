// The neighbour lists of clusters, and the walk through them.
//
// A cluster lists every particle that is near any of its own, as runs of 32 places with a bit for each. The walk
// sets one such particle against all eight lanes, so it gathers nothing, and a list takes 4 bytes a neighbouring run
// where a row for each particle would take 4 a neighbour.
#pragma once

#include "kernels/core/compress.h"
#include "kernels/solvers/sph/neighbour_lanes.h"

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
    fetch_bytes(runs + (size_t)(first / CLUSTER + 2) * RUNS_IN_CHUNK, sizeof(Run) * RUNS_IN_CHUNK);
    const Walk walk = {
        runs + (size_t)(first / CLUSTER) * RUNS_IN_CHUNK, own, own, OWN_PLACE(LANE_NUMBERS) + first % CLUSTER, {0, 0}};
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

// FOR_EACH_NEIGHBOUR runs the statement after it with `j` as each listed particle. One may come again as another
// periodic image.
#if LANES < 16

FUNCTION bool next_neighbour(const Smoothing* smoothing, GLOBAL const Run* runs, Walk* walk, uint* j) {
    if (walk->run.bits == 0 && !next_run(smoothing, runs, walk)) return false;
    *j = walk->run.first + lowest_bit(walk->run.bits);
    walk->run.bits &= walk->run.bits - 1;
    return true;
}

// It is a single loop, since on a GPU several clusters go in step, and would wait for each other at the end of every
// run.
#define FOR_EACH_NEIGHBOUR(j, smoothing, runs, walk) for (uint j = 0; next_neighbour(smoothing, runs, &(walk), &(j));)

#else

#define MOST_LINED_UP 256U

// Lines up the places of the next runs of one view, from `places[1]` on, and returns where they end.
FUNCTION size_t line_up(Walk* walk, uint* places) {
    size_t end = 1;
    for (;; walk->run = *walk->next++) {
        for (uint from = 0; from < 32U; from += LANES) {
            const uint bits = (ushort)(walk->run.bits >> from);
            *(loose_uints*)(places + end) = lanes_of(bits) + (walk->run.first + from);
            end += popcount(bits);
        }
        if (walk->next->bits == 0 || end > MOST_LINED_UP - 32U) return end;
    }
}

// Of an odd number, the first comes twice and counts once.
FUNCTION Neighbour first_two(uint* places, size_t end) {
    places[0] = places[1];
    const Neighbour j = {places + end % 2, places + end, IS_SECOND(LANE_NUMBERS) | (splat_uint(end % 2) != 0U)};
    return j;
}

#define FOR_EACH_NEIGHBOUR(j, smoothing, runs, walk)                                        \
    for (uint places[MOST_LINED_UP]; next_run(smoothing, runs, &(walk));)                   \
        for (Neighbour j = first_two(places, line_up(&(walk), places)); (j).two != (j).end; \
             (j).two += 2, (j).counts = as_ints(splat_uint(NONE)))

#endif

typedef struct {
    Vec way;  // from the neighbour, in quanta
    real squared;
    real rest;    // 1 - q, and 0 beyond the support
    real volume;  // of the neighbour
} Reach;

FUNCTION Reach reach_to(const Smoothing* smoothing, const Walk* walk, GLOBAL const FluidPosition* positions,
                        Neighbour j) {
    const Pack other = pack_of(positions, j);
    Reach reach;
    reach.way = vec(to_real(as_ints(walk->seen.x - as_uints(other.vector.x))),
                    to_real(as_ints(walk->seen.y - as_uints(other.vector.y))),
                    to_real(as_ints(walk->seen.z - as_uints(other.vector.z))));
    reach.squared = dot_product(reach.way, reach.way);
    reach.rest = greater(1.0F - square_root(reach.squared) * smoothing->per_support, splat(0.0F));
    reach.volume = counted(j, other.number);
    return reach;
}

// The kernel over its peak, and its gradient over the slope and the way, each times the volume.
FUNCTION real weight_of(Reach reach) {
    const real squared = reach.rest * reach.rest;
    return squared * squared * (reach.volume * (5.0F - 4.0F * reach.rest));
}

FUNCTION real steepness_of(Reach reach) { return (reach.rest * reach.rest) * (reach.rest * reach.volume); }

KERNELS_END
