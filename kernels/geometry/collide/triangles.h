// Two triangles: whether they meet, as far as rounding lets that be known, and where they are nearest.
#pragma once

#include "kernels/core/xyz.h"

KERNELS_BEGIN

ANY_PRECISION struct Tri { XYZ at[3]; };

#define APART 0U
#define MEETING 1U
#define DOUBTFUL 2U

// Bit 0 for surely positive, and bit 1 for surely negative.
FUNCTION uint sure_sign(float value, float error) { return (uint)(value > error) | (uint)(value < -error) << 1U; }

FUNCTION bool is_parted_along(const TYPED(Tri) * a, const TYPED(Tri) * b, XYZ axis, float error) {
    float least = FAR_AWAY;
    float most = -FAR_AWAY;
    for (uint k = 0; k < 9; ++k) {
        const float way = dot3(b->at[k / 3] - a->at[k % 3], axis);
        least = smaller(least, way);
        most = larger(most, way);
    }
    return larger(least, -most) > 3 * error * (fabs(axis.x) + fabs(axis.y) + fabs(axis.z)) + 1e-30F;
}

// Triangles meet where an edge of one meets the other. No corner is further than `error` from its true place, and the
// coordinates are of the order of 1.
FUNCTION uint meeting_of(const TYPED(Tri) * a, const TYPED(Tri) * b, float error) {
    XYZ edges_a[3];
    XYZ edges_b[3];
    float longest = 0;
    for (uint k = 0; k < 3; ++k) {
        edges_a[k] = a->at[(k + 1) % 3] - a->at[k];
        edges_b[k] = b->at[(k + 1) % 3] - b->at[k];
        longest = larger(longest, larger(squared(edges_a[k]), squared(edges_b[k])));
    }
    longest = sqrt(longest) + 2 * error;
    const float widest = sqrt(squared(b->at[0] - a->at[0])) + 2 * longest;
    const float doubt = 2 * error * longest * (longest + 3 * widest);
    const XYZ normal_a = cross3(edges_a[0], edges_a[1]);
    const XYZ normal_b = cross3(edges_b[0], edges_b[1]);
    uint sides_a[3];
    uint sides_b[3];
    for (uint k = 0; k < 3; ++k) {
        sides_a[k] = sure_sign(dot3(a->at[k] - b->at[0], normal_b), doubt);
        sides_b[k] = sure_sign(dot3(b->at[k] - a->at[0], normal_a), doubt);
    }
    if (((sides_a[0] & sides_a[1] & sides_a[2]) | (sides_b[0] & sides_b[1] & sides_b[2])) != 0) return APART;

    uint turns[3][3];
    for (uint i = 0; i < 3; ++i) {
        for (uint j = 0; j < 3; ++j)
            turns[i][j] = sure_sign(dot3(cross3(edges_a[i], edges_b[j]), b->at[j] - a->at[i]), doubt);
    }
    bool all_miss = true;
    for (uint k = 0; k < 6; ++k) {
        const uint i = k % 3;
        const uint from = k < 3 ? sides_a[i] : sides_b[i];
        const uint to = k < 3 ? sides_a[(i + 1) % 3] : sides_b[(i + 1) % 3];
        const uint first = k < 3 ? turns[i][0] : turns[0][i];
        const uint second = k < 3 ? turns[i][1] : turns[1][i];
        const uint third = k < 3 ? turns[i][2] : turns[2][i];
        if ((from | to) == 3 && (first & second & third) != 0) return MEETING;
        all_miss = all_miss && ((from & to) != 0 || (first | second | third) == 3);
    }
    // Those in one plane are parted within it.
    for (uint k = 0; k < 6 && !all_miss; ++k)
        all_miss =
            is_parted_along(a, b, k < 3 ? cross3(normal_a, edges_a[k % 3]) : cross3(normal_b, edges_b[k % 3]), error);
    return all_miss ? APART : DOUBTFUL;
}

ANY_PRECISION struct Nearest {
    XYZ on_a, on_b;
    scalar squared;
};

