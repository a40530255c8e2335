// Pairs of triangles, one in each lane: where they are nearest, and the plane that parts them there.
#pragma once

#include "kernels/geometry/collide/volumes.h"

KERNELS_BEGIN

// As they are stored, each about the middle of its mesh.
typedef struct {
    RealLanes still[3][3];
    RealLanes moving[3][3];
} PairLanes;

// Takes the walk's next pairs, and returns how many. Spare lanes repeat the last.
FUNCTION uint next_pair_lanes(const Meshes* meshes, float reach, PairWalk* walk, PairLanes* pairs) {
    uint count = 0;
    for (uint lane = 0; lane < LANES; ++lane) {
        if (count == lane && next_triangles(meshes, reach, walk)) ++count;
        if (count == 0) break;
        for (uint k = 0; k < 9; ++k) {
            pairs->still[k / 3][k % 3].at[lane] = meshes->triangles_a[walk->a].at[k / 3][k % 3];
            pairs->moving[k / 3][k % 3].at[lane] = meshes->triangles_b[walk->b].at[k / 3][k % 3];
        }
    }
    return count;
}

typedef struct {
    Vec still[3];
    Vec moving[3];
} PlacedLanes;

// In the frame of the still mesh, times `unit`.
FUNCTION PlacedLanes placed_lanes(const PairLanes* pairs, const TYPED(Rigid) * by, float unit) {
    PlacedLanes placed;
    for (uint k = 0; k < 3; ++k) {
        const Vec own = vec(pairs->moving[k][0].all, pairs->moving[k][1].all, pairs->moving[k][2].all);
        real at[3];
        for (size_t row = 0; row < 3; ++row)
            at[row] =
                dot_product(own, in_all_lanes(xyz(by->turn[3 * row], by->turn[3 * row + 1], by->turn[3 * row + 2]))) +
                by->shift[row];
        placed.moving[k] = scale(vec(at[0], at[1], at[2]), splat(unit));
        placed.still[k] =
            scale(vec(pairs->still[k][0].all, pairs->still[k][1].all, pairs->still[k][2].all), splat(unit));
    }
    return placed;
}

// The shortest way from the still triangle to the moving one. It is at right angles to `u` and `v`, which are edges or
// 0.
typedef struct {
    real squared;
    Vec from;
    Vec way;
    Vec u;
    Vec v;
} Bridge;

FUNCTION Vec either_vec(ints mask, Vec yes, Vec no) {
    return vec(pick(mask, yes.x, no.x), pick(mask, yes.y, no.y), pick(mask, yes.z, no.z));
}

FUNCTION void keep_shorter(Bridge* bridge, real squared, Vec from, Vec way, Vec u, Vec v) {
    const ints shorter = squared < bridge->squared;
    bridge->squared = lesser(squared, bridge->squared);
    bridge->from = either_vec(shorter, from, bridge->from);
    bridge->way = either_vec(shorter, way, bridge->way);
    bridge->u = either_vec(shorter, u, bridge->u);
    bridge->v = either_vec(shorter, v, bridge->v);
}

FUNCTION real inverse_square(Vec a) { return 1.0F / greater(dot_product(a, a), splat(1e-36F)); }
FUNCTION real up_to_one(real x) { return lesser(greater(x, splat(0.0F)), splat(1.0F)); }

FUNCTION void bridge_to_face(Bridge* bridge, const Vec* face, const Vec* corners, bool is_still) {
    const Vec u = subtract(face[1], face[0]);
    const Vec v = subtract(face[2], face[0]);
    const Vec normal = cross_product(u, v);
    const Vec per_area = scale(normal, inverse_square(normal));
    for (uint k = 0; k < 3; ++k) {
        const Vec offset = subtract(corners[k], face[0]);
        const real along_u = dot_product(offset, cross_product(v, per_area));
        const real along_v = dot_product(offset, cross_product(per_area, u));
        const ints over = lesser(lesser(along_u, along_v), 1.0F - along_u - along_v) > 0.0F;
        if (!any_lane(over)) continue;
        const Vec way = scale(normal, dot_product(offset, per_area) * (is_still ? 1.0F : -1.0F));
        keep_shorter(bridge, pick(over, dot_product(way, way), splat(FAR_AWAY)),
                     is_still ? subtract(corners[k], way) : corners[k], way, zero_vec(), zero_vec());
    }
}

FUNCTION Vec without_part_along(Vec a, Vec line) {
    return add_scaled(a, line, -dot_product(a, line) * inverse_square(line));
}

// For triangles that do not pass through each other.
FUNCTION Bridge bridge_of(const PlacedLanes* placed) {
    Bridge bridge = {splat(FAR_AWAY), zero_vec(), zero_vec(), zero_vec(), zero_vec()};
    Vec edges[3];
    real per_length[3];
    for (uint j = 0; j < 3; ++j) {
        edges[j] = subtract(placed->moving[(j + 1) % 3], placed->moving[j]);
        per_length[j] = inverse_square(edges[j]);
    }
    for (uint i = 0; i < 3; ++i) {
        const Vec u = subtract(placed->still[(i + 1) % 3], placed->still[i]);
        const real per_u = inverse_square(u);
        for (uint j = 0; j < 3; ++j) {
            const Vec offset = subtract(placed->moving[j], placed->still[i]);
            const Vec normal = cross_product(u, edges[j]);
            const real first = up_to_one(dot_product(cross_product(offset, edges[j]), normal) * inverse_square(normal));
            const real along_v = up_to_one(-dot_product(add_scaled(offset, u, -first), edges[j]) * per_length[j]);
            const Vec to_moving = add_scaled(offset, edges[j], along_v);
            const real along_u = up_to_one(dot_product(to_moving, u) * per_u);
            const Vec way = add_scaled(to_moving, u, -along_u);
            keep_shorter(&bridge, dot_product(way, way), add_scaled(placed->still[i], u, along_u), way,
                         vec_where(along_u * (1.0F - along_u) > 0.0F, u),
                         vec_where(along_v * (1.0F - along_v) > 0.0F, edges[j]));
        }
    }
    bridge_to_face(&bridge, placed->still, placed->moving, true);
    bridge_to_face(&bridge, placed->moving, placed->still, false);
    return bridge;
}

// Rounding tilts a short way, and a tilted plane would cut the far ends of long edges. So it is set square to them.
FUNCTION Vec normal_of(const Bridge* bridge) {
    const Vec second = without_part_along(bridge->v, bridge->u);
    const ints is_across = dot_product(second, second) > 1e-9F * dot_product(bridge->v, bridge->v);
    const Vec way = without_part_along(without_part_along(bridge->way, bridge->u), vec_where(is_across, second));
    return scale(way, square_root(inverse_square(way)));
}

KERNELS_END
