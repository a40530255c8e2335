// The geometry of walls, a sphere at a time. A wall is a set of facets in a frame of its own: a plane, the
// five faces of a tank, the side and caps of a cylinder, or triangles.
//
// Lengths are in nominal quanta. Distances that an overlap rests on are summed in 64-bit integers, so a grain
// meets a large or distant wall as it meets a small one at the origin.
#pragma once

#include "kernels/core/xyz.h"
#include "kernels/world/lattice.h"

KERNELS_BEGIN

#define PLANE_WALL 0U
#define TANK_WALL 1U      // facets 0 to 3 are the lower and upper x and y faces, and 4 is the floor
#define CYLINDER_WALL 2U  // about z: facet 0 is the side, 1 and 2 are the lower and upper cap, and 3 is FAR_SIDE
#define MESH_WALL 3U      // facets are places among the triangles of all meshes

// A sphere that plugs a narrow tube touches it all round. With the nearest point alone it would rattle.
#define FAR_SIDE 3U

// Contacts of one sphere with one wall.
#define MOST_WALL_CONTACTS 12U
#define FIRST_TANK_BIT 17U  // of a sphere's tag: from here on, a bit for each tank

// A step from this on never comes.
#define NEVER ((long)1 << 61U)

typedef struct {
    long extent[3];  // half the edges of a tank; a cylinder's radius, twice, and half its length
    long from;       // the first step with this wall, and the first without
    long until;
    uint kind;
    uint material;
    uint deep_bit;  // the bit of a sphere's tag that says it is deep in this tank
    uint first_pose;
    uint moves;  // whether it has a pose for each planned step
    // The grid about the frame's origin whose cells list the facets. Other walls than meshes have one endless cell.
    uint first_cell;
    int cells[3];
    float per_cell;
    uint coarseness;  // a shift that brings a cylinder's radius under 2^29
    uint first_void;  // of a mesh: where, among the starts, each cell says how many layers of empty cells are around it
} WallShape;

// Directions in integers have this many bits after the point.
#define DIRECTION_BITS 30U

typedef struct {
    long centre[3];      // the frame's origin in the world
    int to_frame[3][3];  // its axes, times the world's quanta over the nominal one
    float axes[3][3];
    // Of the half step before: the origin's velocity, the spin, and the velocity of a belt.
    float velocity[3];
    float spin[3];
    float belt[3];
    float unused;
} WallPose;

typedef struct {
    long corners[3][3];
    int normal[3];
    int outward[3][3];  // in its plane, from the edge that starts at each corner
    // For fluids only: its connected part of the mesh, and a bit for each edge that is a rim of that.
    uint shell;
    uint joins;
} Triangle;

#define TURNED_ROUND 8U  // in the joins of a triangle that faces the other way than its shell

// The force on a wall, or the torque on it about a point.
typedef struct {
    long centre[3];
    uint wall;
    uint is_torque;
} WallGauge;

// All walls of a scene. `starts` gives each cell's range of `listed` facets.
typedef struct {
    GLOBAL const WallShape* shapes;
    GLOBAL const WallPose* poses;
    GLOBAL const uint* starts;
    GLOBAL const uint* listed;
    GLOBAL const Triangle* triangles;
} Walls;

// The length of a way along a direction, to a quantum.
FUNCTION long along(Point way, GLOBAL const int* direction) {
    long high = 0;
    long low = 0;
    for (int axis = 0; axis < 3; ++axis) {
        high += (way.at[axis] >> DIRECTION_BITS) * direction[axis];
        low += (way.at[axis] & 0x3fffffff) * direction[axis];
    }
    return high + (low >> DIRECTION_BITS);
}

FUNCTION Point way_from(GLOBAL const long* from, Point to) {
    const Point way = {{to.at[0] - from[0], to.at[1] - from[1], to.at[2] - from[2]}};
    return way;
}

FUNCTION Point in_frame(GLOBAL const WallPose* pose, Point offset) {
    const Point point = {
        {along(offset, pose->to_frame[0]), along(offset, pose->to_frame[1]), along(offset, pose->to_frame[2])}};
    return point;
}

FUNCTION XYZ rounded(Point way) { return xyz((float)way.at[0], (float)way.at[1], (float)way.at[2]); }

