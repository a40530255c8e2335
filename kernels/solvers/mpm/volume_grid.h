// The matter of continua as a smooth field, for particles of another kind to read and to push on.
//
// Points spread their volumes over a sparse grid with quadratic B-splines, and probes read them with the same. Together
// that is nearly a Gaussian kernel, at 27 nodes for each, however many points are in its reach. Pushes go back by the
// same weights, so momentum is kept, and a pressure does the work that its probe has read.
//
// A node is four integers in each layer, so its sums are the same in any order. Nodes lie in bricks of four a side,
// which a hash table finds. Brick 0 stands for all that are missing, and has no matter.
#pragma once

#include "kernels/core/spline.h"
#include "kernels/core/transpose.h"
#include "kernels/core/xyz.h"

KERNELS_BEGIN

// In quanta from the world's lower corner. One whose tag is 0 or has an ignored bit is none.
typedef struct {
    int at[3];
    uint tag;
} VolumeProbe;

// The points get `along_value` times their share at a probe, and `along_gradient` times its gradient.
typedef struct FOUR_WORDS {
    float along_value[3];
    float along_gradient;
} VolumePush;

// What a kind of matter has for each unit of its share.
typedef struct FOUR_WORDS {
    float at[4];
} VolumeKind;

typedef struct {
    int at[3];
    uint around[8];  // itself and those beyond it, with a bit for each axis
} VolumeBrick;

#define PLACE_BITS 40U

typedef struct {
    long per_quantum[3];  // cells, with PLACE_BITS after the point
    float per_cell[3];    // 0 along an axis that is across, where nothing changes
    int period[3];        // in nodes; 0 along an open axis
    uint bits[3];         // of a node's place in its brick
    int low[3];           // no brick is beyond these nodes
    int high[3];
    uint last_slot;
    uint first_node;  // among the fours of the words
    uint nodes;       // of a layer
    uint kinds;
    uint ignored;  // bits of a probe's tag
    float width;   // the kernel's standard deviation
    float crowd;   // the most probes in a cell
} VolumeLayout;

// The words of the grid: the bits of two greatest sizes, which scale the integers, a mark for each brick that has
// probes, and then the layers. All start each reading at 0.
#define MOST_SPEED_WORD 0U
#define MOST_PUSH_WORD 1U
#define FIRST_MARK_WORD 2U
#define MATTER_LAYER 0U  // the share, and that times the velocity
#define PUSH_LAYER 1U
#define KINDS_LAYER 2U  // with several kinds: the shares of each four

#define GRID_PARAMETERS VolumeLayout grid, READS(uint) slots, READS(VolumeBrick) bricks

#ifdef __OPENCL_VERSION__
typedef float4 amounts;
typedef int4 counts;
#define AMOUNTS(a, b, c, d) (float4)(a, b, c, d)
#define to_amounts convert_float4
FUNCTION counts to_counts(amounts x) { return convert_int4(x + copysign((float4)(0.5F), x)); }
#else
typedef quad amounts;
typedef int counts __attribute__((vector_size(16), aligned(4), may_alias));
#define AMOUNTS(a, b, c, d) (amounts{a, b, c, d})
#define to_amounts(x) __builtin_convertvector(x, amounts)
#ifdef __AVX__
FUNCTION counts to_counts(amounts x) { return (counts)_mm_cvtps_epi32(x); }
#else
FUNCTION counts to_counts(amounts x) { return __builtin_convertvector(x < 0.0F ? x - 0.5F : x + 0.5F, counts); }
#endif
#endif

typedef union {
    amounts all;
    float at[4];
} FourAmounts;

FUNCTION amounts no_amounts() { return AMOUNTS(0.0F, 0.0F, 0.0F, 0.0F); }

// Crushed matter fills a node several times over.
#define COUNTS_IN_SHARE 67108864.0F
#define LEAST_SHARE 1e-4F

FUNCTION float most_in(GLOBAL const uint* word) { return max(float_with_bits(*word), 1e-20F); }
FUNCTION float counts_in_speed(GLOBAL const uint* words) { return COUNTS_IN_SHARE / most_in(words + MOST_SPEED_WORD); }
FUNCTION float counts_in_push(const VolumeLayout* grid, GLOBAL const uint* words) {
    return 1.0e9F / (grid->crowd * most_in(words + MOST_PUSH_WORD));
}

