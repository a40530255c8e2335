// Where the two of a pair touch, in the world's axes, and how fast they close there.
#pragma once

#include "kernels/solvers/rigid/touch.h"

KERNELS_BEGIN

// All the shapes, and the pieces of all the walls.
typedef struct {
    GLOBAL const Shape* shapes;
    GLOBAL const float* numbers;
    GLOBAL const uint* words;
    GLOBAL const SamplePoint* samples;
    GLOBAL const WallPiece* pieces;
} Geometry;

FUNCTION ShapeView shape_view_in(const Geometry* geometry, GLOBAL const SolverBody* body) {
    return shape_view(geometry->shapes + body->shape, geometry->numbers, geometry->words, geometry->samples);
}

// From the centre of b to that of a's nearest image.
FUNCTION XYZ way_between(const RigidStep* step, GLOBAL const SolverBody* a, GLOBAL const SolverBody* b) {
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

FUNCTION TYPED(Rigid) rigid_between(GLOBAL const SolverBody* own, GLOBAL const SolverBody* other, XYZ to_other) {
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

FUNCTION XYZ in_world(GLOBAL const SolverBody* body, XYZ v) {
    return xyz(dot3(xyz_at(body->turn), v), dot3(xyz_at(body->turn + 3), v), dot3(xyz_at(body->turn + 6), v));
}

FUNCTION XYZ in_own(GLOBAL const SolverBody* body, XYZ v) {
    return xyz_at(body->turn) * v.x + xyz_at(body->turn + 3) * v.y + xyz_at(body->turn + 6) * v.z;
}

// Returns true if the contacts are in the frame of b, and out of it.
GENERIC bool touch_shapes(ShapeView a, ShapeView b, uint piece, const TYPED(Rigid) * to_a, scalar reach,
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
    const bool of_b = round ? kind_b != ROUND_SHAPE || (kind_a == ROUND_SHAPE && a.samples[0].count == 1) : piece == 1;
    const TYPED(Rigid) to_own = of_b ? undoing(to_a) : *to_a;
    touch_samples(of_b ? b : a, of_b ? a : b, &to_own, reach, gathered);
    return of_b;
}

// Gaps that differ by less count as equal.
FUNCTION float tie_between(GLOBAL const SolverBody* a, GLOBAL const SolverBody* b) {
    return 1e-3F * smaller(a->core, b->core);
}

// Of a body's core: how far the parts of a floor may be out of level and still be flush.
#define FLUSH 5e-3F

// The widest gap that may close in the step. Of two that move together, something else may stop one.
FUNCTION float reach_between(const RigidStep* step, GLOBAL const SolverBody* a, GLOBAL const SolverBody* b) {
    const float closing = larger(squared(xyz_at(a->velocity) - xyz_at(b->velocity)),
                                 larger(squared(xyz_at(a->velocity)), squared(xyz_at(b->velocity))));
    return a->margin + b->margin + sqrt(closing) * step->duration;
}

// Gathers the contacts within reach, for a b that is about to go that `way`. Returns as touch_shapes() does.
FUNCTION bool touch_pair(const Geometry* geometry, GLOBAL const SolverBody* a, GLOBAL const SolverBody* b, uint piece,
                         XYZ to_b, XYZ way, float reach, TYPED(Gathered) * gathered) {
    gathered->count = 0;
    gathered->tie = tie_between(a, b);
    const ShapeView of_a = shape_view_in(geometry, a);
    const TYPED(Rigid) to_a = rigid_between(a, b, to_b);
    if (b->shape == NONE) {
        touch_wall(of_a, geometry->pieces + piece, &to_a, -in_own(a, way), reach, gathered);
        return false;
    }
    const ShapeView of_b = shape_view_in(geometry, b);
    const float most = of_a.shape->reach + of_b.shape->reach + reach;
    return squared(to_b) < most * most && touch_shapes(of_a, of_b, piece, &to_a, reach, gathered);
}

FUNCTION ContactPoint point_from(const TYPED(Touching) * found, GLOBAL const SolverBody* a, GLOBAL const SolverBody* b,
                                 XYZ to_b, bool flipped) {
    const XYZ at = in_world(flipped ? b : a, place_of(found));
    const XYZ out = in_world(flipped ? b : a, xyz(found->normal[0], found->normal[1], found->normal[2]));
    const XYZ arm = flipped ? at + to_b : at;
    const XYZ normal = flipped ? -out : out;
    const ContactPoint point = {{arm.x, arm.y, arm.z}, -found->depth, {normal.x, normal.y, normal.z, 0}, {0, 0, 0, 0}};
    return point;
}

// Of a against b, at that arm from the centre of a.
FUNCTION XYZ velocity_against(GLOBAL const SolverBody* a, GLOBAL const SolverBody* b, XYZ to_b, XYZ arm) {
    return xyz_at(a->velocity) + cross3(xyz_at(a->spin), arm) - xyz_at(b->velocity) -
           cross3(xyz_at(b->spin), arm - to_b);
}

// The speed of a fall through a small part of the thinner body.
FUNCTION float gentle_speed(GLOBAL const SolverBody* a, GLOBAL const SolverBody* b) {
    return sqrt(0.5F * smaller(a->core, b->core));
}

// Of the gentle speed: a point that closes more slowly is at rest.
#define SLOWEST 2e-3F

// Up to this speed a point lands, and does not strike: gravity would have it back within a few substeps.
FUNCTION float landing_speed(const RigidStep* step, float gentle, XYZ normal) {
    return SLOWEST * gentle +
           4 * step->substep * fabs(dot3(xyz(step->gravity[0], step->gravity[1], step->gravity[2]), normal));
}

FUNCTION float hard_speed(const RigidStep* step, float gentle) { return gentle + 2 * step->gain; }

// Whether it still touches, and its last impulse was worth over a hundredth of the lighter body's weight on Earth.
FUNCTION bool is_loaded(const RigidStep* step, GLOBAL const SolverBody* a, GLOBAL const SolverBody* b,
                        GLOBAL const ContactPoint* point) {
    return fabs(dot3(xyz_at(point->impulse), xyz_at(point->normal))) * (a->inverse_mass + b->inverse_mass) >
               0.1F * step->substep &&
           point->gap < FLUSH * smaller(a->core, b->core);
}

// What the points that are not `hidden` make of a pair.
FUNCTION uint marks_of(const RigidStep* step, GLOBAL const SolverBody* a, GLOBAL const SolverBody* b, XYZ to_b,
                       GLOBAL const Manifold* manifold, uint count, uint hidden) {
    const float gentle = gentle_speed(a, b);
    const float tie = tie_between(a, b);
    const XYZ velocity = velocity_against(a, b, to_b, xyz(0, 0, 0));
    const XYZ spin = xyz_at(a->spin) - xyz_at(b->spin);
    uint marks = hidden | NEAR_PAIR;
    float fastest = 0;
    for (uint k = 0; k < count; ++k) {
        GLOBAL const ContactPoint* point = manifold->points + k;
        const XYZ normal = xyz_at(point->normal);
        const float closing = dot3(velocity + cross3(spin, xyz_at(point->at)), normal);
        const bool shown = ((hidden >> k) & 1U) == 0;
        const bool loaded = shown && is_loaded(step, a, b, point);
        const float arriving =
            shown && !loaded && point->gap <= 1.25F * (closing + step->gain) * step->duration ? closing : 0.0F;
        marks |= (loaded ? LOADED_PAIR : 0U) | (shown && point->gap < tie ? TOUCHING_PAIR : 0U) |
                 (arriving > landing_speed(step, gentle, normal) ? STRIKING_PAIR : 0U);
        fastest = larger(fastest, arriving);
    }
    // The passes of a substep stop a body with a share of its speed as small as the lighter one's of the mass.
    const float lighter = larger(a->inverse_mass, b->inverse_mass);
    const float heavier = smaller(a->inverse_mass, b->inverse_mass);
    const float lag = heavier > 0 ? 3 * step->substep * lighter / heavier : 0;
    return marks | (fastest > SLOWEST * gentle ? CLOSING_PAIR : 0U) |
           (fastest > hard_speed(step, gentle) ? HARD_PAIR : 0U) |
           (fastest * larger(step->duration, lag) > 0.75F * step->thinnest ? VIOLENT_PAIR : 0U);
}

// Of the contact, for rolling and cohesion. A round body has its radius against anything else, which counts as flat. Of
// two others the smaller moving one has its height over the contact.
FUNCTION Curvature curvature_of(GLOBAL const Shape* shapes, GLOBAL const SolverBody* a, GLOBAL const SolverBody* b,
                                XYZ to_b, XYZ arm, XYZ normal) {
    GLOBAL const Shape* of_a = shapes + a->shape;
    GLOBAL const Shape* of_b = shapes + (b->shape == NONE ? a->shape : b->shape);
    const float radius_a = of_a->radius;
    const float radius_b = b->shape == NONE ? 0.0F : of_b->radius;
    const bool by_a = b->inverse_mass == 0 || (a->inverse_mass > 0 && of_a->reach <= of_b->reach);
    const bool round = radius_a + radius_b > 0;
    const Curvature curvature = {radius_a * radius_b > 0 ? radius_a * radius_b / (radius_a + radius_b)
                                 : round                 ? radius_a + radius_b
                                                         : fabs(dot3(by_a ? arm : arm - to_b, normal)),
                                 round || (by_a ? of_a : of_b)->kind != BOX_SHAPE ? 1.0F : 0.0F};
    return curvature;
}

KERNELS_END
