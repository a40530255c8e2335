// Positions in fixed point, so that precision does not depend on the distance from the origin.
//
// A coordinate is a 64-bit count of quanta from the world's lower corner. The low 32 bits are all that
// contacts read: their wrapping difference is exact for spheres less than half a page (2^32 quanta)
// apart. A periodic length is a whole number of pages, so that difference also wraps round periodic
// faces, with no ghost particles. The high 32 bits, the page, are read only to build lists and at walls.
#pragma once

#include "kernels/core/transpose.h"
#include "kernels/core/vec.h"

KERNELS_BEGIN

typedef struct {
    long extent[3];        // of the world, in quanta
    float quantum[3];      // m
    float per_quantum[3];  // 1/m
    int periodic[3];
    int unused;
} Lattice;

// A negative radius marks a place in the arrays that holds no sphere: padding, or one that has left.
typedef struct {
    uint at[3];
    float radius;
} Position;

#define ABSENT_RADIUS (-1.0e9F)

typedef struct {
    int at[3];
} Page;

typedef struct {
    long at[3];
} Point;

FUNCTION long join_page(int page, uint low) { return (long)(((ulong)(uint)page << 32U) | low); }

FUNCTION Point point_of(Page page, Position position) {
    Point point;
    for (int axis = 0; axis < 3; ++axis) point.at[axis] = join_page(page.at[axis], position.at[axis]);
    return point;
}

// The shortest way from b to a along one axis, in quanta. Both lie in the world.
FUNCTION long shortest_way(const Lattice* lattice, int axis, long a, long b) {
    const long way = a - b;
    const long period = lattice->periodic[axis] ? lattice->extent[axis] : 0;
    return 2 * way > period ? way - period : 2 * way < -period ? way + period : way;
}

// Whether the gap between two spheres is under `skin`, however far apart they are. The allowance
// covers the rounding of the distance.
FUNCTION bool within_skin(const Lattice* lattice, Point a, Point b, float radii, float skin) {
    float squared = 0.0F;
    for (int axis = 0; axis < 3; ++axis) {
        const float way = (float)shortest_way(lattice, axis, a.at[axis], b.at[axis]) * lattice->quantum[axis];
        squared += way * way;
    }
    const float reach = radii * 1.000001F + skin;
    return squared < reach * reach;
}

typedef struct {
    uints x, y, z;
    real radius;
} Positions;

FUNCTION Positions positions_of(Four four) {
    const Positions positions = {as_uints(four.a), as_uints(four.b), as_uints(four.c), four.d};
    return positions;
}

FUNCTION Positions splat_position(Position one) {
    const Positions positions = {splat_uint(one.at[0]), splat_uint(one.at[1]), splat_uint(one.at[2]),
                                 splat(one.radius)};
    return positions;
}

FUNCTION Positions load_positions(GLOBAL const Position* first) { return positions_of(load_four(first, 1)); }

FUNCTION Positions gather_positions(GLOBAL const Position* all, GLOBAL const uint* indices) {
    return positions_of(gather_four(all, 1, indices));
}

// From b to a, in metres, for spheres less than half a page apart.
FUNCTION Vec separation(const Lattice* lattice, Positions a, Positions b) {
    return vec(to_real(as_ints(a.x - b.x)) * lattice->quantum[0], to_real(as_ints(a.y - b.y)) * lattice->quantum[1],
               to_real(as_ints(a.z - b.z)) * lattice->quantum[2]);
}

KERNELS_END
