// A body that slides on a floor of several parts sinks in a little, and so would meet the side of the next part. That
// contact is hidden where the plane that the body already lies on parts the two.
#pragma once

#include "kernels/solvers/rigid/pair.h"

KERNELS_BEGIN

// How far a body, or a piece of a wall, reaches from its centre along a direction.
FUNCTION float extent_along(const Geometry* geometry, GLOBAL const SolverBody* body, uint piece, XYZ direction) {
    const XYZ way = in_own(body, direction);
    float most = -FAR_AWAY;
    if (body->shape == NONE) {
        GLOBAL const WallPiece* own = geometry->pieces + piece;
        if (own->kind == PLANE_PIECE) return FAR_AWAY;
        for (uint k = 0; k < (own->kind == EDGE_PIECE ? 2U : 3U); ++k)
            most = larger(most, dot3(xyz_at(own->at[k]), way));
        return most;
    }
    const ShapeView view = shape_view_in(geometry, body);
    for (uint k = 0; k < view.shape->sample_count; ++k) {
        GLOBAL const SamplePoint* sample = view.samples + k;
        const float extent = dot3(xyz_at(sample->at), way) + sample->radius;
        if (sample->count == 0) most = larger(most, extent);
        if (extent <= most) k += sample->count;
    }
    return most;
}

// A contact as one of its bodies sees it.
typedef struct {
    XYZ arm;
    XYZ out;
} LocalContact;

// The sine of the sharpest crease that counts as part of a smooth curve: 12 degrees, a little over a circle of 32
// sides.
#define SHARPEST_CREASE 0.21F

// Whether the contact has another normal than the support, and lies about in its plane. The next face of a curve is no
// seam, however little it rises.
FUNCTION bool may_hide(const Geometry* geometry, GLOBAL const SolverBody* body, LocalContact support,
                       GLOBAL const SolverBody* other, uint piece, LocalContact contact, float gap) {
    const float bend = other->shape == NONE && geometry->pieces[piece].kind == TRIANGLE_PIECE ? SHARPEST_CREASE : 2e-3F;
    return squared(support.out - contact.out) > bend * bend &&
           dot3(contact.arm - support.arm, support.out) > -FLUSH * body->core - larger(gap, 0.0F);
}

// Whether the support's plane has all of the body on one side, and all of the other on the other.
FUNCTION bool parts(const Geometry* geometry, GLOBAL const SolverBody* body, LocalContact support,
                    GLOBAL const SolverBody* other, uint piece, XYZ to_other) {
    const float flush = FLUSH * body->core;
    const float level = dot3(support.arm, support.out);
    return dot3(to_other, support.out) - extent_along(geometry, other, piece, -support.out) > level - flush &&
           extent_along(geometry, body, 0, support.out) < level + flush;
}

// The points of a pair that a support of one of its bodies hides. Those that bear no load have to close, unless it is
// `firm`. Those that were handed one have to close while it is `still`.
FUNCTION uint hidden_by(const RigidStep* step, const Geometry* geometry, GLOBAL const SolverBody* a,
                        GLOBAL const SolverBody* b, uint piece, GLOBAL const Manifold* manifold, uint count, bool of_a,
                        LocalContact support, bool firm, bool still) {
    GLOBAL const SolverBody* body = of_a ? a : b;
    const XYZ to_b = -way_between(step, a, b);
    const float sign = of_a ? 1.0F : -1.0F;
    uint hidden = 0;
    for (uint k = 0; k < count; ++k) {
        GLOBAL const ContactPoint* point = manifold->points + k;
        const XYZ arm = xyz_at(point->at);
        const LocalContact contact = {of_a ? arm : arm - to_b, xyz_at(point->normal) * sign};
        if (!may_hide(geometry, body, support, of_a ? b : a, piece, contact, point->gap)) continue;
        const XYZ velocity = velocity_against(a, b, to_b, arm) * sign;
        const float closing = dot3(velocity, contact.out);
        const float slowest = SLOWEST * gentle_speed(a, b);
        // A corner that tips onto the plane does need the part under it.
        const bool tips = geometry->shapes[body->shape].kind != ROUND_SHAPE &&
                          dot3(velocity, support.out) > larger(closing / 2, slowest);
        const bool yields = is_loaded(step, a, b, point) ? still && closing > slowest : firm || closing > slowest;
        if (yields && !tips) hidden |= 1U << k;
    }
    return hidden != 0 && parts(geometry, body, support, of_a ? b : a, piece, to_b * sign) ? hidden : 0U;
}

// The pairs of each body are those `listed` from its start on.
KERNEL hide_seams(ITEMS, RigidStep step, READS(BodyPair) pairs, READS(SolverBody) solver_bodies, READS(Shape) shapes,
                  READS(float) numbers, READS(uint) words, READS(SamplePoint) samples, READS(WallPiece) pieces,
                  READS(uint) starts, READS(uint) listed, READS(Manifold) manifolds, READS(uint) counts,
                  WRITES(uint) marks) {
    const Geometry geometry = {shapes, numbers, words, samples, pieces};
    FOR_EACH_ITEM(i) {
        if ((marks[i] & SEAM_PAIR) == 0) continue;
        const BodyPair pair = pairs[i];
        GLOBAL const SolverBody* a = solver_bodies + pair.a;
        GLOBAL const SolverBody* b = solver_bodies + pair.b;
        uint hidden = 0;
        for (uint side = 0; side < 2; ++side) {
            const uint index = side == 0 ? pair.a : pair.b;
            if (solver_bodies[index].inverse_mass == 0) continue;
            const float flush = FLUSH * solver_bodies[index].core;
            for (uint entry = starts[index]; entry < starts[index + 1]; ++entry) {
                const uint j = listed[entry];
                for (uint m = 0; m < counts[j]; ++m) {
                    GLOBAL const ContactPoint* rest = manifolds[j].points + m;
                    if (rest->gap > flush) continue;
                    GLOBAL const SolverBody* first = solver_bodies + pairs[j].a;
                    GLOBAL const SolverBody* second = solver_bodies + pairs[j].b;
                    const XYZ to_second = -way_between(&step, first, second);
                    const XYZ at = xyz_at(rest->at);
                    const XYZ normal = xyz_at(rest->normal);
                    // So that no two hide each other, a support bears a load, or else it does not close and comes
                    // first.
                    const bool loaded = is_loaded(&step, first, second, rest);
                    const bool still = dot3(velocity_against(first, second, to_second, at), normal) <=
                                       SLOWEST * gentle_speed(first, second);
                    if (!loaded && !still) continue;
                    const bool is_first = pairs[j].a == index;
                    const LocalContact support = {is_first ? at : at - to_second, is_first ? normal : -normal};
                    hidden |= hidden_by(&step, &geometry, a, b, pair.piece, manifolds + i, counts[i], side == 0,
                                        support, loaded || j < i, still);
                    if (loaded && still && j != i) break;
                }
            }
        }
        if (hidden != 0)
            marks[i] = (marks[i] & CURVING_PAIR) |
                       marks_of(&step, a, b, -way_between(&step, a, b), manifolds + i, counts[i], hidden);
    }
}

KERNELS_END
