// Hierarchies of bounding volumes with eight children to a node, and the walk through the pairs of two of them.
//
// Every volume is a box with a radius around it. An OBB has no radius, an AABB also has its mesh's axes, and a swept
// rectangle has no thickness. One volume is set against all the children of another at once.
#pragma once

#include "kernels/core/vec.h"
#include "kernels/geometry/collide/triangles.h"

KERNELS_BEGIN

#define CHILDREN 8U
#define VOLUME_LEVELS 15U
#define TRIANGLE_BIT 0x80000000U

// A volume's number is 8 times its node's, plus its place. Volume 0 holds the whole mesh.
typedef struct {
    uint below[CHILDREN];  // a node, or TRIANGLE_BIT and a triangle
    float size[CHILDREN];  // the larger of a pair is opened; negative for a triangle
    float centre[3][CHILDREN];
    float axes[6][CHILDREN];  // the first two
    float reach[3][CHILDREN];
    float radius[CHILDREN];  // -FAR_AWAY in an empty place
    float unused[CHILDREN];
} VolumeNode;

typedef struct {
    float at[3][3];
} StoredTri;

// Two meshes in a pose, each about its own middle.
typedef struct {
    TYPED(Rigid) to_a;
    TYPED(Rigid) to_b;
    float slack;  // more than rounding can add to a gap
    float unit;   // a power of two that brings lengths near 1
} Relation;

typedef struct {
    GLOBAL const VolumeNode* nodes_a;
    GLOBAL const VolumeNode* nodes_b;
    GLOBAL const StoredTri* triangles_a;
    GLOBAL const StoredTri* triangles_b;
    Relation relation;
} Meshes;

typedef struct {
    Vec centre;
    Vec axes[3];
    real reach[3];
    real radius;
} Volumes;

FUNCTION real magnitude(real x) { return as_real(as_uints(x) & 0x7fffffffU); }
FUNCTION real within(real x, real reach) { return lesser(greater(x, -reach), reach); }
FUNCTION Vec in_all_lanes(XYZ v) { return vec(splat(v.x), splat(v.y), splat(v.z)); }

FUNCTION Volumes load_volumes(GLOBAL const VolumeNode* node, uint first) {
    Volumes volumes;
    volumes.centre = load_vec(node->centre[0] + first, CHILDREN);
    volumes.axes[0] = load_vec(node->axes[0] + first, CHILDREN);
    volumes.axes[1] = load_vec(node->axes[3] + first, CHILDREN);
    volumes.axes[2] = cross_product(volumes.axes[0], volumes.axes[1]);
    for (uint k = 0; k < 3; ++k) volumes.reach[k] = REAL_AT(node->reach[k] + first);
    volumes.radius = REAL_AT(node->radius + first);
    return volumes;
}

FUNCTION Volumes carried_volume(GLOBAL const VolumeNode* nodes, uint number, const TYPED(Rigid) * by) {
    GLOBAL const VolumeNode* node = nodes + number / CHILDREN;
    const uint at = number % CHILDREN;
    Volumes volume;
    volume.centre = in_all_lanes(carried(by, xyz(node->centre[0][at], node->centre[1][at], node->centre[2][at])));
    volume.axes[0] = in_all_lanes(turned(by, xyz(node->axes[0][at], node->axes[1][at], node->axes[2][at])));
    volume.axes[1] = in_all_lanes(turned(by, xyz(node->axes[3][at], node->axes[4][at], node->axes[5][at])));
    volume.axes[2] = cross_product(volume.axes[0], volume.axes[1]);
    for (uint k = 0; k < 3; ++k) volume.reach[k] = splat(node->reach[k][at]);
    volume.radius = splat(node->radius[at]);
    return volume;
}

FUNCTION real reach_along(const Volumes* box, real x, real y, real z) {
    return box->reach[0] * magnitude(x) + box->reach[1] * magnitude(y) + box->reach[2] * magnitude(z);
}

