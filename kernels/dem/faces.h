// The geometry of walls. A wall is one or more faces, and a sphere has at most one contact with each.
#pragma once

#include "kernels/dem/records.h"

KERNELS_BEGIN

// Sides 0 to 3 of a tank are its lower and upper x and y faces, and side 4 is its floor.
#define TANK_SIDES 5
#define PLANE_SIDE (-1)

typedef struct {
    long low[3];  // a point of a plane, or the corners of a tank
    long high[3];
    long slope[3];  // plane: the distance that a quantum along each axis adds, in units of `unit`
    long until;     // the first step without this face
    float normal[3];
    float unit;  // m
    int side;
    uint material;
    uint deep_bit;  // the bit of a sphere's tag that says it is deep in this tank
    uint unused;
} Face;

typedef struct {
    float normal[3];  // from the face to the point
    float distance;
    int owns;  // 0 where another face of the same wall makes this contact
} FaceWay;

FUNCTION FaceWay way_from_plane(const Lattice* lattice, GLOBAL const Face* face, Point point) {
    // Far from the plane's own point the terms cancel, so the distance is summed in wrapping integers.
    // That is exact within a page of the plane, and the float sum tells whether the point is there.
    FaceWay way = {{face->normal[0], face->normal[1], face->normal[2]}, 0.0F, 1};
    ulong exact = 0;
    float rounding = 0.0F;
    for (int axis = 0; axis < 3; ++axis) {
        const long quanta = point.at[axis] - face->low[axis];
        const float term = (float)quanta * lattice->quantum[axis] * face->normal[axis];
        exact += (ulong)quanta * (ulong)face->slope[axis];
        way.distance += term;
        rounding += fabs(term) * 3.0e-7F;
    }
    if (fabs(way.distance) < face->unit * 4.0e18F + rounding) way.distance = (float)(long)exact * face->unit;
    return way;
}

// The coordinate of the point's periodic image that is nearest the tank.
FUNCTION long beside_tank(const Lattice* lattice, GLOBAL const Face* face, Point point, int axis) {
    const long middle = (face->low[axis] + face->high[axis]) / 2;
    return middle + shortest_way(lattice, axis, point.at[axis], middle);
}

// A boulder can press a grain's centre through a thin face. So a sphere that is inside a tank, and
// cannot `roam` as high as the rim, is tagged: to it the faces are solid until it nears the rim again.
FUNCTION uint tag_if_deep(const Lattice* lattice, GLOBAL const Face* face, Point point, float roam, uint tag) {
    if (face->deep_bit == 0) return tag;
    bool inside = true;
    for (int axis = 0; axis < 3; ++axis) {
        const long at = beside_tank(lattice, face, point, axis);
        inside = inside && at > face->low[axis] && at < face->high[axis];
    }
    const bool low = (float)(face->high[2] - beside_tank(lattice, face, point, 2)) * lattice->quantum[2] > roam;
    return !low ? tag & ~face->deep_bit : inside ? tag | face->deep_bit : tag;
}

FUNCTION FaceWay way_from_within(const Lattice* lattice, GLOBAL const Face* face, Point point) {
    const int axis = face->side / 2;
    const long at = beside_tank(lattice, face, point, axis);
    const long quanta = face->side % 2 == 0 ? at - face->low[axis] : face->high[axis] - at;
    const FaceWay way = {
        {face->normal[0], face->normal[1], face->normal[2]}, (float)quanta * lattice->quantum[axis], 1};
    return way;
}

// A tank's faces are thin and two-sided. Inside it, each face is a contact of its own. Outside, the
// tank is a convex box with one nearest point, which the first face that the point is behind owns.
FUNCTION FaceWay way_from_tank(const Lattice* lattice, GLOBAL const Face* face, Point point) {
    FaceWay way = {{0.0F, 0.0F, 0.0F}, 0.0F, 1};
    int owner = TANK_SIDES;
    float squared = 0.0F;
    for (int axis = 0; axis < 3; ++axis) {
        const long at = beside_tank(lattice, face, point, axis);
        if (at <= face->low[axis]) owner = min(owner, 2 * axis);
        if (at >= face->high[axis]) owner = min(owner, 2 * axis + 1);
        const long nearest = face->side == 2 * axis       ? face->low[axis]
                             : face->side == 2 * axis + 1 ? face->high[axis]
                                                          : min(max(at, face->low[axis]), face->high[axis]);
        way.normal[axis] = (float)(at - nearest) * lattice->quantum[axis];
        squared += way.normal[axis] * way.normal[axis];
    }
    way.owns = owner == TANK_SIDES || owner == face->side;
    way.distance = sqrt(squared);
    for (int axis = 0; axis < 3; ++axis) {
        way.normal[axis] = squared > 0.0F ? way.normal[axis] / way.distance : face->normal[axis];
    }
    return way;
}

FUNCTION FaceWay way_from_face(const Lattice* lattice, GLOBAL const Face* face, Point point, uint tag) {
    if (tag & face->deep_bit) return way_from_within(lattice, face, point);
    return face->side == PLANE_SIDE ? way_from_plane(lattice, face, point) : way_from_tank(lattice, face, point);
}

KERNELS_END
