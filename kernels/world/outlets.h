// Where particles leave: through an open face of the world, or into an outlet.
#pragma once

#include "kernels/world/lattice.h"

KERNELS_BEGIN

// A box, or with a radius a cylinder. Lengths are in metres.
typedef struct {
    long centre[3];
    long from;  // steps
    long until;
    float extent[3];  // half the box's edges, or the cylinder's axis
    float radius;
    float half_length;
    float unused;
} Outlet;

#define LEFT_THE_WORLD 1U
#define FIRST_OUTLET 2U

// Whether a point is beyond an open face of the world, or within `margin` metres of one.
FUNCTION bool is_outside(const Lattice* lattice, Point point, float margin) {
    bool out = false;
    for (int axis = 0; axis < 3; ++axis) {
        const long inside = min(point.at[axis], lattice->extent[axis] - point.at[axis]);
        out = out || (!lattice->periodic[axis] && (float)inside * lattice->quantum[axis] < margin);
    }
    return out;
}

FUNCTION bool is_in_outlet(const Lattice* lattice, GLOBAL const Outlet* outlet, Point point, float margin) {
    float way[3];
    float along = 0.0F;
    bool in_box = true;
    for (int axis = 0; axis < 3; ++axis) {
        way[axis] = (float)shortest_way(lattice, axis, point.at[axis], outlet->centre[axis]) * lattice->quantum[axis];
        along += way[axis] * outlet->extent[axis];
        in_box = in_box && fabs(way[axis]) <= outlet->extent[axis] + margin;
    }
    if (outlet->radius == 0.0F) return in_box;
    float squared = 0.0F;
    for (int axis = 0; axis < 3; ++axis) {
        const float out = way[axis] - along * outlet->extent[axis];
        squared += out * out;
    }
    return fabs(along) <= outlet->half_length + margin &&
           squared <= (outlet->radius + margin) * (outlet->radius + margin);
}

FUNCTION bool is_near_exit(const Lattice* lattice, GLOBAL const Outlet* outlets, uint count, Point point,
                           float margin) {
    bool near = is_outside(lattice, point, margin);
    for (uint k = 0; k < count; ++k) near = near || is_in_outlet(lattice, outlets + k, point, margin);
    return near;
}

// What a particle there leaves by, or 0.
FUNCTION uint exit_of(const Lattice* lattice, long step, GLOBAL const Outlet* outlets, uint count, Point point) {
    for (uint k = 0; k < count; ++k) {
        const bool open = step >= outlets[k].from && step < outlets[k].until;
        if (open && is_in_outlet(lattice, outlets + k, point, 0.0F)) return FIRST_OUTLET + k;
    }
    return is_outside(lattice, point, 0.0F) ? LEFT_THE_WORLD : 0U;
}

KERNELS_END
