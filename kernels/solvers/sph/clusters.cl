// Sorts particles into clusters: columns along z, two spacings wide, each cut into pieces of eight from the bottom up.
#pragma once

#include "kernels/solvers/sph/records.h"
#include "kernels/world/outlets.h"

KERNELS_BEGIN

// Over the box that the particles occupy. A key is a column's number, and below it the bits of a thin layer along z.
typedef struct {
    int low[3];
    float per_cell[3];
    int cells[3];
    uint layer_bits;
} Columns;

FUNCTION int column_at(const Columns* columns, int axis, int at) {
    return min((int)max((float)(at - columns->low[axis]) * columns->per_cell[axis], 0.0F), columns->cells[axis] - 1);
}

// The first key after those of all columns. Padding has it, and a particle that leaves has it plus what it leaves by.
FUNCTION uint end_of_keys(const Columns* columns) {
    return (uint)(columns->cells[0] * columns->cells[1]) << columns->layer_bits;
}

// The world in the finer quanta that walls and outlets are given in.
typedef struct {
    Lattice lattice;
    long ratio[3];  // of the two quanta, with RATIO_BITS after the point
    long number;    // the step of the run
    float quantum;  // the nominal one, m
    uint count;     // of walls or outlets
} FineWorld;

#define RATIO_BITS 19U

FUNCTION Point fine_point(const FineWorld* fine, FluidPosition centre) {
    Point point;
    for (int axis = 0; axis < 3; ++axis) point.at[axis] = (centre.at[axis] * fine->ratio[axis]) >> RATIO_BITS;
    return point;
}

FUNCTION FluidPosition wrapped_round(const Smoothing* smoothing, FluidPosition centre) {
    for (int axis = 0; axis < 3; ++axis) {
        const int period = smoothing->period[axis];
        if (period != 0 && (uint)centre.at[axis] >= (uint)period)
            centre.at[axis] = (centre.at[axis] % period + period) % period;
    }
    return centre;
}

KERNEL cluster_keys(ITEMS, Smoothing smoothing, Columns columns, FineWorld fine, READS(Outlet) outlets,
                    READS(FluidPosition) positions, WRITES(uint) keys) {
    FOR_EACH_ITEM(i) {
        const FluidPosition centre = wrapped_round(&smoothing, positions[i]);
        const uint column =
            (uint)(column_at(&columns, 1, centre.at[1]) * columns.cells[0] + column_at(&columns, 0, centre.at[0]));
        const uint left_by = exit_of(&fine.lattice, fine.number, outlets, fine.count, fine_point(&fine, centre));
        keys[i] = centre.volume == 0.0F ? end_of_keys(&columns)
                  : left_by != 0        ? end_of_keys(&columns) + left_by
                                        : column << columns.layer_bits | (uint)column_at(&columns, 2, centre.at[2]);
    }
}

FUNCTION uint first_from(GLOBAL const uint* sorted, uint count, uint key) {
    uint first = 0;
    for (uint left = count; left > 0;) {
        const uint part = (left + 1) / 2;
        first += sorted[first + part - 1] < key ? part : 0U;
        left /= 2;
    }
    return first;
}

// An item is a column, and the one past their end. `totals` gets where the padding and those that left start.
KERNEL measure_columns(ITEMS, Columns columns, READS(uint) keys, uint count, WRITES(uint) starts, WRITES(uint) clusters,
                       WRITES(uint) totals) {
    FOR_EACH_ITEM(column) {
        const uint key = column << columns.layer_bits;
        const bool last = key == end_of_keys(&columns);
        const uint start = first_from(keys, count, key);
        const uint end = first_from(keys, count, key + (last ? 1U : 1U << columns.layer_bits));
        starts[column] = start;
        clusters[column] = last ? 0 : (end - start + CLUSTER - 1) / CLUSTER;
        if (!last) continue;
        totals[0] = start;
        totals[1] = end;
    }
}

// Gives each new place the old one that it takes its particle from, or NONE.
KERNEL assign_places(ITEMS, Columns columns, READS(uint) keys, READS(uint) order, READS(uint) starts,
                     READS(uint) first_clusters, WRITES(uint) sources) {
    FOR_EACH_ITEM(k) {
        const uint column = keys[k] >> columns.layer_bits;
        uint place = first_clusters[column] * CLUSTER + k - starts[column];
        sources[place] = order[k];
        while (k + 1 == starts[column + 1] && ++place % CLUSTER != 0) sources[place] = NONE;
    }
}

KERNEL gather_quads(ITEMS, READS(uint) sources, READS(Quad) from, WRITES(Quad) to) {
    FOR_EACH_ITEM(i) {
        const Quad nothing = {{0.0F, 0.0F, 0.0F, 0.0F}};
        to[i] = sources[i] == NONE ? nothing : from[sources[i]];
    }
}

KERNEL gather_words(ITEMS, READS(uint) sources, READS(uint) from, WRITES(uint) to) {
    FOR_EACH_ITEM(i) {
        to[i] = sources[i] == NONE ? NONE : from[sources[i]];
    }
}

typedef struct {
    int low[3];
    int high[3];
    int first_layer;
    int last_layer;
} ClusterBox;

// It wraps the particles into a periodic world. Padding takes the place of its cluster's first particle, where it makes
// no list longer.
KERNEL bound_clusters(ITEMS, Smoothing smoothing, Columns columns, WRITES(FluidPosition) positions,
                      WRITES(ClusterBox) boxes) {
    FOR_EACH_ITEM(cluster) {
        GLOBAL FluidPosition* own = positions + (size_t)cluster * CLUSTER;
        for (uint k = 0; k < CLUSTER; ++k) own[k] = wrapped_round(&smoothing, own[k]);
        ClusterBox box;
        for (int axis = 0; axis < 3; ++axis) {
            box.low[axis] = box.high[axis] = own->at[axis];
            for (uint k = 1; k < CLUSTER; ++k) {
                if (own[k].volume == 0.0F) own[k].at[axis] = own->at[axis];
                box.low[axis] = min(box.low[axis], own[k].at[axis]);
                box.high[axis] = max(box.high[axis], own[k].at[axis]);
            }
        }
        box.first_layer = column_at(&columns, 2, box.low[2]);
        box.last_layer = column_at(&columns, 2, box.high[2]);
        boxes[cluster] = box;
    }
}

typedef struct {
    FluidPosition centre;
    uint id;
    uint left_by;
    uint unused[2];
} Drained;

KERNEL list_drained(ITEMS, uint first, uint end_key, READS(uint) keys, READS(uint) order,
                    READS(FluidPosition) positions, READS(uint) ids, WRITES(Drained) drained) {
    FOR_EACH_ITEM(k) {
        const uint i = order[first + k];
        const Drained one = {positions[i], ids[i], keys[first + k] - end_key, {0, 0}};
        drained[k] = one;
    }
}

KERNELS_END