GENERIC void keep_nearer(TYPED(Nearest) * nearest, XYZ on_a, XYZ on_b) {
    const scalar distance = squared(on_b - on_a);
    if (distance >= nearest->squared) return;
    nearest->on_a = on_a;
    nearest->on_b = on_b;
    nearest->squared = distance;
}

// Edges from `a` along `u` and from `b` along `v`. The cross products keep nearly parallel ones accurate.
GENERIC void keep_nearer_on_edges(TYPED(Nearest) * nearest, XYZ a, XYZ u, XYZ b, XYZ v) {
    const XYZ way = b - a;
    const XYZ normal = cross3(u, v);
    const scalar first = share_of(dot3(cross3(way, v), normal), squared(normal));
    const XYZ along_b = v * share_of(dot3(u * first - way, v), squared(v));
    keep_nearer(nearest, a + u * share_of(dot3(way + along_b, u), squared(u)), b + along_b);
}

// The foot of a point that is over the triangle, or else a corner.
GENERIC XYZ foot_or_corner(const TYPED(Tri) * tri, XYZ point) {
    const XYZ u = tri->at[1] - tri->at[0];
    const XYZ v = tri->at[2] - tri->at[0];
    const XYZ way = point - tri->at[0];
    const XYZ normal = cross3(u, v);
    const scalar along_u = dot3(cross3(way, v), normal);
    const scalar along_v = dot3(cross3(u, way), normal);
    const scalar whole = squared(normal);
    if (along_u <= 0 || along_v <= 0 || along_u + along_v >= whole) return tri->at[0];
    return tri->at[0] + u * (along_u / whole) + v * (along_v / whole);
}

// The barycentric coordinates of the triangle's nearest point. It may have no area.
GENERIC XYZ nearest_weights(const TYPED(Tri) * tri, XYZ point) {
    const XYZ normal = cross3(tri->at[1] - tri->at[0], tri->at[2] - tri->at[0]);
    scalar over[3];
    for (uint k = 0; k < 3; ++k) {
        const XYZ from = tri->at[(k + 1) % 3];
        over[k] = dot3(cross3(tri->at[(k + 2) % 3] - from, point - from), normal);
    }
    if (over[0] > 0 && over[1] > 0 && over[2] > 0)
        return xyz(over[0], over[1], over[2]) * (1 / (over[0] + over[1] + over[2]));
    scalar weights[3] = {1, 0, 0};
    scalar least = INFINITY;
    for (uint k = 0; k < 3; ++k) {
        if (over[k] > 0) continue;
        const XYZ from = tri->at[(k + 1) % 3];
        const XYZ edge = tri->at[(k + 2) % 3] - from;
        const scalar share = share_of(dot3(point - from, edge), squared(edge));
        const scalar distance = squared(point - from - edge * share);
        if (distance >= least) continue;
        least = distance;
        weights[k] = 0;
        weights[(k + 1) % 3] = 1 - share;
        weights[(k + 2) % 3] = share;
    }
    return xyz(weights[0], weights[1], weights[2]);
}

GENERIC XYZ nearest_on_triangle(const TYPED(Tri) * tri, XYZ point) {
    const XYZ weights = nearest_weights(tri, point);
    return tri->at[0] + (tri->at[1] - tri->at[0]) * weights.y + (tri->at[2] - tri->at[0]) * weights.z;
}

// For triangles that do not pass through each other.
GENERIC TYPED(Nearest) nearest_of(const TYPED(Tri) * a, const TYPED(Tri) * b) {
    TYPED(Nearest) nearest = {a->at[0], b->at[0], squared(b->at[0] - a->at[0])};
    for (uint i = 0; i < 3; ++i) {
        keep_nearer(&nearest, a->at[i], foot_or_corner(b, a->at[i]));
        keep_nearer(&nearest, foot_or_corner(a, b->at[i]), b->at[i]);
        for (uint j = 0; j < 3; ++j) {
            keep_nearer_on_edges(&nearest, a->at[i], a->at[(i + 1) % 3] - a->at[i], b->at[j],
                                 b->at[(j + 1) % 3] - b->at[j]);
        }
    }
    return nearest;
}

KERNELS_END
