// Proves two trees of pieces apart. GJK looks for a plane between two convex pieces, and stops at the first that leaves
// room enough. That plane is the proof, so GJK's own rounding can only make it give up.
#pragma once

#include "kernels/geometry/collide/triangles.h"
#include "kernels/plan/arm/pieces.h"

KERNELS_BEGIN

#define ROOMY 0U
#define TIGHT 1U    // within the margin
#define BLOCKED 2U  // within the least distance that is worth a proof

#define MOST_WAITING_PIECES 160U

typedef struct {
    GLOBAL const Piece* first;
    GLOBAL const Piece* second;
    GLOBAL const float* points;
    TYPED(Rigid) onto;  // from the second's frame to the first's
    TYPED(Rigid) back;
    float margin;
    float least;
    XYZ way;  // from the second to the first, where the last pair ended
} PieceTrees;

typedef struct {
    TYPED(Tri) corners;
    uint count;
} GjkSimplex;

// Cuts a triangle down to its part that is nearest the origin, and returns that point.
FUNCTION XYZ cut_triangle(GjkSimplex* simplex) {
    const TYPED(Tri) whole = simplex->corners;
    const XYZ weights = nearest_weights(&whole, xyz(0.0F, 0.0F, 0.0F));
    simplex->count = 0;
    if (weights.x > 0) simplex->corners.at[simplex->count++] = whole.at[0];
    if (weights.y > 0) simplex->corners.at[simplex->count++] = whole.at[1];
    if (weights.z > 0) simplex->corners.at[simplex->count++] = whole.at[2];
    const XYZ nearest = whole.at[0] * weights.x + whole.at[1] * weights.y + whole.at[2] * weights.z;
    // Beside a large piece, that sum has too few digits for a direction.
    const XYZ edge = simplex->corners.at[1] - simplex->corners.at[0];
    if (simplex->count < 3)
        return simplex->count == 1 ? nearest : nearest - edge * (dot3(nearest, edge) / (squared(edge) + 1e-36F));
    const XYZ normal = cross3(edge, whole.at[2] - whole.at[0]);
    return normal * (dot3(nearest, normal) / (squared(normal) + 1e-36F));
}

// Takes in a corner, and returns the new point nearest the origin.
FUNCTION XYZ grow_simplex(GjkSimplex* simplex, XYZ corner) {
    if (simplex->count == 0) {
        simplex->corners.at[simplex->count++] = corner;
        return corner;
    }
    const GjkSimplex old = *simplex;
    XYZ nearest = xyz(0.0F, 0.0F, 0.0F);
    float least = FAR_AWAY;
    for (uint k = 0; k < (old.count == 3 ? 3U : 1U); ++k) {
        GjkSimplex face = {{{corner, old.corners.at[k], old.corners.at[(k + 1) % old.count]}}, 3};
        if (old.count == 3) {
            const XYZ normal = cross3(face.corners.at[1] - corner, face.corners.at[2] - corner);
            if (dot3(corner, normal) * dot3(old.corners.at[(k + 2) % 3] - corner, normal) < 0) continue;
        }
        const XYZ point = cut_triangle(&face);
        if (squared(point) >= least) continue;
        least = squared(point);
        nearest = point;
        *simplex = face;
    }
    return nearest;
}

FUNCTION uint separate_pieces(PieceTrees* trees, GLOBAL const Piece* a, GLOBAL const Piece* b) {
    const float radii = a->radius + b->radius;
    GjkSimplex simplex = {{{trees->way, trees->way, trees->way}}, 0};
    XYZ way = trees->way;
    float upper = FAR_AWAY;
    for (uint step = 0; step < 32; ++step) {
        const XYZ corner = furthest_of_piece(a, trees->points, -way) -
                           carried(&trees->onto, furthest_of_piece(b, trees->points, turned(&trees->back, way)));
        const float lower = dot3(corner, way) - radii;
        if (lower > trees->margin) trees->way = way;
        if (lower > trees->margin) return ROOMY;
        if (lower > trees->least && upper < trees->margin) return TIGHT;
        const XYZ nearest = grow_simplex(&simplex, corner);
        const float distance = sqrt(squared(nearest));
        if (!(distance - radii > trees->least)) return BLOCKED;
        if (distance - radii >= upper && step > 8) break;
        upper = distance - radii;
        way = nearest * (1.0F / distance);
    }
    return TIGHT;
}

FUNCTION uint separate_trees(PieceTrees* trees, uint first, uint second) {
    uint waiting[MOST_WAITING_PIECES][2];
    waiting[0][0] = first;
    waiting[0][1] = second;
    for (uint count = 1; count > 0;) {
        first = waiting[--count][0];
        second = waiting[count][1];
        GLOBAL const Piece* a = trees->first + first;
        GLOBAL const Piece* b = trees->second + second;
        const uint verdict = separate_pieces(trees, a, b);
        if (verdict == ROOMY) continue;
        const float tolerance = larger(trees->least, verdict == TIGHT ? 0.5F * trees->margin : 0.0F);
        if (a->hollow <= tolerance && b->hollow <= tolerance) return verdict;
        const bool opens_first = b->hollow <= tolerance || (a->hollow > tolerance && a->size > b->size);
        GLOBAL const Piece* opened = opens_first ? a : b;
        if (count + opened->count > MOST_WAITING_PIECES) return TIGHT;
        for (uint child = opened->first; child < opened->first + opened->count; ++child) {
            waiting[count][0] = opens_first ? child : first;
            waiting[count++][1] = opens_first ? second : child;
        }
    }
    return ROOMY;
}

KERNELS_END
