// How contacts with walls are stored. There is a row for each sphere and wall that may meet before the next
// rebuild, in the order of the spheres.
#pragma once

#include "kernels/solvers/dem/records.h"
#include "kernels/world/facets.h"

KERNELS_BEGIN

// A work-item takes the rows of this many spheres, so it alone adds to their loads, and a thread stays with the
// spheres that are in its cache. Each run's rows are padded to whole lanes, with an absent sphere. With one lane only
// the spheres that have rows get an item, which is that of their first.
#if LANES == 1
#define WALL_RUN 1U
#else
#define WALL_RUN 256U
#endif

// `run_starts` has the first row of each run of this many spheres.
#define LISTED_RUN_WITH(lanes) ((lanes) == 1 ? 32U : 256U)
#define LISTED_RUN LISTED_RUN_WITH(LANES)

// A row remembers the few facets that it could touch until it has moved `slack` against the wall. What they
// are never changes a result.
#define CLOSE_ROOM 17U
#define TOO_MANY_CLOSE (CLOSE_ROOM + 1U)

typedef struct {
    long anchor[3];       // the sphere's place at the rebuild
    long looked_from[3];  // in the wall's frame
    uint wall;
    float slack;  // negative before the first look
    uint close_count;
    uint close[CLOSE_ROOM];
} WallRow;

FUNCTION Point point_in_row(GLOBAL const WallRow* row, Position own) {
    Point point;
    for (int axis = 0; axis < 3; ++axis)
        point.at[axis] = row->anchor[axis] + (int)(own.at[axis] - (uint)row->anchor[axis]);
    return point;
}

// A tiled array has a place of each row's sphere and its distance from the wall there, which spares most rows the
// geometry. Where a still wall has just one flat face within reach, they are exact and of the rebuild, and the
// distance follows from the sphere's way since, in all lanes at once. For other rows the distance is a bound, with
// the wall's approach until then added, and a row is passed over until its sphere can have covered it.
#define START_ANCHOR 0U  // its low bits
#define START_DISTANCE 3U
#define START_NORMAL 4U  // of that face; zero for any other row
#define START_MATERIAL 7U
#define START_WORDS 8U

// A contact keeps one slot of its row for as long as it lasts. Each row has a mask of its live slots, and a
// tiled array for each slot has these words.
#define SLOT_NORMAL 0U  // from the wall to the sphere
#define SLOT_OVERLAP 3U
#define SLOT_LOADS 4U       // on the sphere
#define SLOT_STIFFNESS 10U  // the tangential one
#define SLOT_HISTORY 11U
#define SLOT_WORDS (SLOT_HISTORY + FULL_WORDS)

typedef struct {
    uint rows;
    uint slots;
} WallLayout;

typedef struct {
    uint first;
    uint end;
} RowRange;

FUNCTION RowRange rows_of_item(uint item, WallLayout layout, GLOBAL const uint* run_starts, GLOBAL const uint* owners) {
    RowRange range = {item, item};
    if (LANES > 1) {
        range.first = run_starts[item];
        range.end = run_starts[item + 1];
    } else if (item == 0 || owners[item - 1] != owners[item]) {
        while (range.end < layout.rows && owners[range.end] == owners[item]) ++range.end;
    }
    return range;
}

// Where a slot's first word is. The others follow TILE words apart.
FUNCTION size_t slot_at(WallLayout layout, uint row, uint slot, uint words) {
    return (size_t)((layout.rows + TILE - 1) / TILE * TILE) * slot * words + tiled(row, words);
}

typedef struct {
    long planned_at;  // the step of the first planned pose
    float quantum;    // the nominal one, m
    float per_wear;   // the inverse of the unit that wear is summed in, 1/J
    uint count;
    // How far a wall may have moved since the last rebuild, in metres: by the newest step, and by the one before,
    // whose forces the large spheres get later.
    float approach;
    float least_approach;
    float max_travel;  // how far a sphere and a wall can close in before the next rebuild, m
    float gravity[3];  // at the first planned pose, for belts to tell which way is up
} WallPlan;

// Sums of whole numbers do not depend on their order. This one has two words, the lower first.
FUNCTION void add_atomically(GLOBAL uint* sum, ulong amount) {
    const uint before = atomic_add(sum, (uint)amount);
    const uint high = (uint)(amount >> 32U) + (before + (uint)amount < before ? 1U : 0U);
    if (high != 0) atomic_add(sum + 1, high);
}

KERNELS_END