// The first of its three nodes along each axis, which is not wrapped round periodic faces.
typedef struct {
    int node[3];
    float fraction[3];
} VolumeSpot;

FUNCTION bool is_probe(const VolumeLayout* grid, GLOBAL const VolumeProbe* probe) {
    return probe->tag != 0U && (probe->tag & grid->ignored) == 0U;
}

FUNCTION VolumeSpot spot_of_probe(const VolumeLayout* grid, GLOBAL const VolumeProbe* probe) {
    VolumeSpot spot;
    UNROLLED for (int axis = 0; axis < 3; ++axis) {
        const long place = probe->at[axis] * grid->per_quantum[axis];
        spot.node[axis] = (int)(place >> PLACE_BITS);
        spot.fraction[axis] = (float)(int)((place >> (PLACE_BITS - 24U)) & 0xffffff) * (1.0F / 16777216.0F);
    }
    return spot;
}

FUNCTION int wrapped_node(const VolumeLayout* grid, int axis, int node) {
    const int period = grid->period[axis];
    return period == 0 || (uint)node < (uint)period ? node : (node % period + period) % period;
}

FUNCTION uint first_slot(const VolumeLayout* grid, int x, int y, int z) {
    return ((uint)x * 0x9e3779b1U + (uint)y * 0x85ebca77U + (uint)z * 0xc2b2ae3dU) >> 7U & grid->last_slot;
}

// The slot that has that brick, or the empty one that it would take.
FUNCTION uint slot_of_brick(const VolumeLayout* grid, GLOBAL const uint* slots, GLOBAL const VolumeBrick* bricks, int x,
                            int y, int z) {
    uint slot = first_slot(grid, x, y, z);
    for (; slots[slot] != 0U; slot = (slot + 1U) & grid->last_slot) {
        GLOBAL const int* at = bricks[slots[slot]].at;
        if (at[0] == x && at[1] == y && at[2] == z) break;
    }
    return slot;
}

FUNCTION uint brick_of_node(const VolumeLayout* grid, GLOBAL const uint* slots, GLOBAL const VolumeBrick* bricks,
                            const int* node) {
    int at[3];
    UNROLLED for (int axis = 0; axis < 3; ++axis) {
        const int own = wrapped_node(grid, axis, node[axis]);
        if (own < grid->low[axis] || own > grid->high[axis]) return 0U;
        at[axis] = own >> grid->bits[axis];
    }
    return slots[slot_of_brick(grid, slots, bricks, at[0], at[1], at[2])];
}

FUNCTION uint nodes_in_brick(const VolumeLayout* grid) { return 1U << (grid->bits[0] + grid->bits[1] + grid->bits[2]); }

// The part of a wrapped node's place in its brick that this axis gives.
FUNCTION uint place_in_brick(const VolumeLayout* grid, int axis, int node) {
    const uint shift = (axis > 0 ? grid->bits[0] : 0U) + (axis > 1 ? grid->bits[1] : 0U);
    return ((uint)node & ((1U << grid->bits[axis]) - 1U)) << shift;
}

FUNCTION uint first_of_layer(const VolumeLayout* grid, uint layer) { return grid->first_node + layer * grid->nodes; }

// By axis. The slopes are per metre.
typedef struct {
    float value[3][3];
    float slope[3][3];
} VolumeWeights;

FUNCTION VolumeWeights weights_at(const VolumeLayout* grid, const VolumeSpot* spot) {
    VolumeWeights w;
    UNROLLED for (int axis = 0; axis < 3; ++axis) {
        const float f = spot->fraction[axis];
        SET_SPLINE(w.value[axis], f);
        w.slope[axis][0] = (f - 1.0F) * grid->per_cell[axis];
        w.slope[axis][1] = (1.0F - 2.0F * f) * grid->per_cell[axis];
        w.slope[axis][2] = f * grid->per_cell[axis];
        if (grid->bits[axis] != 0U) continue;
        w.value[axis][0] = 1.0F;
        w.value[axis][1] = w.value[axis][2] = 0.0F;
    }
    return w;
}

