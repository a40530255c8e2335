// The contacts of each pair that is near, with the impulses that they had in the last step.
#pragma once

#include "kernels/rigid/touch.h"

KERNELS_BEGIN

// From the centre of b to that of a's nearest image.
FUNCTION XYZ way_between(const RigidStep* step, GLOBAL const Stance* a, GLOBAL const Stance* b) {
    float way[3];
    for (uint axis = 0; axis < 3; ++axis) {
        const float period = b->shape == NONE ? 0.0F : step->period[axis];
        const float high = a->high[axis] - b->high[axis];
        way[axis] = (2 * high > period    ? high - period
                     : 2 * high < -period ? high + period
                                          : high) +
                    (a->low[axis] - b->low[axis]);
    }
    return xyz(way[0], way[1], way[2]);
}

FUNCTION TYPED(Rigid) rigid_between(GLOBAL const Stance* own, GLOBAL const Stance* other, XYZ to_other) {
    TYPED(Rigid) to_own;
    for (uint row = 0; row < 3; ++row) {
        const XYZ axis = xyz(own->turn[row], own->turn[3 + row], own->turn[6 + row]);
        for (uint column = 0; column < 3; ++column)
            to_own.turn[3 * row + column] =
                dot3(axis, xyz(other->turn[column], other->turn[3 + column], other->turn[6 + column]));
        to_own.shift[row] = dot3(axis, to_other);
    }
    return to_own;
}

FUNCTION XYZ in_world(GLOBAL const Stance* body, XYZ v) {
    return xyz(dot3(xyz_at(body->turn), v), dot3(xyz_at(body->turn + 3), v), dot3(xyz_at(body->turn + 6), v));
}

// Returns true if the contacts are in the frame of b, and out of it.
GENERIC bool touch_shapes(Hold a, Hold b, uint piece, const TYPED(Rigid) * to_a, scalar reach,
                          TYPED(Gathered) * gathered) {
    const uint kind_a = a.shape->kind;
    const uint kind_b = b.shape->kind;
    if (kind_a == BOX_SHAPE && kind_b == BOX_SHAPE)
        return touch_boxes(a.shape->extent, b.shape->extent, to_a, reach, gathered);
    const bool round = kind_a == ROUND_SHAPE || kind_b == ROUND_SHAPE;
    if (!round && kind_a != FIELD_SHAPE && kind_b != FIELD_SHAPE) {
        touch_polytopes(polytope_of(a), polytope_of(b), to_a, reach, gathered);
        return false;
    }
    const bool of_b = round ? kind_b != ROUND_SHAPE || (kind_a == ROUND_SHAPE && a.feelers[0].count == 1) : piece == 1;
    const TYPED(Rigid) to_own = of_b ? undoing(to_a) : *to_a;
    touch_feelers(of_b ? b : a, of_b ? a : b, &to_own, reach, gathered);
    return of_b;
}

// Each impulse goes to the nearest of the new points.
FUNCTION void hand_on_impulses(GLOBAL const Manifold* old, uint old_count, float within, GLOBAL Manifold* now,
                               uint count) {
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
        if (best != NONE)
            store_xyz(now->points[best].impulse, xyz_at(now->points[best].impulse) + xyz_at(was->impulse));
    }
}

KERNEL find_body_contacts(ITEMS, RigidStep step, READS(BodyPair) pairs, READS(Stance) stances, READS(Shape) shapes,
                          READS(float) numbers, READS(uint) words, READS(Feeler) feelers, READS(WallPiece) pieces,
                          READS(Manifold) old, READS(uint) old_counts, WRITES(Manifold) manifolds,
                          WRITES(uint) counts) {
    FOR_EACH_ITEM(i) {
        const BodyPair pair = pairs[i];
        const uint before = pair.before & NO_PAIR;
        const uint old_count = before == NO_PAIR ? 0U : old_counts[before];
        if ((pair.before & RESTING) != 0) {
            for (uint k = 0; k < old_count; ++k) manifolds[i].points[k] = old[before].points[k];
            counts[i] = old_count;
            continue;
        }
        GLOBAL const Stance* a = stances + pair.a;
        GLOBAL const Stance* b = stances + pair.b;
        const XYZ to_b = -way_between(&step, a, b);
        const TYPED(Rigid) to_a = rigid_between(a, b, to_b);
        // Of two that move together, something else may stop one.
        const float closing = larger(squared(xyz_at(a->velocity) - xyz_at(b->velocity)),
                                     larger(squared(xyz_at(a->velocity)), squared(xyz_at(b->velocity))));
        const float reach = a->margin + b->margin + sqrt(closing) * step.duration;
        const Hold of_a = hold_of(shapes + a->shape, numbers, words, feelers);
        float size = of_a.shape->reach;
        TYPED(Gathered) gathered;
        gathered.count = 0;
        gathered.tie = 1e-3F * smaller(a->core, b->core);
        bool flipped = false;
        XYZ ahead = xyz(0, 0, 0);
        if (b->shape == NONE) {
            touch_wall(of_a, pieces + pair.piece, &to_a, reach, &gathered);
        } else {
            const Hold of_b = hold_of(shapes + b->shape, numbers, words, feelers);
            const float most = size + of_b.shape->reach + reach;
            size = smaller(size, of_b.shape->reach);
            if (squared(to_b) < most * most) flipped = touch_shapes(of_a, of_b, pair.piece, &to_a, reach, &gathered);
            // Polytopes that pass each other's faces now may meet as they move on.
            const XYZ way = (xyz_at(b->velocity) - xyz_at(a->velocity)) * step.duration;
            const bool fast = of_a.shape->kind != FIELD_SHAPE && of_b.shape->kind != FIELD_SHAPE &&
                              squared(way) > 1e4F * gathered.tie * gathered.tie;
            for (uint third = 1; fast && gathered.count == 0 && third <= 3; ++third) {
                ahead = way * ((float)third / 3);
                const TYPED(Rigid) later = rigid_between(a, b, to_b + ahead);
                flipped = touch_shapes(of_a, of_b, pair.piece, &later, sqrt(squared(way)) / 3, &gathered);
            }
        }
        choose_four(&gathered);
        for (uint k = 0; k < gathered.count; ++k) {
            const TYPED(Touching)* found = gathered.contacts + k;
            const XYZ at = in_world(flipped ? b : a, place_of(found));
            const XYZ out = in_world(flipped ? b : a, xyz(found->normal[0], found->normal[1], found->normal[2]));
            const XYZ arm = flipped ? at + to_b + ahead : at;
            const XYZ normal = flipped ? -out : out;
            const float gap = squared(ahead) > 0 ? larger(-found->depth - dot3(normal, ahead), 0.0F) : -found->depth;
            const ContactPoint point = {{arm.x, arm.y, arm.z}, gap, {normal.x, normal.y, normal.z, 0}, {0, 0, 0, 0}};
            manifolds[i].points[k] = point;
        }
        counts[i] = gathered.count;
        if (old_count > 0) hand_on_impulses(old + before, old_count, size, manifolds + i, gathered.count);
    }
}

KERNELS_END
