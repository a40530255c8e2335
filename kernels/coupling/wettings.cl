// Lists the clusters of a fluid that are near each boulder. It is done anew in each step and needs no wait: where a
// cluster's entries lie is left to chance, but their order is not.
#pragma once

#include "kernels/core/group.h"
#include "kernels/coupling/sample_rows.cl"
#include "kernels/solvers/sph/clusters.cl"
#include "kernels/solvers/sph/faces.h"

KERNELS_BEGIN

// What a body has beside its sample.
typedef struct {
    int low[3];  // of its bounds in this step, in the fluid's quanta
    int high[3];
    float turn[9];  // from its principal axes, row by row
    float moments[3];
    float reach;
    float carried_radius;  // of the sphere that carries as much fluid along
    uint is_shaped;        // without it, it is a sphere, and only the next is set
    uint is_exact;
    uint across;  // of a plane body, a bit for that axis
} BoulderShape;

typedef struct {
    Smoothing smoothing;
    Columns columns;
    SampleScale scale;
    float early;  // the time from the fluid's positions to those of the samples
    float reach;  // in quanta, from a surface to the box of a cluster
    uint has_shapes;
    uint room;  // for wettings
} BoulderSearch;

// A cluster near a periodic image of a boulder.
typedef struct {
    int at[3];  // of that image, if it is a sphere
    uint boulder;
    uint image;
} Wetting;

// Those of a cluster form a chain, until they are laid out.
typedef struct {
    Wetting wetting;
    uint cluster;
    uint next;  // 1 more than its place, or 0
} WettingLink;

// A box and the reach beyond it, with its periodic images that meet the world.
typedef struct {
    long low[3];
    long high[3];
    float reach;
    int first_image[3];
    int images[3];
} BoulderBounds;

FUNCTION bool has_shape(const BoulderSearch* search, GLOBAL const BoulderShape* shapes, uint boulder) {
    return search->has_shapes && shapes[boulder].is_shaped;
}

FUNCTION long periods_within(long way, int period) { return way / period - (way % period < 0 ? 1 : 0); }

FUNCTION BoulderBounds bounds_of_boulder(const BoulderSearch* search, GLOBAL const ParticleSample* samples,
                                         GLOBAL const BoulderShape* shapes, uint boulder) {
    GLOBAL const ParticleSample* sample = samples + boulder;
    const bool is_shaped = has_shape(search, shapes, boulder);
    const float per_quantum = 1.0F / search->smoothing.quantum;
    BoulderBounds bounds;
    bounds.reach = search->reach + (is_shaped ? 0.0F : sample->radius * per_quantum);
    for (int axis = 0; axis < 3; ++axis) {
        const long centre =
            in_quanta_of(&search->scale, sample, axis) - (long)(sample->velocity[axis] * search->early * per_quantum);
        bounds.low[axis] = is_shaped ? shapes[boulder].low[axis] : centre;
        bounds.high[axis] = is_shaped ? shapes[boulder].high[axis] : centre;
        const int period =
            is_shaped && (shapes[boulder].across >> axis & 1U) != 0U ? 0 : search->smoothing.period[axis];
        const long first = period == 0 ? 0 : -periods_within(bounds.high[axis] + (long)bounds.reach, period);
        const long last = period == 0 ? 0 : periods_within(period - bounds.low[axis] + (long)bounds.reach, period);
        bounds.first_image[axis] = (int)first;
        // A speed that has run away is reported by its own solver.
        const bool is_there = sample->id != NONE && fabs(sample->velocity[axis]) < 1.0e9F;
        bounds.images[axis] = is_there ? (int)(last - first + 1) : 0;
    }
    return bounds;
}

FUNCTION uint images_of_boulder(const BoulderBounds* bounds) {
    return (uint)(bounds->images[0] * bounds->images[1] * bounds->images[2]);
}

// One image, with the columns that it may reach.
typedef struct {
    long low[3];
    long high[3];
    int first[2];
    int across[2];
} BoulderImage;

FUNCTION int column_near(const Columns* columns, int axis, long at) {
    return column_at(columns, axis, (int)min(max(at, (long)0), (long)1 << 30U));
}

