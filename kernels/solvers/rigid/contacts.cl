// The contacts of each pair that is near, with the impulses that they had in the last step.
#pragma once

#include "kernels/solvers/rigid/pair.h"

KERNELS_BEGIN

// Each impulse goes to the nearest of the new points. Returns whether the normal of one has turned a little.
FUNCTION bool hand_on_impulses(GLOBAL const Manifold* old, uint old_count, float within, GLOBAL Manifold* now,
                               uint count) {
    bool turned = false;
    for (uint j = 0; j < old_count; ++j) {
        GLOBAL const ContactPoint* was = old->points + j;
        uint best = NONE;
        float least = within * within;
        for (uint k = 0; k < count; ++k) {
            const float apart = squared(xyz_at(now->points[k].at) - xyz_at(was->at)) +
                                2 * within * within * squared(xyz_at(now->points[k].normal) - xyz_at(was->normal));
            best = apart < least ? k : best;
            least = smaller(apart, least);
        }
        if (best == NONE) continue;
        store_xyz(now->points[best].impulse, xyz_at(now->points[best].impulse) + xyz_at(was->impulse));
        turned = turned || squared(xyz_at(now->points[best].normal) - xyz_at(was->normal)) > 1e-8F;
    }
    return turned;
}

// No plane has a seam, and two boxes leave out the rims of their faces.
FUNCTION bool may_be_seam(const RigidStep* step, const Geometry* geometry, GLOBAL const SolverBody* a,
                          GLOBAL const SolverBody* b, uint piece, GLOBAL const Manifold* manifold, uint count,
                          uint marks) {
    const bool on_fixed = a->inverse_mass * b->inverse_mass == 0;
    if (b->shape == NONE
            ? geometry->pieces[piece].kind == PLANE_PIECE
            : !on_fixed && geometry->shapes[a->shape].kind == BOX_SHAPE && geometry->shapes[b->shape].kind == BOX_SHAPE)
        return false;
    for (uint k = 0; k < count; ++k) {
        GLOBAL const ContactPoint* point = manifold->points + k;
        const bool differs = squared(xyz_at(point->normal) - xyz_at(manifold->points[0].normal)) > 4e-6F;
        if ((on_fixed || point->gap < FLUSH * smaller(a->core, b->core)) && (differs || !is_loaded(step, a, b, point)))
            return true;
    }
    return (marks & CLOSING_PAIR) != 0;
}

KERNEL find_body_contacts(ITEMS, RigidStep step, READS(BodyPair) pairs, READS(SolverBody) solver_bodies,
                          READS(Shape) shapes, READS(float) numbers, READS(uint) words, READS(SamplePoint) samples,
                          READS(WallPiece) pieces, READS(Manifold) old, READS(uint) old_counts,
                          WRITES(Manifold) manifolds, WRITES(uint) counts, WRITES(uint) marks) {
    const Geometry geometry = {shapes, numbers, words, samples, pieces};
    FOR_EACH_ITEM(i) {
        const BodyPair pair = pairs[i];
        const uint before = pair.before & NO_PAIR;
        const uint old_count = before == NO_PAIR ? 0U : old_counts[before];
        GLOBAL const SolverBody* a = solver_bodies + pair.a;
        GLOBAL const SolverBody* b = solver_bodies + pair.b;
        const XYZ to_b = -way_between(&step, a, b);
        if ((pair.before & RESTING) != 0) {
            for (uint k = 0; k < old_count; ++k) manifolds[i].points[k] = old[before].points[k];
            counts[i] = old_count;
            marks[i] = old_count > 0 ? marks_of(&step, a, b, to_b, manifolds + i, old_count, 0) : 0U;
            continue;
        }
        const float reach = reach_between(&step, a, b);
        const bool on_wall = b->shape == NONE;
        const XYZ way =
            (xyz_at(b->velocity) - xyz_at(a->velocity) - (on_wall ? cross3(xyz_at(b->spin), to_b) : xyz(0, 0, 0))) *
            step.duration;
        TYPED(Gathered) gathered;
        bool flipped = touch_pair(&geometry, a, b, pair.piece, to_b, way * 1.25F, reach, &gathered);
        GLOBAL const Shape* of_a = shapes + a->shape;
        GLOBAL const Shape* of_b = on_wall ? of_a : shapes + b->shape;
        // Polytopes that pass each other's faces now may meet as they move on.
        const bool fast = !on_wall && of_a->kind != FIELD_SHAPE && of_b->kind != FIELD_SHAPE &&
                          squared(way) > 1e4F * gathered.tie * gathered.tie;
        XYZ ahead = xyz(0, 0, 0);
        for (uint third = 1; fast && gathered.count == 0 && third <= 3; ++third) {
            ahead = way * ((float)third / 3);
            flipped = touch_pair(&geometry, a, b, pair.piece, to_b + ahead, way, sqrt(squared(way)) / 3, &gathered);
        }
        choose_four(&gathered);
        for (uint k = 0; k < gathered.count; ++k) {
            GLOBAL ContactPoint* point = manifolds[i].points + k;
            *point = point_from(gathered.contacts + k, a, b, to_b + ahead, flipped);
            if (squared(ahead) > 0) point->gap = larger(point->gap - dot3(xyz_at(point->normal), ahead), 0.0F);
        }
        counts[i] = gathered.count;
        if (gathered.count == 0) {
            const float core = smaller(a->core, b->core);
            marks[i] = squared(way) > 0.5F * core * core ? VIOLENT_PAIR : 0U;
            continue;
        }
        const bool turned = hand_on_impulses(old + (old_count > 0 ? before : 0U), old_count,
                                             smaller(of_a->reach, of_b->reach), manifolds + i, gathered.count);
        const uint own = marks_of(&step, a, b, to_b, manifolds + i, gathered.count, 0);
        marks[i] =
            own | (turned && a->inverse_mass * b->inverse_mass == 0 ? CURVING_PAIR : 0U) |
            (may_be_seam(&step, &geometry, a, b, pair.piece, manifolds + i, gathered.count, own) ? SEAM_PAIR : 0U);
    }
}

KERNELS_END
