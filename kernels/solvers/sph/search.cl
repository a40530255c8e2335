// Builds the lists of neighbours.h, for the clusters of one cloud among the particles of the same or another.
#pragma once

#include "kernels/solvers/sph/clusters.cl"
#include "kernels/solvers/sph/faces.h"
#include "kernels/solvers/sph/neighbours.h"

KERNELS_BEGIN

typedef struct {
    Smoothing smoothing;
    Columns columns;  // of the partners
    float reach;      // in quanta
    uint first_spare;
    uint chunks;      // that there is room for. The count of spare ones goes on past it, and the pass then repeats
    uint thin_walls;  // whether to drop the pairs that a wall parts
} RunSearch;

typedef struct {
    GLOBAL Run* runs;
    GLOBAL uint* taken;
    uint chunk;
    uint filled;
    uint view;
    Run open;
} RunWriter;

FUNCTION void put_run(const RunSearch* search, RunWriter* out, uint first, uint bits) {
    if (out->filled == RUNS_IN_CHUNK - 1 && first != NONE) {
        const Run jump = {search->first_spare + atomic_inc(out->taken), 0};
        if (out->chunk < search->chunks) out->runs[(size_t)out->chunk * RUNS_IN_CHUNK + out->filled] = jump;
        out->chunk = jump.first;
        out->filled = 0;
    }
    const Run run = {first, bits};
    if (out->chunk < search->chunks) out->runs[(size_t)out->chunk * RUNS_IN_CHUNK + out->filled] = run;
    ++out->filled;
}

// For places that rise within one view.
FUNCTION void list_places(const RunSearch* search, RunWriter* out, uint view, uint first, uint bits) {
    if (bits == 0) return;
    const uint offset = first - out->open.first;
    if (view == out->view && offset < 32U && offset <= clz(bits)) {
        out->open.bits |= bits << offset;
        return;
    }
    if (out->open.bits != 0) put_run(search, out, out->open.first, out->open.bits);
    if (view != out->view) put_run(search, out, view, 0);
    out->view = view;
    out->open.first = first + lowest_bit(bits);
    out->open.bits = bits >> lowest_bit(bits);
}

// A bit for each particle of a cluster that is within reach of any of eight points.
FUNCTION uint bits_near(float squared_reach, const uint* points, GLOBAL const FluidPosition* cluster) {
    uint bits = 0;
    for (uint first = 0; first < CLUSTER; first += LANES) {
        const FluidPositions others = load_fluid_positions(cluster + first);
        real least = splat(3.0e38F);
        for (uint k = 0; k < CLUSTER; ++k) {
            const Vec way =
                vec(to_real(as_ints(others.x - points[k])), to_real(as_ints(others.y - points[CLUSTER + k])),
                    to_real(as_ints(others.z - points[2 * CLUSTER + k])));
            least = lesser(dot_product(way, way), least);
        }
        bits |= lane_bits((least < squared_reach) & (others.volume > 0.0F)) << first;
    }
    return bits;
}

// Three bits for the axes that a face looks along, and above them three for those that it looks against.
FUNCTION uint looks_of(GLOBAL const Faces* faces, uint lane) {
    uint looks = 0;
    for (uint axis = 0; axis < 3; ++axis) {
        // In one expression, GCC's undefined-behaviour sanitizer miscompiles this.
        const float part = faces->normal[axis][lane];
        looks |= (part > 0.3F ? 1U : part < -0.3F ? 8U : 0U) << axis;
    }
    return looks;
}

FUNCTION bool look_apart(uint a, uint b) { return ((a >> 3U | a << 3U) & b) != 0; }

// Whether each of two particles is behind a face of the other. `way` is from the second to the first, in spacings.
FUNCTION bool are_parted(GLOBAL const Faces* faces, FaceRange a, uint a_lane, FaceRange b, uint b_lane,
                         const float* way) {
    for (GLOBAL const Faces* own = faces + a.first; own != faces + a.first + a.count; ++own) {
        for (GLOBAL const Faces* other = faces + b.first; other != faces + b.first + b.count; ++other) {
            float own_side = 0.0F;
            float other_side = 0.0F;
            for (int axis = 0; axis < 3; ++axis) {
                own_side += own->normal[axis][a_lane] * way[axis];
                other_side += other->normal[axis][b_lane] * way[axis];
            }
            if (own_side > own->distance[a_lane] && -other_side > other->distance[b_lane] &&
                look_apart(looks_of(own, a_lane), looks_of(other, b_lane)))
                return true;
        }
    }
    return false;
}

typedef struct {
    GLOBAL const FluidPosition* positions;
    GLOBAL const ClusterBox* boxes;
    GLOBAL const uint* first_clusters;
    GLOBAL const FaceRange* ranges;
    GLOBAL const uint* looks;  // of all a cluster's faces
    GLOBAL const Faces* faces;
} Partners;

// A cluster as one view has it.
typedef struct {
    uint cluster;
    uint view;
    uint points[3 * CLUSTER];
    int low[3];
    int high[3];
} ClusterQuery;

