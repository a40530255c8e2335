// What every contact law starts from: a Hertzian or linear spring with a dashpot, along the normal and across it.
// docs/physics.md gives the formulas.
#pragma once

#include "kernels/solvers/dem/records.h"

KERNELS_BEGIN

// The constants of a pair of materials. With a the contact radius (1 in the linear model) and m the
// reduced mass, a stiffness is its constant times a, and a damping is its constant times sqrt(a m).
typedef struct {
    float normal_stiffness;
    float tangential_stiffness;
    float normal_damping;
    float tangential_damping;
    float friction;
    float rolling;  // the rest is for rolling_cohesion.h
    float twisting;
    float adhesion;          // sqrt(2 pi w / E*), with w the work of adhesion
    float unloading_excess;  // the ratio of the stiffnesses, less 1
    float adhesion_ratio;
    float pull_off;
    float capillarity;  // the pull of a bridge with no gap, over the reduced radius
    float bridge_edge;  // the cube root of its volume is this, plus the next times the smaller radius
    float bridge_edge_per_radius;
    float bridge_length;  // over that root
    float bridge_drag;    // 6 pi times the viscosity
} PairConstants;

// Four of them, from `first` on.
FUNCTION Four four_constants(const Step* step, GLOBAL const float* first, uints pair) {
    const Four same = {splat(first[0]), splat(first[1]), splat(first[2]), splat(first[3])};
    return step->materials == 1 ? same : gather_four_by_lane(first, sizeof(PairConstants) / 16, pair);
}

typedef struct {
    real normal_stiffness, tangential_stiffness, normal_damping, tangential_damping, friction;
} Constants;

// The place of a pair of materials in the table.
FUNCTION uints pair_of(const Step* step, uints tag, uints partner_tag) {
    return (tag & MATERIAL_BITS) * step->materials + (partner_tag & MATERIAL_BITS);
}

FUNCTION Constants pair_constants(const Step* step, GLOBAL const PairConstants* table, uints pair) {
    const UintLanes pairs = {pair};
    if (step->materials == 1 || !any_lane(pair != pairs.at[0])) {
        if (step->materials != 1) table += pairs.at[0];
        const Constants same = {splat(table->normal_stiffness), splat(table->tangential_stiffness),
                                splat(table->normal_damping), splat(table->tangential_damping), splat(table->friction)};
        return same;
    }
    const Four first = four_constants(step, &table->normal_stiffness, pair);
    const Constants mixed = {first.a, first.b, first.c, first.d, four_constants(step, &table->friction, pair).a};
    return mixed;
}

// The shape of a contact. Lanes that do not touch may hold anything finite.
typedef struct {
    ints touching;
    Vec normal;  // from the partner to the sphere
    real overlap;
    real radius;     // of the contact patch; 1 in the linear model; 0 in lanes that do not touch
    real turn_rate;  // how fast sliding turns the normal: 1 / distance, and 0 on a wall
    real arm;        // from each centre to the contact point
    real partner_arm;
} ContactGeometry;

FUNCTION real contact_radius(const Step* step, ints touching, real reduced_radius, real overlap) {
    return only_where(touching, step->hertzian ? square_root(reduced_radius * overlap) : splat(1.0F));
}

// How a sphere moves against its partner.
typedef struct {
    Vec velocity;
    Vec spin;           // each times its arm, summed
    real inverse_mass;  // of the pair
} RelativeMotion;

// A loose sphere that meets several spheres of a clump at once is damped at each for a share of its mass, as the clump
// is in clumps.cl. Its tag holds the fourth root of that share, in 31 steps down from 1. They are finest for a few
// contacts, and end at a hundredth.
#define SHARING_STEP 0.022F
#define SHARING_SHIFT 8U

// `sharing` is the inverse of the share.
FUNCTION uints with_sharing(uints tag, real sharing) {
    const real root = 1.0F / square_root(square_root(greater(sharing, splat(1.0F))));
    const ints steps = to_ints(lesser((1.0F - root) * (1.0F / SHARING_STEP) + 0.5F, splat(31.0F)));
    return (tag & ~SHARING_BITS) | (as_uints(steps) << SHARING_SHIFT);
}

FUNCTION real inverse_mass_against(const Step* step, Motions self, uints partner_tag) {
    if (!step->shares_damping) return self.inverse_mass;
    const real root = 1.0F - to_real(as_ints((self.tag & SHARING_BITS) >> SHARING_SHIFT)) * SHARING_STEP;
    const real share = (root * root) * (root * root);
    return pick(has_bit(partner_tag, MEMBER_BIT), self.inverse_mass / share, self.inverse_mass);
}