// Where a spot's nodes are in a layer.
typedef struct {
    GLOBAL const uint* around;
    uint side[3][3];
    uint place[3][3];
    uint nodes_in_brick;
} VolumeStencil;

FUNCTION VolumeStencil stencil_at(const VolumeLayout* grid, GLOBAL const VolumeBrick* brick, const VolumeSpot* spot) {
    VolumeStencil s;
    s.around = brick->around;
    s.nodes_in_brick = nodes_in_brick(grid);
    UNROLLED for (int axis = 0; axis < 3; ++axis) {
        const int first = wrapped_node(grid, axis, spot->node[axis]);
        UNROLLED for (int n = 0; n < 3; ++n) {
            const int period = grid->period[axis];
            const int node = first + n - (period != 0 && first + n >= period ? period : 0);
            s.side[axis][n] = grid->bits[axis] != 0U && node >> 2 != first >> 2 ? 1U << axis : 0U;
            s.place[axis][n] = place_in_brick(grid, axis, node);
        }
    }
    return s;
}

FUNCTION uint node_in(const VolumeStencil* s, int i, int j, int k) {
    return s->around[s->side[0][i] | s->side[1][j] | s->side[2][k]] * s->nodes_in_brick +
           (s->place[0][i] | s->place[1][j] | s->place[2][k]);
}

// The rows of a stencil along x. It needs `grid`.
#define FOR_EACH_ROW(j, k)               \
    UNROLLED for (int k = 0; k < 3; ++k) \
        UNROLLED for (int j = 0; j < 3; ++j) if ((k == 0 || grid->bits[2] != 0U) && (j == 0 || grid->bits[1] != 0U))

FUNCTION amounts amounts_at(GLOBAL const counts* layer, const VolumeStencil* s, int i, int j, int k) {
    return to_amounts(layer[node_in(s, i, j, k)]);
}

FUNCTION amounts along_three(const float* by, const amounts* of) {
    return of[0] * by[0] + of[1] * by[1] + of[2] * by[2];
}

// In counts.
FUNCTION FourAmounts value_in(const VolumeLayout* grid, GLOBAL const uint* words, uint layer, const VolumeStencil* s,
                              const VolumeWeights* w) {
    GLOBAL const counts* all = (GLOBAL const counts*)words + first_of_layer(grid, layer);
    FourAmounts sum = {no_amounts()};
    FOR_EACH_ROW(j, k) {
        const amounts row[3] = {amounts_at(all, s, 0, j, k), amounts_at(all, s, 1, j, k), amounts_at(all, s, 2, j, k)};
        sum.all += along_three(w->value[0], row) * (w->value[1][j] * w->value[2][k]);
    }
    return sum;
}

typedef struct {
    float share;  // of the kernel that the matter fills; 0 if a probe has found none, and then the rest is not set
    float gradient[3];
    float curvature;  // its Laplacian
    float velocity[3];
    float squeezing;  // how fast the matter's own strain adds to the share, 1/s
    uint kind;        // that has most of it
    float mean[4];    // of the kinds, by their shares
} VolumeReading;

FUNCTION void read_kinds(VolumeReading* reading, const VolumeLayout* grid, GLOBAL const VolumeKind* kinds,
                         GLOBAL const uint* words, const VolumeStencil* s, const VolumeWeights* w) {
    reading->kind = 0U;
    for (int word = 0; word < 4; ++word) reading->mean[word] = grid->kinds > 1U ? 0.0F : kinds->at[word];
    float most = 0.0F;
    for (uint first = 0; grid->kinds > 1U && first < grid->kinds; first += 4U) {
        const FourAmounts shares = value_in(grid, words, KINDS_LAYER + first / 4U, s, w);
        UNROLLED for (uint n = 0; n < 4U; ++n) {
            const float part = shares.at[n] / (COUNTS_IN_SHARE * reading->share);
            if (!(part > 0.0F)) continue;
            for (int word = 0; word < 4; ++word) reading->mean[word] += part * kinds[first + n].at[word];
            reading->kind = part > most ? first + n : reading->kind;
            most = max(most, part);
        }
    }
}