// No more than the distance, since the gap along any direction is not. To tell whether volumes overlap, the directions
// are their axes and those across two edges. To measure, one that joins two near points is better than the latter.
FUNCTION real least_gap(const Volumes* a, const Volumes* b, bool measuring) {
    const Vec way = subtract(b->centre, a->centre);
    real turn[3][3];
    real in_a[3];
    real in_b[3];
    for (uint i = 0; i < 3; ++i) {
        in_a[i] = dot_product(way, a->axes[i]);
        in_b[i] = dot_product(way, b->axes[i]);
        for (uint j = 0; j < 3; ++j) turn[i][j] = dot_product(a->axes[i], b->axes[j]);
    }
    real gap = splat(-FAR_AWAY);
    for (uint i = 0; i < 3; ++i) {
        gap = greater(gap, magnitude(in_a[i]) - a->reach[i] - reach_along(b, turn[i][0], turn[i][1], turn[i][2]));
        gap = greater(gap, magnitude(in_b[i]) - b->reach[i] - reach_along(a, turn[0][i], turn[1][i], turn[2][i]));
    }
    if (measuring) {
        real on_a[3];
        real on_b[3];
        real line[3];
        for (uint i = 0; i < 3; ++i) on_a[i] = within(in_a[i], a->reach[i]);
        for (uint j = 0; j < 3; ++j)
            on_b[j] = within(turn[0][j] * on_a[0] + turn[1][j] * on_a[1] + turn[2][j] * on_a[2] - in_b[j], b->reach[j]);
        for (uint i = 0; i < 3; ++i) {
            const real point = turn[i][0] * on_b[0] + turn[i][1] * on_b[1] + turn[i][2] * on_b[2] + in_a[i];
            line[i] = point - within(point, a->reach[i]);
        }
        const Vec along_line = vec(line[0], line[1], line[2]);
        const real parted = dot_product(along_line, vec(in_a[0], in_a[1], in_a[2])) -
                            reach_along(a, line[0], line[1], line[2]) -
                            reach_along(b, dot_product(along_line, vec(turn[0][0], turn[1][0], turn[2][0])),
                                        dot_product(along_line, vec(turn[0][1], turn[1][1], turn[2][1])),
                                        dot_product(along_line, vec(turn[0][2], turn[1][2], turn[2][2])));
        gap = greater(gap, over_root(parted, dot_product(along_line, along_line) + 1e-36F));
    } else {
        for (uint i = 0; i < 3; ++i) {
            for (uint j = 0; j < 3; ++j) {
                const uint i1 = (i + 1) % 3;
                const uint i2 = (i + 2) % 3;
                const uint j1 = (j + 1) % 3;
                const uint j2 = (j + 2) % 3;
                const real parted = magnitude(in_a[i2] * turn[i1][j] - in_a[i1] * turn[i2][j]) -
                                    a->reach[i1] * magnitude(turn[i2][j]) - a->reach[i2] * magnitude(turn[i1][j]) -
                                    b->reach[j1] * magnitude(turn[i][j2]) - b->reach[j2] * magnitude(turn[i][j1]);
                gap = greater(gap, parted);
            }
        }
    }
    return gap - a->radius - b->radius;
}

// The gaps from the children of the larger of two volumes to the other.
typedef struct {
    float gaps[CHILDREN];
    uint near;   // a bit for each that is within reach
    uint first;  // the number of the first child
    bool of_a;
} Opened;

FUNCTION uint below_of(GLOBAL const VolumeNode* nodes, uint volume) {
    return nodes[volume / CHILDREN].below[volume % CHILDREN];
}

FUNCTION bool are_triangles(const Meshes* meshes, uint a, uint b) {
    return (below_of(meshes->nodes_a, a) & below_of(meshes->nodes_b, b) & TRIANGLE_BIT) != 0;
}