FUNCTION BoulderImage image_of_boulder(const BoulderSearch* search, const BoulderBounds* bounds, uint number) {
    BoulderImage image;
    for (int axis = 0; axis < 3; ++axis) {
        const long shift =
            (long)(bounds->first_image[axis] + (int)number % bounds->images[axis]) * search->smoothing.period[axis];
        number /= (uint)bounds->images[axis];
        image.low[axis] = bounds->low[axis] + shift;
        image.high[axis] = bounds->high[axis] + shift;
    }
    for (int axis = 0; axis < 2; ++axis) {
        image.first[axis] = column_near(&search->columns, axis, image.low[axis] - (long)bounds->reach);
        image.across[axis] =
            column_near(&search->columns, axis, image.high[axis] + (long)bounds->reach) - image.first[axis] + 1;
    }
    return image;
}

// The members of a group share the columns. It needs `search` and `first_clusters`.
#define FOR_EACH_CLUSTER_UNDER(cluster, image)                                                                     \
    FOR_EACH_IN_RUN(k_, 0, (uint)((image).across[0] * (image).across[1]), 1)                                       \
    for (uint column_ = ((image).first[1] + k_ / (image).across[0]) * search.columns.cells[0] + (image).first[0] + \
                        k_ % (image).across[0],                                                                    \
              cluster = first_clusters[column_];                                                                   \
         cluster < first_clusters[column_ + 1]; ++cluster)

FUNCTION bool is_near_image(const BoulderImage* image, float reach, GLOBAL const ClusterBox* box) {
    float sum = 0.0F;
    for (int axis = 0; axis < 3; ++axis) {
        const float gap =
            (float)max(max(box->low[axis] - image->high[axis], image->low[axis] - box->high[axis]), (long)0);
        sum += gap * gap;
    }
    return sum <= reach * reach;
}

// An item is a boulder. The ranges and `taken` start at 0, and each range gets its chain. `taken[0]` counts the links,
// also those that have no room, which halt the batch.
RUN_KERNEL link_wettings(ITEMS, BoulderSearch search, READS(ParticleSample) samples, READS(BoulderShape) shapes,
                         READS(uint) first_clusters, READS(ClusterBox) boxes, WRITES(FaceRange) ranges,
                         WRITES(WettingLink) links, WRITES(uint) taken) {
    FOR_EACH_RUN(boulder) {
        const BoulderBounds bounds = bounds_of_boulder(&search, samples, shapes, boulder);
        for (uint number = 0; number < images_of_boulder(&bounds); ++number) {
            const BoulderImage image = image_of_boulder(&search, &bounds, number);
            FOR_EACH_CLUSTER_UNDER(cluster, image) {
                if (!is_near_image(&image, bounds.reach, boxes + cluster)) continue;
                const uint place = atomic_inc(taken);
                if (place >= search.room) {
                    HALT_BATCH();
                    continue;
                }
                const WettingLink link = {{{(int)image.low[0], (int)image.low[1], (int)image.low[2]}, boulder, number},
                                          cluster,
                                          atomic_xchg(&ranges[cluster].first, place + 1)};
                links[place] = link;
                atomic_inc(&ranges[cluster].count);
            }
        }
    }
}

FUNCTION bool comes_before(Wetting a, Wetting b) {
    return a.boulder != b.boulder ? a.boulder < b.boulder : a.image < b.image;
}

// The last link of each chain lays all of it out. `clusters` gets that of each wetting.
KERNEL lay_out_wettings(ITEMS, READS(WettingLink) links, WRITES(uint) taken, WRITES(FaceRange) ranges,
                        WRITES(Wetting) wettings, WRITES(uint) clusters) {
    FOR_EACH_ITEM(item) {
        if (item >= taken[0] || links[item].next != 0) continue;
        GLOBAL FaceRange* range = ranges + links[item].cluster;
        const uint first = atomic_add(taken + 1, range->count);
        uint end = first;
        for (uint next = range->first; next != 0; next = links[next - 1].next) {
            const Wetting wetting = links[next - 1].wetting;
            uint place = end;
            for (; place > first && comes_before(wetting, wettings[place - 1]); --place)
                wettings[place] = wettings[place - 1];
            wettings[place] = wetting;
            clusters[end++] = links[item].cluster;
        }
        range->first = first;
    }
}

KERNELS_END
