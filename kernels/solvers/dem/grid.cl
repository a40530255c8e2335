// Puts spheres into the bins of the grid.
#pragma once

#include "kernels/solvers/dem/grid.h"

KERNELS_BEGIN

KERNEL grid_keys(ITEMS, READS(Position) positions, READS(Page) pages, Grid grid, WRITES(uint) keys) {
    FOR_EACH_ITEM(i) {
        const Cell cell = cell_of(&grid, point_of(pages[i], positions[i]));
        keys[i] = positions[i].radius < 0.0F ? grid.bins : bin_of(&grid, cell);
    }
}

KERNELS_END
