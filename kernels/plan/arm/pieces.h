// The convex pieces that links and obstacles are made of, and the groups that bound them.
#pragma once

#include "kernels/core/vec.h"
#include "kernels/core/xyz.h"

KERNELS_BEGIN

#define ALIGNED_PIECE 0U  // a box along the axes: a group, or without extents a sphere
#define BOX_PIECE 1U
#define CYLINDER_PIECE 2U
#define TRIANGLE_PIECE \
    3U  // its corners are (0, 0), (extent 0, 0) and (extent 1, extent 2), with the first edge longest

typedef struct {
    float at[3];
    float radius;  // by which it is swollen
    float extent[3];
    uint kind;
    float axes[9];
    uint first;  // of its children
    uint count;
    uint hull;  // the first of the tiled points whose convex hull bounds a group more tightly
    uint hull_count;
    float hollow;  // about how far that hull stands off what it bounds
    float size;
    uint owner;  // the obstacle that it belongs to
} Piece;

FUNCTION real beyond(real x, float extent) { return greater(as_real(as_ints(x) & 0x7fffffff) - extent, splat(0.0F)); }

FUNCTION real along_axis(GLOBAL const float* axis, Vec v) { return v.x * axis[0] + v.y * axis[1] + v.z * axis[2]; }

// In the plane, from the segment between the origin and (u, v).
FUNCTION real squared_off_edge(real x, real y, float u, float v) {
    const real share = lesser(greater((x * u + y * v) * (1.0F / (u * u + v * v + 1e-30F)), splat(0.0F)), splat(1.0F));
    return (x - share * u) * (x - share * u) + (y - share * v) * (y - share * v);
}

// Without its radius; 0 inside.
FUNCTION real squared_gap_to(GLOBAL const Piece* piece, Vec point) {
    Vec own = vec(point.x - piece->at[0], point.y - piece->at[1], point.z - piece->at[2]);
    GLOBAL const float* extent = piece->extent;
    if (piece->kind != ALIGNED_PIECE)
        own = vec(along_axis(piece->axes, own), along_axis(piece->axes + 3, own), along_axis(piece->axes + 6, own));
    if (piece->kind <= BOX_PIECE) {
        const Vec out = vec(beyond(own.x, extent[0]), beyond(own.y, extent[1]), beyond(own.z, extent[2]));
        return dot_product(out, out);
    }
    if (piece->kind == CYLINDER_PIECE) {
        const real radial = greater(square_root(own.x * own.x + own.y * own.y) - extent[0], splat(0.0F));
        const real axial = beyond(own.z, extent[2]);
        return radial * radial + axial * axial;
    }
    const real back = extent[0] - own.x;
    const real off = lesser(
        lesser(squared_off_edge(own.x, own.y, extent[0], 0.0F), squared_off_edge(own.x, own.y, extent[1], extent[2])),
        squared_off_edge(back, own.y, extent[0] - extent[1], extent[2]));
    const ints over = (own.y > 0.0F) & (own.y * extent[1] <= own.x * extent[2]) &
                      (own.y * (extent[0] - extent[1]) <= back * extent[2]) & (own.y <= extent[2]) & (own.x >= 0.0F) &
                      (back >= 0.0F);
    return own.z * own.z + pick(over, splat(0.0F), off);
}

// The points are padded to whole lanes by repeating one.
FUNCTION XYZ furthest_of_points(GLOBAL const float* points, uint first, uint count, XYZ way) {
    RealLanes most = {splat(-FAR_AWAY)};
    UintLanes starts = {splat_uint(first)};
    for (uint start = first; start < first + count; start += LANES) {
        const real reach = dot_product(load_vec(points + tiled(start, 3), TILE), splat_vec(way.x, way.y, way.z));
        starts.all = pick(reach > most.all, splat_uint(start), starts.all);
        most.all = greater(reach, most.all);
    }
    float top = most.at[0];
    for (uint lane = 1; lane < LANES; ++lane) top = larger(top, most.at[lane]);
    const uint lane = lowest_bit(lane_bits(most.all >= top));
    GLOBAL const float* at = points + tiled(starts.at[lane] + lane, 3);
    return xyz(at[0], at[TILE], at[TILE + TILE]);
}

// Its support point, without its radius.
FUNCTION XYZ furthest_of_piece(GLOBAL const Piece* piece, GLOBAL const float* points, XYZ way) {
    if (piece->hull_count > 0) return furthest_of_points(points, piece->hull, piece->hull_count, way);
    GLOBAL const float* extent = piece->extent;
    const XYZ u = xyz_at(piece->axes);
    const XYZ v = xyz_at(piece->axes + 3);
    const XYZ w = xyz_at(piece->axes + 6);
    const XYZ own = xyz(dot3(u, way), dot3(v, way), dot3(w, way));
    XYZ tip =
        xyz(own.x < 0 ? -extent[0] : extent[0], own.y < 0 ? -extent[1] : extent[1], own.z < 0 ? -extent[2] : extent[2]);
    if (piece->kind == CYLINDER_PIECE) {
        const float scale = extent[0] / sqrt(own.x * own.x + own.y * own.y + 1e-36F);
        tip = xyz(own.x * scale, own.y * scale, tip.z);
    } else if (piece->kind == TRIANGLE_PIECE) {
        tip = xyz(own.x > 0 ? extent[0] : 0.0F, 0.0F, 0.0F);
        if (own.x * extent[1] + own.y * extent[2] > own.x * tip.x) tip = xyz(extent[1], extent[2], 0.0F);
    }
    return xyz_at(piece->at) + u * tip.x + v * tip.y + w * tip.z;
}

KERNELS_END
