// The force where a material point touches anything: springs as stiff as the step allows, with Coulomb's friction or a
// fluid's shear as the limit of the sideways one.
//
// A point is a ball as wide as its spacing. So a wall is where the scene puts it whatever the grid, it may be thin, and
// each side gets the force that the other does.
#pragma once

#include "kernels/core/xyz.h"
#include "kernels/solvers/mpm/records.h"
#include "kernels/world/wall_law.h"

KERNELS_BEGIN

#ifndef __OPENCL_VERSION__
using std::fma;
#endif

// Over a point's mass, with the spring's time as the unit. A point in a corner of three faces is then still stable.
#define POINT_STIFFNESS 1.2F
// Times the stiffness and that time.
#define POINT_DAMPING 0.3F
#define SIDEWAYS_SHARE 0.3F
// Of its radius, how far a ball flattens and swells.
#define MOST_FLATTENING 0.6F
#define MOST_SWELLING 0.25F

// The overlap that gives a force, for balls of that `radius` in all that reach `depth` into each other, and `closing`
// further. The rest is `forgiven`: what a contact starts with, and the `flattening` of the balls in each step as their
// matter is strained. The small terms are added last, since steps from rounding would stall an implicit solve.
GENERIC scalar overlap_after(float* forgiven, scalar depth, scalar closing, scalar flattening, scalar radius) {
    const scalar before = *forgiven;
    const scalar most = larger(MOST_FLATTENING * radius - before, (scalar)0);
    const scalar flatter = smaller(larger(flattening, -MOST_SWELLING * radius - before), most);
    const scalar overlap = (depth - before) + (closing - flatter);
    *forgiven = (float)(overlap > 0 ? before + flatter : larger(depth + closing, (scalar)0));
    return larger(overlap, (scalar)0);
}

// The most force with which a surface holds back a fluid's point that passes at that speed and distance. Twice the
// stress of an even shear is more than a layer that the grid resolves ever has, so such a layer sticks.
FUNCTION float shear_on_point(float mass, float radius, float viscosity, float speed, float distance, float roughness) {
    const float gap = max(distance, (1.0F - MOST_FLATTENING) * radius);
    const RealLanes turbulent = {wall_viscosity(splat(viscosity), splat(speed), splat(gap), splat(roughness))};
    return mass / (2.0F * radius) * max(2.0F * viscosity, turbulent.at[0]) * speed / gap;
}

// Turns the gradient of the grid's mass into that of the share of space that a field fills, over a cell. A cell is
// four radii.
GENERIC scalar inward_factor(scalar radius, scalar full_node) { return 4 * radius / full_node; }

// An edge would slip between two balls. So a solid's point meets it as the square of surface that it stands for: its
// ball slides along that surface towards the edge, and takes the plane that it finds there. This is that slide, which
// is zero on a face. `inward` is that gradient of the share.
GENERIC XYZ slide_to_edge(XYZ inward, XYZ normal, scalar distance, scalar radius) {
    const XYZ none = xyz(0, 0, 0);
    if (!(distance > 0 && distance <= 2 * radius) || squared(inward) < 0.04F) return none;
    inward = inward * (1 / sqrt(squared(inward)));
    const scalar facing = dot3(normal, inward);
    if (facing < 0.1F || facing > 0.999F) return none;
    const XYZ aside = inward * facing - normal;
    return aside * smaller(distance, 1.41421356F * radius / sqrt(squared(aside)));
}

ANY_PRECISION struct PointContact {
    XYZ normal;    // towards the point
    XYZ velocity;  // of the point's matter against the other's, where they touch
    scalar overlap;
    scalar stiffness;
    scalar damping;  // over the stiffness
    scalar friction;
    scalar shear;  // the sideways force that it bears without being pressed
};

ANY_PRECISION struct ContactPush {
    XYZ force;
    // How fast the force falls with the velocity.
    scalar along;
    scalar across;
};

// What brings the vector within the limit.
GENERIC scalar share_within(XYZ v, scalar limit) {
    return limit <= 0 ? 0 : squared(v) > limit * limit ? limit / sqrt(squared(v)) : 1;
}

// Advances the sideways spring.
GENERIC TYPED(ContactPush) push_of(const TYPED(PointContact) * contact, scalar duration, float* spring) {
    const XYZ normal = contact->normal;
    const scalar overlap = contact->overlap;
    const scalar closing = -dot3(contact->velocity, normal);
    const scalar pressing =
        contact->stiffness * (overlap + smaller(larger(contact->damping * closing, -overlap), overlap));
    const scalar limit = contact->friction * pressing + contact->shear;
    const XYZ sliding = (contact->velocity + normal * closing) * (SIDEWAYS_SHARE * contact->stiffness);
    const XYZ old = xyz(spring[0], spring[1], spring[2]);
    const XYZ stretched = old - normal * dot3(old, normal) - sliding * duration;
    const XYZ rubbing = stretched - sliding * contact->damping;
    const scalar held = share_within(rubbing, limit);
    const XYZ kept = stretched * share_within(stretched, limit);
    spring[0] = (float)kept.x;
    spring[1] = (float)kept.y;
    spring[2] = (float)kept.z;
    const scalar drag = contact->stiffness * (duration + contact->damping);
    const TYPED(ContactPush) push = {normal * pressing + rubbing * held, overlap > 0 ? drag : 0,
                                     limit > 0 ? SIDEWAYS_SHARE * held * drag : 0};
    return push;
}

// The force is over the unit of mass, and the arm in cells. The products are fused, so that the sum has the same bits
// wherever it is compiled.
FUNCTION void add_to_answer(NearAnswer* answer, XYZ force, XYZ arm) {
    const float forces[3] = {force.x, force.y, force.z};
    const float arms[3] = {arm.x, arm.y, arm.z};
    for (uint axis = 0; axis < 3; ++axis) {
        answer->force[axis] += forces[axis];
        for (uint way = 0; way < 3; ++way)
            answer->moments[way][axis] = fma(forces[axis], arms[way], answer->moments[way][axis]);
    }
}

// How fast the force of a contact falls with the velocity there, along its normal and across it. The arms lead to it
// from the point and from the other one, in cells.
typedef struct {
    uint other;  // its row, or NONE
    float arm[3];
    float other_arm[3];
    float normal[3];
    float along;
    float across;
} NearDrag;

KERNELS_END
