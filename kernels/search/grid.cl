// The uniform grid: from a point to its cell, from a cell to its bin, and the cells around one.
//
// A dense grid has a bin for each cell of the box that the particles occupy, x fastest. Where that box
// is mostly empty, cells are hashed into a table that follows the number of particles.
#pragma once

#include "kernels/search/lattice.h"

KERNELS_BEGIN

typedef struct {
    ulong per_cell[3];  // 2^64 over the width of a cell in quanta
    int cells[3];       // in the whole world
    int first[3];       // the occupied box
    int last[3];
    uint bins;  // a power of two when hashed
    uint hashed;
    uint unused;
} Grid;

typedef struct {
    int at[3];
} Cell;

FUNCTION Cell cell_of(const Grid* grid, Point point) {
    Cell cell;
    for (int axis = 0; axis < 3; ++axis) {
        cell.at[axis] = min((int)mul_hi((ulong)point.at[axis], grid->per_cell[axis]), grid->cells[axis] - 1);
    }
    return cell;
}

FUNCTION uint bin_of(const Grid* grid, int x, int y, int z) {
    if (grid->hashed) {
        // Cells along x stay next to each other, which keeps neighbours near in memory.
        uint row = (uint)y * 0x9e3779b1U + (uint)z * 0x85ebca77U;
        row = (row ^ (row >> 15U)) * 0xc2b2ae3dU;
        return ((row ^ (row >> 16U)) + (uint)x) & (grid->bins - 1);
    }
    const uint columns = (uint)(grid->last[0] - grid->first[0] + 1);
    const uint rows = (uint)(grid->last[1] - grid->first[1] + 1);
    return ((uint)(z - grid->first[2]) * rows + (uint)(y - grid->first[1])) * columns + (uint)(x - grid->first[0]);
}

typedef struct {
    int at[3];
    int count;
} Around;

// The occupied cells within one of `cell` along an axis, each once however short the period is.
FUNCTION Around cells_around(const Grid* grid, const Lattice* lattice, int axis, int cell) {
    const int cells = grid->cells[axis];
    const bool wraps = lattice->periodic[axis] && cells > 2;
    Around around = {{0, 0, 0}, 0};
    for (int next = cell - 1; next <= cell + 1; ++next) {
        const int wrapped = !wraps ? next : next < 0 ? cells - 1 : next == cells ? 0 : next;
        if (wrapped >= grid->first[axis] && wrapped <= grid->last[axis]) around.at[around.count++] = wrapped;
    }
    return around;
}

KERNEL grid_keys(ITEMS, READS(Position) positions, READS(Page) pages, Grid grid, WRITES(uint) keys) {
    FOR_EACH_ITEM(i) {
        const Cell cell = cell_of(&grid, point_of(pages[i], positions[i]));
        keys[i] = positions[i].radius < 0.0F ? grid.bins : bin_of(&grid, cell.at[0], cell.at[1], cell.at[2]);
    }
}

KERNELS_END