FUNCTION XYZ direction_at(GLOBAL const int* direction) {
    return xyz((float)direction[0], (float)direction[1], (float)direction[2]) * (1.0F / (float)(1U << DIRECTION_BITS));
}

FUNCTION XYZ in_world(GLOBAL const WallPose* pose, XYZ v) {
    return xyz(v.x * pose->axes[0][0] + v.y * pose->axes[1][0] + v.z * pose->axes[2][0],
               v.x * pose->axes[0][1] + v.y * pose->axes[1][1] + v.z * pose->axes[2][1],
               v.x * pose->axes[0][2] + v.y * pose->axes[1][2] + v.z * pose->axes[2][2]);
}

// From a facet's nearest point to a sphere's centre.
typedef struct {
    XYZ normal;
    float distance;  // negative behind a plane, and behind a tank's face for a sphere that is deep in it
} FacetDistance;

#define FAR_OFF 3.0e38F

FUNCTION FacetDistance way_along(XYZ normal, float distance) {
    const FacetDistance way = {normal, distance};
    return way;
}

FUNCTION FacetDistance way_of(XYZ whole, XYZ if_none) {
    const float distance = sqrt(dot3(whole, whole));
    return way_along(distance > 0.0F ? whole * (1.0F / distance) : if_none, distance);
}

FUNCTION long beyond(long at, long half_extent) { return at - min(max(at, -half_extent), half_extent); }

FUNCTION FacetDistance way_from_tank(GLOBAL const WallShape* wall, uint side, Point point, bool deep) {
    const uint axis = side / 2;
    const float sign = side % 2 == 0 ? 1.0F : -1.0F;
    const XYZ inward = xyz(axis == 0 ? sign : 0.0F, axis == 1 ? sign : 0.0F, axis == 2 ? sign : 0.0F);
    const long at = axis == 0 ? point.at[0] : axis == 1 ? point.at[1] : point.at[2];
    const float height = (float)(wall->extent[axis] + (side % 2 == 0 ? at : -at));
    if (deep) return way_along(inward, height);
    const XYZ past = xyz(axis == 0 ? 0.0F : (float)beyond(point.at[0], wall->extent[0]),
                         axis == 1 ? 0.0F : (float)beyond(point.at[1], wall->extent[1]),
                         axis == 2 ? 0.0F : (float)beyond(point.at[2], wall->extent[2]));
    return way_of(past + inward * height, inward);
}

// A boulder can press a grain's centre through a thin face. So a sphere that is inside a tank, and
// cannot `max_travel` as high as the rim, is tagged: to it the faces are solid until it nears the rim again.
FUNCTION uint tag_if_deep(GLOBAL const WallShape* wall, Point point, float max_travel, uint tag) {
    bool inside = true;
    for (int axis = 0; axis < 3; ++axis)
        inside = inside && point.at[axis] > -wall->extent[axis] && point.at[axis] < wall->extent[axis];
    const bool low = (float)(wall->extent[2] - point.at[2]) > max_travel;
    return !low ? tag & ~wall->deep_bit : inside ? tag | wall->deep_bit : tag;
}

FUNCTION FacetDistance way_from_cylinder(GLOBAL const WallShape* wall, uint facet, Point point) {
    const FacetDistance radial = way_of(xyz((float)point.at[0], (float)point.at[1], 0.0F), xyz(1.0F, 0.0F, 0.0F));
    const float radius = (float)wall->extent[0];
    float out = radial.distance - radius;
    if (radial.distance < 2.0F * radius) {
        // The difference of the squares does not cancel as that of the roots does.
        const long x = point.at[0] >> wall->coarseness;
        const long y = point.at[1] >> wall->coarseness;
        const long r = wall->extent[0] >> wall->coarseness;
        const float unit = (float)((long)1 << wall->coarseness);
        out = (float)(x * x + y * y - r * r) * unit * (unit / (radial.distance + radius));
    }
    if (facet == FAR_SIDE) out = radial.distance + radius;
    const bool cap = facet == 1 || facet == 2;
    const long past =
        cap ? point.at[2] + (facet == 1 ? wall->extent[2] : -wall->extent[2]) : beyond(point.at[2], wall->extent[2]);
    return way_of(radial.normal * (cap ? max(out, 0.0F) : out) + xyz(0.0F, 0.0F, (float)past), radial.normal);
}