FUNCTION void list_past_walls(const RunSearch* search, const Partners* all, const ClusterQuery* own, uint other,
                              uint bits, RunWriter* out) {
    const float scale = search->smoothing.quantum / search->smoothing.spacing;
    for (; bits != 0; bits &= bits - 1) {
        const uint j = other * CLUSTER + lowest_bit(bits);
        uint hidden = 0;
        for (uint lane = 0; lane < CLUSTER; ++lane) {
            float way[3];
            for (uint axis = 0; axis < 3; ++axis)
                way[axis] = (float)(int)(own->points[axis * CLUSTER + lane] - (uint)all->positions[j].at[axis]) * scale;
            if (are_parted(all->faces, all->ranges[own->cluster], lane, all->ranges[other], j % CLUSTER, way))
                hidden |= 1U << lane;
        }
        if (hidden != (1U << CLUSTER) - 1) list_places(search, out, own->view | hidden << HIDDEN_SHIFT, j, 1U);
    }
}

FUNCTION float gap_along(const ClusterQuery* own, GLOBAL const ClusterBox* box, int axis) {
    return (float)max(max(box->low[axis] - own->high[axis], own->low[axis] - box->high[axis]), 0);
}

FUNCTION void search_view(const RunSearch* search, const Partners* all, const ClusterQuery* own, RunWriter* out) {
    const Columns* columns = &search->columns;
    const float squared_reach = search->reach * search->reach;
    const uint looks = search->thin_walls ? all->looks[own->cluster] : 0U;
    int from[3];
    int to[3];
    for (int axis = 0; axis < 3; ++axis) {
        from[axis] = column_at(columns, axis, own->low[axis] - (int)search->reach - 1);
        to[axis] = column_at(columns, axis, own->high[axis] + (int)search->reach + 1);
    }
    for (int y = from[1]; y <= to[1]; ++y) {
        for (int column = y * columns->cells[0] + from[0]; column <= y * columns->cells[0] + to[0]; ++column) {
            const uint end = all->first_clusters[column + 1];
            uint other = all->first_clusters[column];
            for (uint left = end - other; left > 0; left /= 2)
                other += all->boxes[other + (left - 1) / 2].last_layer < from[2] ? (left + 1) / 2 : 0U;
            for (; other < end && all->boxes[other].first_layer <= to[2]; ++other) {
                float squared = 0.0F;
                for (int axis = 0; axis < 3; ++axis)
                    squared += gap_along(own, all->boxes + other, axis) * gap_along(own, all->boxes + other, axis);
                if (squared >= squared_reach) continue;
                const uint bits = bits_near(squared_reach, own->points, all->positions + (size_t)other * CLUSTER);
                if (looks != 0 && look_apart(looks, all->looks[other])) {
                    list_past_walls(search, all, own, other, bits, out);
                } else {
                    list_places(search, out, own->view, other * CLUSTER, bits);
                }
            }
        }
    }
}

KERNEL search_runs(ITEMS, RunSearch search, READS(FluidPosition) own_positions, READS(ClusterBox) own_boxes,
                   READS(FluidPosition) positions, READS(ClusterBox) boxes, READS(uint) first_clusters,
                   READS(FaceRange) ranges, READS(uint) looks, READS(Faces) faces, WRITES(Run) runs,
                   WRITES(uint) taken) {
    const Partners all = {positions, boxes, first_clusters, ranges, looks, faces};
    FOR_EACH_ITEM(cluster) {
        const ClusterBox box = own_boxes[cluster];
        // The images of the cluster that come within reach of the world.
        int first[3];
        int count[3];
        for (int axis = 0; axis < 3; ++axis) {
            const int period = search.smoothing.period[axis];
            first[axis] = period == 0 ? 0 : -((box.high[axis] + (int)search.reach) / period);
            count[axis] = period == 0 ? 1 : (period - box.low[axis] + (int)search.reach) / period - first[axis] + 1;
        }
        RunWriter out = {runs, taken, cluster, 0, PLAIN_VIEW, {0, 0}};
        for (int image = 0; image < count[0] * count[1] * count[2]; ++image) {
            ClusterQuery own;
            own.cluster = cluster;
            own.view = VIEW_BIT;
            int rest = image;
            for (uint axis = 0; axis < 3; ++axis) {
                own.view |= (uint)(first[axis] + (rest == 0 ? 0 : rest % count[axis]) + 16) << (5U * axis);
                rest = rest == 0 ? 0 : rest / count[axis];
                const uint shift = shift_of(&search.smoothing, own.view, axis);
                own.low[axis] = box.low[axis] + (int)shift;
                own.high[axis] = box.high[axis] + (int)shift;
                for (uint k = 0; k < CLUSTER; ++k)
                    own.points[axis * CLUSTER + k] = (uint)own_positions[cluster * CLUSTER + k].at[axis] + shift;
            }
            search_view(&search, &all, &own, &out);
        }
        if (out.open.bits != 0) put_run(&search, &out, out.open.first, out.open.bits);
        put_run(&search, &out, NONE, 0);
        if (out.chunk >= search.chunks) HALT_BATCH();
    }
}

KERNELS_END