FUNCTION RelativeMotion relative_motion(const Step* step, ContactGeometry touch, Motions self, Motions partner) {
    const RelativeMotion approach = {
        subtract(self.velocity, partner.velocity),
        add_scaled(scale(self.spin, touch.arm), partner.spin, touch.partner_arm),
        inverse_mass_against(step, self, partner.tag) + inverse_mass_against(step, partner, self.tag)};
    return approach;
}

// The law comes in two halves, trial_forces() and apply_friction(), so that a kernel can run each over several contacts
// before the next. As one piece it is a chain of square roots that leaves a CPU waiting on itself.
typedef struct {
    real pressing;  // the normal force
    real limit;     // of friction
    real stiffness;
    Vec stretch;  // the tangential spring, before the limit
    Vec drag;     // the tangential damping force
} TrialForces;

// The velocities are half a step old, so they are split along the normal of that moment. With the
// present normal, a fine grain rolling between boulders sticks (arXiv 2410.14798).
typedef struct {
    Vec normal;
    real separating;  // the speed along it
} HalfStep;

FUNCTION HalfStep half_step_of(const Step* step, ContactGeometry touch, Vec velocity) {
    const real along = dot_product(velocity, touch.normal);
    const Vec across = add_scaled(velocity, touch.normal, -along);
    const real turn = touch.turn_rate * (-0.5F * step->duration);
    const HalfStep before = {add_scaled(touch.normal, across, turn), along + dot_product(across, across) * turn};
    return before;
}

typedef struct {
    real damping;
    real advance;  // the part of the last step in which there was contact
} EndWeights;

// A dashpot's force jumps where a contact begins and ends, which is between two steps. With these weights on the two
// steps next to each end, its impulse is right to second order. They are continuous, so a slightly wrong speed matters
// little. Those of a Hertzian dashpot, which rises as the fourth root of the overlap, are close to the exact ones.
FUNCTION EndWeights end_weights(const Step* step, ints touching, real depth, real separating) {
    EndWeights weights = {splat(1.0F), splat(step->advance)};
    const real travel = separating * step->duration;
    const ints is_near = touching & (depth * depth < 4.0F * (travel * travel));
    // Among sixteen lanes there is one too often for a branch to pay.
    if (!step->weighs_ends || (LANES < 16 && !any_lane(is_near))) return weights;
    const real steps = greater(depth, splat(0.0F)) * rough_inverse_root(travel * travel + 1.0e-37F);
    const real first = lesser(steps, splat(1.0F));
    const real bulge = (1.0F - first) * (step->hertzian ? 0.4F : 0.0F);
    const real excess = lesser(2.0F - steps, splat(1.0F)) * (step->hertzian ? 0.328F : 0.5F);
    weights.damping = pick(is_near, first * (1.0F + bulge + excess), weights.damping);
    weights.advance = pick(is_near & (travel < 0.0F), first * step->advance, weights.advance);
    return weights;
}

// `spring` is the tangential displacement so far. `depth` is the way that the surfaces have closed since they met, or
// have to open until they part.
FUNCTION TrialForces spring_dashpot(const Step* step, Constants constants, ContactGeometry touch,
                                    RelativeMotion approach, Vec spring, real depth) {
    const real inverse_mass = approach.inverse_mass;
    const Vec velocity = approach.velocity;
    const HalfStep before = half_step_of(step, touch, velocity);
    const Vec half_normal = before.normal;
    const real separating = before.separating;
    const Vec sliding =
        subtract(add_scaled(velocity, half_normal, -separating), cross_product(approach.spin, half_normal));
    const EndWeights ends = end_weights(step, touch.touching, depth, separating);
    const real damping = only_where(touch.touching, square_root(touch.radius / inverse_mass) * ends.damping);

    // A dashpot on an old velocity acts as if the mass were less by damping * duration / 2. The factor
    // restores the damping ratio, and with it the restitution, to first order in the step.
    const real dashpot = constants.normal_damping * damping;
    const real lag = greater(1.0F - dashpot * (inverse_mass * (0.25F * step->duration)), splat(0.5F));
    // The attractive tail is kept: clipping it would raise the restitution.
    const real pressing = constants.normal_stiffness * touch.radius * touch.overlap - dashpot * separating * lag;

    // Projecting along the half-step normal is the rotation from the last contact plane to this one.
    // What this step adds lies in the half-step plane, and the next step turns it the rest of the way.
    const Vec rotated = add_scaled(spring, half_normal, -dot_product(spring, touch.normal));
    const TrialForces trial = {
        pressing, constants.friction * greater(pressing, splat(0.0F)), constants.tangential_stiffness * touch.radius,
        add_scaled(rotated, sliding, ends.advance), scale(sliding, -constants.tangential_damping * damping)};
    return trial;
}

// What a law may go by.
typedef struct {
    const Step* step;
    Constants constants;
    ContactGeometry touch;
    RelativeMotion approach;
} ContactState;

KERNELS_END