// Beyond `reach` it may give any longer distance.
FUNCTION FacetDistance way_from_triangle(GLOBAL const Triangle* triangle, Point point, float reach) {
    const float height = (float)along(way_from(triangle->corners[0], point), triangle->normal);
    const XYZ normal = direction_at(triangle->normal);
    if (fabs(height) > reach) return way_along(normal, FAR_OFF);
    float outside[3];
    for (int k = 0; k < 3; ++k) outside[k] = (float)along(way_from(triangle->corners[k], point), triangle->outward[k]);
    const float furthest = max(outside[0], max(outside[1], outside[2]));
    if (furthest <= 0.0F) return way_along(normal * (height < 0.0F ? -1.0F : 1.0F), fabs(height));
    if (furthest * furthest + height * height > reach * reach) return way_along(normal, FAR_OFF);
    XYZ shortest = xyz(1.0e19F, 0.0F, 0.0F);
    for (int k = 0; k < 3; ++k) {
        if (outside[k] <= 0.0F) continue;
        const XYZ out = direction_at(triangle->outward[k]);
        const XYZ edge = cross3(normal, out);
        const XYZ from_start = rounded(way_from(triangle->corners[k], point));
        const XYZ from_end = rounded(way_from(triangle->corners[k == 2 ? 0 : k + 1], point));
        XYZ whole = normal * height + out * outside[k];
        if (dot3(from_start, edge) < 0.0F) whole = from_start;
        if (dot3(from_end, edge) > 0.0F) whole = from_end;
        if (dot3(whole, whole) < dot3(shortest, shortest)) shortest = whole;
    }
    return way_of(shortest, normal);
}

// A sphere as one wall sees it.
typedef struct {
    GLOBAL const WallShape* wall;
    GLOBAL const WallPose* pose;
    Point offset;  // of its nearest periodic image from the frame's origin, in the world's quanta
    Point point;   // that image in the frame
    uint seams;    // a bit for each axis along which a second image may meet the other end of a mesh
    bool deep;
} WallView;

// `planned` counts the steps since the first planned pose.
FUNCTION WallView wall_view(const Lattice* lattice, const Walls* walls, uint wall, uint planned, Point point,
                            float metres_of_reach) {
    WallView sight;
    sight.wall = walls->shapes + wall;
    sight.pose = walls->poses + sight.wall->first_pose + (sight.wall->moves ? planned : 0U);
    sight.seams = 0;
    sight.deep = false;
    for (int axis = 0; axis < 3; ++axis) {
        sight.offset.at[axis] = shortest_way(lattice, axis, point.at[axis], sight.pose->centre[axis]);
        if (!lattice->periodic[axis] || sight.wall->kind != MESH_WALL) continue;
        const long to_seam = lattice->extent[axis] / 2 - max(sight.offset.at[axis], -sight.offset.at[axis]);
        if ((float)to_seam * lattice->quantum[axis] < metres_of_reach) sight.seams |= 1U << (uint)axis;
    }
    sight.point = in_frame(sight.pose, sight.offset);
    return sight;
}

// The images are the subsets of the seams: from 0, this steps through them and back to 0.
FUNCTION uint next_image(const WallView* sight, uint image) { return (image - sight->seams) & sight->seams; }

FUNCTION Point image_in_frame(const Lattice* lattice, const WallView* sight, uint image) {
    if (image == 0) return sight->point;
    Point offset = sight->offset;
    for (uint axis = 0; axis < 3; ++axis) {
        if ((image >> axis) & 1U)
            offset.at[axis] += offset.at[axis] > 0 ? -lattice->extent[axis] : lattice->extent[axis];
    }
    return in_frame(sight->pose, offset);
}

FUNCTION FacetDistance way_from_facet(const Walls* walls, const WallView* sight, uint facet, Point point, float reach) {
    const uint kind = sight->wall->kind;
    if (kind == MESH_WALL) return way_from_triangle(walls->triangles + facet, point, reach);
    if (kind == PLANE_WALL) return way_along(xyz(0.0F, 0.0F, 1.0F), (float)point.at[2]);
    return kind == TANK_WALL ? way_from_tank(sight->wall, facet, point, sight->deep)
                             : way_from_cylinder(sight->wall, facet, point);
}

// Goes through the facets of the cells that a ball meets, a row of cells at a time. One may come more than once.
typedef struct {
    GLOBAL const uint* at;
    GLOBAL const uint* end;
    float centre[3];  // in cells
    float radius;
    int y, z, first_y, last_y, last_z;
} FacetWalk;