// With a reach of 0 it only looks for overlaps.
FUNCTION Opened open_volumes(const Meshes* meshes, uint a, uint b, float reach) {
    Opened opened;
    opened.of_a = meshes->nodes_a[a / CHILDREN].size[a % CHILDREN] >= meshes->nodes_b[b / CHILDREN].size[b % CHILDREN];
    GLOBAL const VolumeNode* nodes = opened.of_a ? meshes->nodes_a : meshes->nodes_b;
    const uint node = below_of(nodes, opened.of_a ? a : b);
    const Volumes other = carried_volume(opened.of_a ? meshes->nodes_b : meshes->nodes_a, opened.of_a ? b : a,
                                         opened.of_a ? &meshes->relation.to_a : &meshes->relation.to_b);
    opened.first = node * CHILDREN;
    opened.near = 0;
    for (uint first = 0; first < CHILDREN; first += LANES) {
        const Volumes children = load_volumes(nodes + node, first);
        RealLanes gaps;
        gaps.all = least_gap(&children, &other, reach > 0) - meshes->relation.slack;
        opened.near |= lane_bits(gaps.all <= splat(reach)) << first;
        for (uint k = 0; k < LANES; ++k) opened.gaps[first + k] = gaps.at[k];
    }
    return opened;
}

// Any distance is less, and an empty place is further.
#define ANY_REACH 1e29F

typedef struct {
    uint a, b;
    float gap;
} VolumePair;

typedef struct {
    VolumePair waiting[2 * VOLUME_LEVELS * (CHILDREN - 1) + 1];
    uint count;
    uint a, b;  // the triangles last come to
} PairWalk;

FUNCTION void start_pair_walk(PairWalk* walk) {
    const VolumePair roots = {0, 0, 0};
    walk->waiting[0] = roots;
    walk->count = 1;
}

// Goes on, nearest first, to the next two triangles whose volumes are within reach. The reach may shrink on the way.
FUNCTION bool next_triangles(const Meshes* meshes, float reach, PairWalk* walk) {
    uint count = walk->count;
    while (count > 0) {
        const VolumePair pair = walk->waiting[--count];
        if (pair.gap > reach) continue;
        if (are_triangles(meshes, pair.a, pair.b)) {
            walk->a = below_of(meshes->nodes_a, pair.a) & ~TRIANGLE_BIT;
            walk->b = below_of(meshes->nodes_b, pair.b) & ~TRIANGLE_BIT;
            walk->count = count;
            return true;
        }
        const Opened opened = open_volumes(meshes, pair.a, pair.b, reach);
        const uint floor = count;
        for (uint near = opened.near; near != 0; near &= near - 1) {
            const uint child = lowest_bit(near);
            const VolumePair next = {opened.of_a ? opened.first + child : pair.a,
                                     opened.of_a ? pair.b : opened.first + child, opened.gaps[child]};
            uint place = count++;
            for (; place > floor && walk->waiting[place - 1].gap < next.gap; --place)
                walk->waiting[place] = walk->waiting[place - 1];
            walk->waiting[place] = next;
        }
    }
    walk->count = 0;
    return false;
}

// In the first mesh's frame, times `unit`.
FUNCTION void load_triangles(const Meshes* meshes, uint a, uint b, TYPED(Tri) * of_a, TYPED(Tri) * of_b) {
    for (uint k = 0; k < 3; ++k) {
        of_a->at[k] = xyz_at(meshes->triangles_a[a].at[k]) * meshes->relation.unit;
        of_b->at[k] = carried(&meshes->relation.to_a, xyz_at(meshes->triangles_b[b].at[k])) * meshes->relation.unit;
    }
}

FUNCTION uint meeting_at(const Meshes* meshes, uint a, uint b) {
    TYPED(Tri) of_a;
    TYPED(Tri) of_b;
    load_triangles(meshes, a, b, &of_a, &of_b);
    return meeting_of(&of_a, &of_b, 0.25F * meshes->relation.slack * meshes->relation.unit);
}

FUNCTION float distance_at(const Meshes* meshes, uint a, uint b) {
    TYPED(Tri) of_a;
    TYPED(Tri) of_b;
    load_triangles(meshes, a, b, &of_a, &of_b);
    return sqrt(nearest_of(&of_a, &of_b).squared) / meshes->relation.unit;
}

KERNELS_END
