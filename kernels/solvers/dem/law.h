// The contact law, for every kind of pair on every processor: the forces of the scene's law, within Coulomb's limit.
#pragma once

#include "kernels/solvers/dem/laws/table.h"

KERNELS_BEGIN

FUNCTION TrialForces trial_forces(const Step* step, Constants constants, ContactGeometry touch, RelativeMotion approach,
                                  Vec spring, real depth) {
    TrialForces trial = spring_dashpot(step, constants, touch, approach, spring, depth);
    const ContactState contact = {step, constants, touch, approach};
    uint index = 0;
#define APPLY_LAW(name, normal_spring, forces) \
    if (step->law == index++) trial = forces(trial, contact);
    CONTACT_LAWS(APPLY_LAW)
#undef APPLY_LAW
    return trial;
}

// The force on the sphere. Each body's torque is `twist` times its own arm.
typedef struct {
    Vec force;
    Vec twist;
    Vec spring;  // for the next step
} ContactForce;

FUNCTION real never_zero_square(Vec v) { return v.z * v.z + (v.y * v.y + (v.x * v.x + 1.0e-37F)); }

// Applies the friction limit. The spring and the total force are capped each by
// itself: folding the damping force into the spring loses sliding impulse. Only the second cap, which
// sets the sliding force, needs to be exact.
FUNCTION ContactForce apply_friction(TrialForces trial, Vec normal) {
    const Vec elastic = scale(trial.stretch, -trial.stiffness);
    const real held = lesser(splat(1.0F), trial.limit * rough_inverse_root(never_zero_square(elastic)));
    const Vec total = add_scaled(trial.drag, elastic, held);
    const real kept = lesser(splat(1.0F), over_root(trial.limit, never_zero_square(total)));
    const ContactForce push = {add_scaled(scale(normal, trial.pressing), total, kept),
                               scale(cross_product(total, normal), kept), scale(trial.stretch, held)};
    return push;
}

FUNCTION TrialForces trial_forces_between(const Step* step, GLOBAL const PairConstants* table, ContactGeometry touch,
                                          Motions self, Motions partner, Vec spring) {
    return trial_forces(step, pair_constants(step, table, pair_of(step, self.tag, partner.tag)), touch,
                        relative_motion(step, touch, self, partner), spring, touch.overlap);
}

FUNCTION Loads add_contact_force(Loads loads, ContactForce push, real arm) {
    const Loads sum = {add(loads.force, push.force), add_scaled(loads.torque, push.twist, arm)};
    return sum;
}

KERNELS_END