// The cell that a coordinate is in, from -1 to the number of cells.
FUNCTION int cell_at(float coordinate, int cells) {
    return (int)min(max(coordinate + 1.0F, 0.0F), (float)(cells + 1)) - 1;
}

FUNCTION FacetWalk walk_list(GLOBAL const uint* facets, uint count) {
    const FacetWalk walk = {facets, facets + count, {0.0F, 0.0F, 0.0F}, 0.0F, 0, 0, 0, 0, -1};
    return walk;
}

FUNCTION FacetWalk walk_cells(const Walls* walls, GLOBAL const WallShape* wall, Point point, float reach) {
    FacetWalk walk = walk_list(walls->listed, 0);
    for (int axis = 0; axis < 3; ++axis)
        walk.centre[axis] = (float)point.at[axis] * wall->per_cell + 0.5F * (float)wall->cells[axis];
    walk.radius = reach * wall->per_cell + 0.002F;
    walk.y = walk.first_y = max(cell_at(walk.centre[1] - walk.radius, wall->cells[1]), 0);
    walk.z = max(cell_at(walk.centre[2] - walk.radius, wall->cells[2]), 0);
    walk.last_y = min(cell_at(walk.centre[1] + walk.radius, wall->cells[1]), wall->cells[1] - 1);
    walk.last_z =
        walk.last_y < walk.y ? -1 : min(cell_at(walk.centre[2] + walk.radius, wall->cells[2]), wall->cells[2] - 1);
    return walk;
}

// NONE after the last.
FUNCTION uint next_facet(const Walls* walls, GLOBAL const WallShape* wall, FacetWalk* walk) {
    while (walk->at == walk->end) {
        if (walk->z > walk->last_z) return NONE;
        const float y = max(fabs(walk->centre[1] - ((float)walk->y + 0.5F)) - 0.5F, 0.0F);
        const float z = max(fabs(walk->centre[2] - ((float)walk->z + 0.5F)) - 0.5F, 0.0F);
        const float squared = walk->radius * walk->radius - y * y - z * z;
        GLOBAL const uint* row =
            walls->starts + wall->first_cell + (walk->z * wall->cells[1] + walk->y) * wall->cells[0];
        if (++walk->y > walk->last_y) {
            walk->y = walk->first_y;
            ++walk->z;
        }
        if (squared < 0.0F) continue;
        const float chord = sqrt(squared);
        walk->at = walls->listed + row[max(cell_at(walk->centre[0] - chord, wall->cells[0]), 0)];
        walk->end = walls->listed + row[min(cell_at(walk->centre[0] + chord, wall->cells[0]) + 1, wall->cells[0])];
    }
    return *walk->at++;
}

// A distance that the wall is no nearer than, from a few operations.
FUNCTION float least_distance(const Walls* walls, const WallView* sight) {
    GLOBAL const WallShape* wall = sight->wall;
    const XYZ at = rounded(sight->point);
    if (wall->kind == PLANE_WALL) return at.z;
    if (wall->kind == MESH_WALL) {
        const float centre[3] = {at.x, at.y, at.z};
        int cell = 0;
        float outside = 0.0F;
        for (int axis = 2; axis >= 0; --axis) {
            const float place = centre[axis] * wall->per_cell + 0.5F * (float)wall->cells[axis];
            cell = cell * wall->cells[axis] + min(max(cell_at(place, wall->cells[axis]), 0), wall->cells[axis] - 1);
            outside = max(outside, max(-place, place - (float)wall->cells[axis]));
        }
        return sight->seams != 0
                   ? 0.0F
                   : (max(outside, (float)walls->starts[wall->first_void + (uint)cell]) - 0.002F) / wall->per_cell;
    }
    Point inside;
    for (int axis = 0; axis < 3; ++axis)
        inside.at[axis] = wall->extent[axis] - max(sight->point.at[axis], -sight->point.at[axis]);
    if (wall->kind == TANK_WALL)
        return (float)min(min(inside.at[0], inside.at[1]), wall->extent[2] + sight->point.at[2]);
    const float radius = (float)wall->extent[0];
    return min(fabs((float)inside.at[2]), fabs(sqrt(at.x * at.x + at.y * at.y) - radius) - 1.0e-6F * radius);
}

KERNELS_END