FUNCTION VolumeReading reading_of(const VolumeLayout* grid, GLOBAL const uint* slots, GLOBAL const VolumeBrick* bricks,
                                  GLOBAL const VolumeKind* kinds, GLOBAL const uint* words,
                                  GLOBAL const VolumeProbe* probe, float least_share) {
    VolumeReading reading = {0.0F, {0.0F}, 0.0F, {0.0F}, 0.0F, 0U, {0.0F}};
    const VolumeSpot spot = spot_of_probe(grid, probe);
    const uint brick = is_probe(grid, probe) ? brick_of_node(grid, slots, bricks, spot.node) : 0U;
    if (brick == 0U) return reading;
    const VolumeStencil s = stencil_at(grid, bricks + brick, &spot);
    const VolumeWeights w = weights_at(grid, &spot);
    const FourAmounts value = value_in(grid, words, MATTER_LAYER, &s, &w);
    if (!(value.at[0] > least_share * COUNTS_IN_SHARE)) return reading;
    GLOBAL const counts* all = (GLOBAL const counts*)words + first_of_layer(grid, MATTER_LAYER);
    const float bend[3] = {1.0F, -2.0F, 1.0F};
    const float* per = grid->per_cell;
    FourAmounts x = {no_amounts()};
    FourAmounts y = x;
    FourAmounts z = x;
    FourAmounts curvature = x;
    FOR_EACH_ROW(j, k) {
        const amounts row[3] = {amounts_at(all, &s, 0, j, k), amounts_at(all, &s, 1, j, k),
                                amounts_at(all, &s, 2, j, k)};
        const amounts line = along_three(w.value[0], row);
        const float across = w.value[1][j] * w.value[2][k];
        x.all += along_three(w.slope[0], row) * across;
        y.all += line * (w.slope[1][j] * w.value[2][k]);
        z.all += line * (w.value[1][j] * w.slope[2][k]);
        curvature.all += along_three(bend, row) * (across * per[0] * per[0]) +
                         line * (bend[j] * per[1] * per[1] * w.value[2][k] + bend[k] * per[2] * per[2] * w.value[1][j]);
    }
    const float per_count = 1.0F / COUNTS_IN_SHARE;
    const float speed = 1.0F / counts_in_speed(words);
    reading.share = value.at[0] * per_count;
    reading.curvature = curvature.at[0] * per_count;
    reading.gradient[0] = x.at[0] * per_count;
    reading.gradient[1] = y.at[0] * per_count;
    reading.gradient[2] = z.at[0] * per_count;
    reading.squeezing = -(x.at[1] + y.at[2] + z.at[3]) * speed;
    for (int axis = 0; axis < 3; ++axis) {
        reading.velocity[axis] = value.at[1 + axis] * (speed / reading.share);
        reading.squeezing += reading.velocity[axis] * reading.gradient[axis];
    }
    read_kinds(&reading, grid, kinds, words, &s, &w);
    return reading;
}

FUNCTION float within_ends(float x, float low, float high) { return min(max(x, low), high); }

#define LOGISTIC_SLOPE 1.65F

// Of a probe from a flat surface, behind which it finds that share of matter. The logistic curve stands for the
// kernel's integral.
FUNCTION float distance_for_share(float share, float width) {
    share = within_ends(share, LEAST_SHARE, 1.0F - LEAST_SHARE);
    return width / LOGISTIC_SLOPE * log((1.0F - share) / share);
}

// How much of what a probe has read is on its side of a wall, from 1 down to 0 where the middle of that matter is
// behind it. The gradient gives the way to that middle, which is too short at the rim of the kernel.
FUNCTION float share_in_sight(const VolumeReading* reading, float width, XYZ normal, float distance) {
    const float* gradient = reading->gradient;
    const XYZ way = xyz(gradient[0], gradient[1], gradient[2]) * (width / reading->share);
    const float widths = sqrt(squared(way));
    const float at_rim = within_ends(2.0F * widths - 2.0F, 0.0F, 1.0F);
    const float further = max(distance_for_share(reading->share, 1.0F) / (widths + 1e-20F) - 1.0F, 0.0F);
    return within_ends(0.1F + 2.0F * (distance / width + dot3(way, normal) * (1.0F + at_rim * further)), 0.0F, 1.0F);
}

KERNELS_END
