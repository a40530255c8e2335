// Adds to the nodes of a volume grid. A GPU adds each gift atomically. A CPU, whose atomics are slow, collects those of
// neighbouring items in a window first. The sums are the same.
#pragma once

#include "kernels/solvers/mpm/volume_grid.h"

KERNELS_BEGIN

#define WINDOW_SIDE 12

typedef struct {
    const VolumeLayout* grid;
    GLOBAL const uint* slots;
    GLOBAL const VolumeBrick* bricks;
    GLOBAL uint* words;
    uint layer;
#if LANES == 1
    VolumeStencil stencil;
#else
    int origin[3];
    int low[3];  // of what has been added to, from the origin
    int high[3];
    int first;  // of the present stencil; negative until the nodes have been cleared
    counts nodes[WINDOW_SIDE * WINDOW_SIDE * WINDOW_SIDE];
#endif
} VolumeSums;

typedef union {
    counts all;
    uint at[4];
} FourCounts;

FUNCTION void add_to_grid(const VolumeSums* sums, uint node, counts gift) {
    const FourCounts each = {gift};
    if (node < nodes_in_brick(sums->grid)) return;
    GLOBAL uint* words = sums->words + 4 * (size_t)(first_of_layer(sums->grid, sums->layer) + node);
    UNROLLED for (int word = 0; word < 4; ++word) {
        if (each.at[word] != 0U) atomic_add(words + word, each.at[word]);
    }
}

FUNCTION void begin_sums(VolumeSums* sums, const VolumeLayout* grid, GLOBAL const uint* slots,
                         GLOBAL const VolumeBrick* bricks, GLOBAL uint* words, uint layer) {
    sums->grid = grid;
    sums->slots = slots;
    sums->bricks = bricks;
    sums->words = words;
    sums->layer = layer;
#if LANES > 1
    sums->first = -1;
#endif
}

#if LANES == 1

FUNCTION void end_sums(VolumeSums* sums) {}

FUNCTION void turn_to_spot(VolumeSums* sums, const VolumeSpot* spot) {
    const uint brick = brick_of_node(sums->grid, sums->slots, sums->bricks, spot->node);
    sums->stencil = stencil_at(sums->grid, sums->bricks + brick, spot);
}

FUNCTION void add_to_node(VolumeSums* sums, int i, int j, int k, amounts gift) {
    add_to_grid(sums, node_in(&sums->stencil, i, j, k), to_counts(gift));
}

#else

// It leaves the window clear.
FUNCTION void end_sums(VolumeSums* sums) {
    if (sums->first < 0) return;
    const VolumeLayout* grid = sums->grid;
    for (int z = sums->low[2]; z <= sums->high[2]; ++z) {
        for (int y = sums->low[1]; y <= sums->high[1]; ++y) {
            int node[3] = {0, wrapped_node(grid, 1, sums->origin[1] + y), wrapped_node(grid, 2, sums->origin[2] + z)};
            const uint row = place_in_brick(grid, 1, node[1]) | place_in_brick(grid, 2, node[2]);
            uint brick = NONE;
            for (int x = sums->low[0]; x <= sums->high[0]; ++x) {
                counts* own = sums->nodes + ((z * WINDOW_SIDE + y) * WINDOW_SIDE + x);
                const FourCounts gift = {*own};
                node[0] = wrapped_node(grid, 0, sums->origin[0] + x);
                const uint place = place_in_brick(grid, 0, node[0]);
                if (place == 0U) brick = NONE;
                if ((gift.at[0] | gift.at[1] | gift.at[2] | gift.at[3]) == 0U) continue;
                if (brick == NONE) brick = brick_of_node(grid, sums->slots, sums->bricks, node);
                add_to_grid(sums, brick * nodes_in_brick(grid) + (row | place), gift.all);
                *own = to_counts(no_amounts());
            }
        }
    }
}

FUNCTION void turn_to_spot(VolumeSums* sums, const VolumeSpot* spot) {
    bool fits = sums->first >= 0;
    for (int axis = 0; fits && axis < 3; ++axis)
        fits = (uint)(spot->node[axis] - sums->origin[axis]) <= (uint)(WINDOW_SIDE - 3);
    if (!fits) {
        end_sums(sums);
        for (int k = 0; sums->first < 0 && k < WINDOW_SIDE * WINDOW_SIDE * WINDOW_SIDE; ++k)
            sums->nodes[k] = to_counts(no_amounts());
        for (int axis = 0; axis < 3; ++axis) {
            // Items come in ascending order, more or less.
            sums->low[axis] = sums->high[axis] = 2;
            sums->origin[axis] = spot->node[axis] - 2;
        }
    }
    sums->first = 0;
    UNROLLED for (int axis = 2; axis >= 0; --axis) {
        const int node = spot->node[axis] - sums->origin[axis];
        sums->low[axis] = min(sums->low[axis], node);
        sums->high[axis] = max(sums->high[axis], node + (int)sums->grid->bits[axis]);
        sums->first = sums->first * WINDOW_SIDE + node;
    }
}

FUNCTION void add_to_node(VolumeSums* sums, int i, int j, int k, amounts gift) {
    sums->nodes[sums->first + (k * WINDOW_SIDE + j) * WINDOW_SIDE + i] += to_counts(gift);
}

#endif

// Both are in counts.
FUNCTION void spread_amounts(VolumeSums* sums, const VolumeSpot* spot, amounts whole) {
    const VolumeLayout* grid = sums->grid;
    const VolumeWeights w = weights_at(grid, spot);
    turn_to_spot(sums, spot);
    FOR_EACH_ROW(j, k) {
        const amounts row = whole * (w.value[1][j] * w.value[2][k]);
        UNROLLED for (int i = 0; i < 3; ++i) add_to_node(sums, i, j, k, row * w.value[0][i]);
    }
}

FUNCTION void spread_push(VolumeSums* sums, const VolumeSpot* spot, amounts along_value, float along_gradient) {
    const VolumeLayout* grid = sums->grid;
    const VolumeWeights w = weights_at(grid, spot);
    const amounts x = AMOUNTS(along_gradient, 0.0F, 0.0F, 0.0F);
    const amounts y = AMOUNTS(0.0F, along_gradient, 0.0F, 0.0F);
    const amounts z = AMOUNTS(0.0F, 0.0F, along_gradient, 0.0F);
    turn_to_spot(sums, spot);
    FOR_EACH_ROW(j, k) {
        const float across = w.value[1][j] * w.value[2][k];
        const amounts row =
            along_value * across + y * (w.slope[1][j] * w.value[2][k]) + z * (w.value[1][j] * w.slope[2][k]);
        UNROLLED for (int i = 0; i < 3; ++i)
            add_to_node(sums, i, j, k, row * w.value[0][i] + x * (across * w.slope[0][i]));
    }
}

KERNELS_END
