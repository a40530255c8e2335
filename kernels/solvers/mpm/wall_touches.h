// Material points near walls and exits. Each such point has a row, with a touch for each face within reach.
#pragma once

#include "kernels/solvers/mpm/contact_law.h"
#include "kernels/world/facets.h"
#include "kernels/world/outlets.h"

KERNELS_BEGIN

typedef struct {
    Lattice lattice;
    long quanta_in_cell[3];
    float quantum;  // the nominal one, m
    float cell;     // the finest, m
    float per_cell[3];
    float margin;  // how far points and walls may close in before the rows are listed again, m
    uint walls;
    uint outlets;
} PointWorld;

// Of one continuum's points against one wall. The mass is over the unit.
typedef struct {
    float radius;
    float mass;
    float full_node;
    float friction;
    float viscosity;  // kinematic
    float roughness;
    uint wets;      // whether it is a fluid that this wall holds back
    uint is_whole;  // a solid that an edge must not pass into
} PointOnWall;

// A mesh is one face, and the faces of any other wall are its facets.
typedef struct {
    uint wall;  // NONE in a spare one
    uint face;
    float normal[3];
    float distance;
    float forgiven;  // see overlap_after()
    float unseen;    // how far it has moved since the face was last looked up
    float spring[3];
    float force[3];  // over the unit of mass
} PointTouch;

#define POINT_WALL_PARAMETERS                                                                    \
    READS(WallShape) shapes, READS(WallPose) poses, READS(uint) cell_starts, READS(uint) listed, \
        READS(Triangle) triangles, READS(PointOnWall) natures, READS(Point) patch_origins

FUNCTION XYZ three_of(const float* words) { return xyz(words[0], words[1], words[2]); }

FUNCTION void set_three(float* words, XYZ value) {
    words[0] = value.x;
    words[1] = value.y;
    words[2] = value.z;
}

FUNCTION Point point_in_world(const PointWorld* world, Point origin, PointPlace place) {
    for (int axis = 0; axis < 3; ++axis) {
        origin.at[axis] += place.at[axis] * world->quanta_in_cell[axis] >> CELL_BITS;
        // A patch may be longer than a period.
        const long period = world->lattice.periodic[axis] ? world->lattice.extent[axis] : 0;
        for (int lap = 0; lap < 2; ++lap) origin.at[axis] -= origin.at[axis] >= period ? period : 0;
    }
    return origin;
}

// By a way in metres.
FUNCTION Point point_after(const PointWorld* world, Point point, XYZ way) {
    point.at[0] += (long)(way.x * world->lattice.per_quantum[0]);
    point.at[1] += (long)(way.y * world->lattice.per_quantum[1]);
    point.at[2] += (long)(way.z * world->lattice.per_quantum[2]);
    return point;
}

FUNCTION XYZ metres_between(const Lattice* lattice, Point to, GLOBAL const long* from) {
    float way[3];
    for (int axis = 0; axis < 3; ++axis)
        way[axis] = (float)shortest_way(lattice, axis, to.at[axis], from[axis]) * lattice->quantum[axis];
    return three_of(way);
}

// A floor at the world's face keeps the points that it lets sink in a little.
FUNCTION float sinking_allowed(const PointWorld* world) { return 0.5F * world->cell; }

// In metres, and in the world's frame. A mesh that is beyond reach gives FAR_OFF.
FUNCTION FacetDistance way_from_face(const PointWorld* world, const Walls* walls, const WallView* sight, uint face,
                                     float reach) {
    const float quanta = reach / world->quantum;
    FacetDistance nearest = way_along(xyz(0.0F, 0.0F, 1.0F), FAR_OFF);
    if (sight->wall->kind != MESH_WALL) {
        nearest = way_from_facet(walls, sight, face, sight->point, quanta);
    } else {
        uint image = 0;
        do {
            const Point point = image_in_frame(&world->lattice, sight, image);
            FacetWalk walk = walk_cells(walls, sight->wall, point, quanta);
            for (uint facet = next_facet(walls, sight->wall, &walk); facet != NONE;
                 facet = next_facet(walls, sight->wall, &walk)) {
                const float within = min(quanta, nearest.distance);
                const FacetDistance way = way_from_triangle(walls->triangles + facet, point, within);
                if (way.distance < within) nearest = way;
            }
            image = next_image(sight, image);
        } while (image != 0);
        if (nearest.distance == FAR_OFF) return nearest;
    }
    return way_along(in_world(sight->pose, nearest.normal), nearest.distance * world->quantum);
}

// From the point to the face, in metres.
FUNCTION XYZ arm_of_touch(const PointTouch* touch) { return three_of(touch->normal) * -max(touch->distance, 0.0F); }

FUNCTION XYZ in_cells(const PointWorld* world, XYZ way) {
    return xyz(way.x * world->per_cell[0], way.y * world->per_cell[1], way.z * world->per_cell[2]);
}

KERNELS_END
