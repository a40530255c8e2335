// The uniform grid: from a point to its cell, from a cell to its bin, and the cells around one.
//
// A dense grid has a bin for each cell of the box that the particles occupy. Bins run through one rod of
// cells along z after another, so that particles that follow each other in memory fill a compact box.
// Where the occupied box is mostly empty, lengths of rod are hashed into a table that follows the number
// of particles.
#pragma once

#include "kernels/world/lattice.h"

KERNELS_BEGIN

typedef struct {
    ulong per_cell[3];  // 2^64 over the width of a cell in quanta
    int cells[3];       // in the whole world
    int first[3];       // the occupied box
    int last[3];
    uint bins;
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

// A rod's cross-section, and the length that is hashed as one, in cells.
#define ROD_X 16U
#define ROD_Y 8U
#define ROD_Z 8U

FUNCTION uint bin_of(const Grid* grid, Cell cell) {
    const uint x = (uint)(cell.at[0] - grid->first[0]);
    const uint y = (uint)(cell.at[1] - grid->first[1]);
    const uint z = (uint)(cell.at[2] - grid->first[2]);
    if (grid->hashed) {
        uint hash = x / ROD_X * 0x27d4eb2fU + y / ROD_Y * 0x9e3779b1U + z / ROD_Z * 0x85ebca77U;
        hash = (hash ^ (hash >> 15U)) * 0xc2b2ae3dU;
        const uint first = (uint)((ulong)hash * (grid->bins - ROD_X * ROD_Y * ROD_Z) >> 32U);
        return first + (z % ROD_Z * ROD_Y + y % ROD_Y) * ROD_X + x % ROD_X;
    }
    // The last rods along x and y are narrower.
    const uint columns = (uint)(grid->last[0] - grid->first[0] + 1);
    const uint layers = (uint)(grid->last[2] - grid->first[2] + 1);
    const uint left = x - x % ROD_X;
    const uint front = y - y % ROD_Y;
    const uint width = min(columns - left, ROD_X);
    const uint depth = min((uint)(grid->last[1] - grid->first[1] + 1) - front, ROD_Y);
    return (front * columns + left * depth) * layers + (z * depth + y % ROD_Y) * width + x % ROD_X;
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

typedef struct {
    Around xs, ys, zs;
} Stencil;

FUNCTION Stencil stencil_of(const Grid* grid, const Lattice* lattice, Cell home) {
    const Stencil stencil = {cells_around(grid, lattice, 0, home.at[0]), cells_around(grid, lattice, 1, home.at[1]),
                             cells_around(grid, lattice, 2, home.at[2])};
    return stencil;
}

// Cells that follow each other along x within a rod. Their bins do too, so their spheres are one range.
typedef struct {
    Cell first;
    int cells;
} Strip;

// The length of the strip that starts with `xs->at[from]`.
FUNCTION int cells_in_strip(const Grid* grid, const Around* xs, int from) {
    const int left_in_rod = (int)(ROD_X - (uint)(xs->at[from] - grid->first[0]) % ROD_X);
    int cells = 1;
    while (cells < min(xs->count - from, left_in_rod) && xs->at[from + cells] == xs->at[from] + cells) ++cells;
    return cells;
}

// The bins of a hashed grid also hold far cells, whose spheres may seem near in their low position bits.
FUNCTION bool is_in_strip(const Grid* grid, Strip strip, Point point) {
    const Cell cell = cell_of(grid, point);
    return (uint)(cell.at[0] - strip.first.at[0]) < (uint)strip.cells && cell.at[1] == strip.first.at[1] &&
           cell.at[2] == strip.first.at[2];
}

// The first sphere after i that is not in i's cell, or `last`.
FUNCTION uint end_of_cell(const Grid* grid, Cell cell, uint i, uint last, GLOBAL const Position* positions,
                          GLOBAL const Page* pages) {
    const Strip one = {cell, 1};
    for (++i; i < last && is_in_strip(grid, one, point_of(pages[i], positions[i]));) ++i;
    return i;
}

KERNELS_END
