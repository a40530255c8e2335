// A hashed grid of boxes on several levels. A box is in the cell of its lower corner, on the finest level whose cells
// are as large as it. It looks for partners on that level and the coarser ones.
#pragma once

#include "kernels/geometry/search/aabb.h"
#include "kernels/geometry/search/outbox.h"

KERNELS_BEGIN

#define GRID_LEVELS 12U
#define LEVEL_RATIO 4.0F

typedef struct {
    Vertex origin;
    float cell[GRID_LEVELS];
    float per_cell[GRID_LEVELS];
    uint bins;  // a power of two, 64 or more
} BoxGrid;

FUNCTION uint level_of(const BoxGrid* grid, Extent box) {
    const Corner size = (without_word(box.high) - without_word(box.low)) * 1.0001F;
    const float longest = max(PART_X(size), max(PART_Y(size), PART_Z(size)));
    uint level = 0;
    while (level + 1 < GRID_LEVELS && grid->cell[level] < longest) ++level;
    return level;
}

FUNCTION CornerInts cell_on(const BoxGrid* grid, uint level, Corner point) {
    const Corner origin = corner_of(grid->origin.at[0], grid->origin.at[1], grid->origin.at[2]);
    return to_corner_ints((higher(without_word(point), origin) - origin) * grid->per_cell[level]);
}

// Blocks of 4 by 4 by 4 cells stay together.
FUNCTION uint hashed_bin(const BoxGrid* grid, uint level, uint x, uint y, uint z) {
    uint hash = x / 4 * 0x27d4eb2fU + y / 4 * 0x9e3779b1U + z / 4 * 0x85ebca77U + level * 0x165667b1U;
    hash = (hash ^ (hash >> 15U)) * 0xc2b2ae3dU;
    return ((hash ^ (hash >> 16U)) * 64 + z % 4 * 16 + y % 4 * 4 + x % 4) & (grid->bins - 1);
}

// Also marks the levels in use, above the finest.
KERNEL box_grid_keys(ITEMS, READS(Aabb) boxes, BoxGrid grid, WRITES(uint) keys, WRITES(uint) in_use) {
    uint seen = 0;
    FOR_EACH_ITEM(i) {
        const Extent box = extent_of(boxes + i);
        const uint level = level_of(&grid, box);
        const CornerInts cell = cell_on(&grid, level, box.low);
        keys[i] = hashed_bin(&grid, level, (uint)PART_X(cell), (uint)PART_Y(cell), (uint)PART_Z(cell));
        if (level > 0 && (seen >> level & 1U) == 0) atomic_max(in_use + level, 1U);
        seen |= 1U << level;
    }
}

KERNEL box_grid_pairs(ITEMS, READS(Aabb) sorted, READS(uint) starts, READS(uint) in_use, BoxGrid grid,
                      WRITES(Pairing) pairs, WRITES(uint) tally, uint room) {
    Outbox outbox;
    open_outbox(&outbox, pairs, tally, room);
    FOR_EACH_ITEM(i) {
        const Extent box = extent_of(sorted + i);
        const uint own = level_of(&grid, box);
        for (uint level = own; level < GRID_LEVELS && !outbox.past_limit; ++level) {
            if (level > own && in_use[level] == 0) continue;
            const CornerInts from = cell_on(&grid, level, without_word(box.low) - grid.cell[level]);
            const CornerInts to = cell_on(&grid, level, box.high);
            for (int z = PART_Z(from); z <= PART_Z(to); ++z) {
                for (int y = PART_Y(from); y <= PART_Y(to); ++y) {
                    // The cells of a row in one block are one range of boxes.
                    for (int x = PART_X(from); x <= PART_X(to); x = (x | 3) + 1) {
                        const int last = min(x | 3, PART_X(to));
                        const uint bin = hashed_bin(&grid, level, (uint)x, (uint)y, (uint)z);
                        const uint end = starts[bin + (uint)(last - x) + 1];
                        for (uint j = max(starts[bin], level == own ? i + 1 : 0U); j < end; ++j) {
                            const Extent other = extent_of(sorted + j);
                            if (!extents_meet(box, other) || level_of(&grid, other) != level) continue;
                            const CornerInts at = cell_on(&grid, level, other.low);
                            if (PART_X(at) / 4 == x / 4 && PART_Y(at) == y && PART_Z(at) == z)
                                post(&outbox, sorted[i].index, sorted[j].index, only_touch(box, other));
                        }
                    }
                }
            }
        }
    }
    send_off(&outbox);
}

KERNELS_END
