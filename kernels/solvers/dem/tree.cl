// A tree of boxes over spheres of any spread of sizes, which a grid cannot serve.
//
// The spheres are kept in Morton order and the tree is implicit: level 0 has a box for each sphere, and
// box k of a level holds boxes 4k to 4k + 3 of the level below. It is walked without a stack.
#pragma once

#include "kernels/solvers/dem/grid.cl"

KERNELS_BEGIN

#define TREE_FAN 4U
#define TREE_LEVELS 16
#define MORTON_AXIS_BITS 10U

// Metres from the world's lower corner.
typedef struct {
    float low[3];
    float high[3];
} Bounds;

typedef struct {
    uint first[TREE_LEVELS];  // where each level starts among the boxes
    uint count[TREE_LEVELS];
    float period[3];  // 0 along an axis that is not periodic
    float slack;      // covers the rounding of coordinates to float
    int top;          // the highest level
} Tree;

FUNCTION uint spread_bits(uint x) {
    x = (x | (x << 16U)) & 0x030000ffU;
    x = (x | (x << 8U)) & 0x0300f00fU;
    x = (x | (x << 4U)) & 0x030c30c3U;
    return (x | (x << 2U)) & 0x09249249U;
}

// One 30-bit word of the Morton codes, of the spheres in `order` (in their own order for word 0).
KERNEL morton_keys(ITEMS, READS(Position) positions, READS(Page) pages, READS(uint) order, Grid grid, uint word,
                   uint absent_key, WRITES(uint) keys) {
    FOR_EACH_ITEM(place) {
        const uint i = word == 0 ? place : order[place];
        const Cell cell = cell_of(&grid, point_of(pages[i], positions[i]));
        uint key = 0;
        for (uint axis = 0; axis < 3; ++axis) {
            key |= spread_bits(((uint)cell.at[axis] >> (word * MORTON_AXIS_BITS)) & 1023U) << axis;
        }
        keys[place] = positions[i].radius < 0.0F ? absent_key : key;
    }
}

FUNCTION Bounds bounds_of(const Lattice* lattice, Point point, float reach) {
    Bounds bounds;
    for (int axis = 0; axis < 3; ++axis) {
        const float centre = (float)point.at[axis] * lattice->quantum[axis];
        bounds.low[axis] = centre - reach;
        bounds.high[axis] = centre + reach;
    }
    return bounds;
}

FUNCTION Bounds join_bounds(Bounds a, Bounds b) {
    for (int axis = 0; axis < 3; ++axis) {
        a.low[axis] = min(a.low[axis], b.low[axis]);
        a.high[axis] = max(a.high[axis], b.high[axis]);
    }
    return a;
}

// The sum of the edge lengths along the three axes.
FUNCTION float girth(Bounds box) {
    return (box.high[0] - box.low[0]) + (box.high[1] - box.low[1]) + (box.high[2] - box.low[2]);
}

KERNEL bound_spheres(ITEMS, READS(Position) positions, READS(Page) pages, Lattice lattice, float slack,
                     WRITES(Bounds) boxes) {
    FOR_EACH_ITEM(i) {
        boxes[i] = bounds_of(&lattice, point_of(pages[i], positions[i]), positions[i].radius + slack);
    }
}

KERNEL bound_level(ITEMS, Tree tree, int level, WRITES(Bounds) boxes) {
    FOR_EACH_ITEM(box) {
        GLOBAL const Bounds* below = boxes + tree.first[level - 1];
        const uint end = min((box + 1) * TREE_FAN, tree.count[level - 1]);
        Bounds all = below[(size_t)box * TREE_FAN];
        for (uint child = box * TREE_FAN + 1; child < end; ++child) all = join_bounds(all, below[child]);
        boxes[tree.first[level] + box] = all;
    }
}

FUNCTION bool bounds_meet(const Tree* tree, Bounds a, Bounds b) {
    int meet = 1;
    for (int axis = 0; axis < 3; ++axis) {
        const float ahead = b.low[axis] - a.high[axis];
        const float behind = a.low[axis] - b.high[axis];
        // Round the period, the gap is what is left of it after the span of both boxes. No branches, since
        // none here can be predicted.
        const float period = tree->period[axis];
        const int around = (int)(period > 0.0F) & ((int)(period + ahead <= 0.0F) | (int)(period + behind <= 0.0F));
        meet &= ((int)(ahead <= 0.0F) & (int)(behind <= 0.0F)) | around;
    }
    return meet != 0;
}

typedef struct {
    int level;
    uint box;
} TreeWalk;

FUNCTION TreeWalk start_walk(const Tree* tree) {
    const TreeWalk walk = {tree->top, 0};
    return walk;
}

// The next sphere whose box meets `query`, in ascending order, or NONE.
FUNCTION uint walk_on(const Tree* tree, GLOBAL const Bounds* boxes, Bounds query, TreeWalk* walk) {
    while (walk->box < tree->count[walk->level]) {
        const bool meets = bounds_meet(tree, query, boxes[tree->first[walk->level] + walk->box]);
        if (meets && walk->level > 0) {
            --walk->level;
            walk->box *= TREE_FAN;
            continue;
        }
        const uint visited = walk->box++;
        while (walk->box % TREE_FAN == 0 && walk->level < tree->top) {
            ++walk->level;
            walk->box /= TREE_FAN;
        }
        if (meets) return visited;
    }
    return NONE;
}

KERNELS_END
