// The full contact law: that of law.h, with JKR cohesion, liquid bridges or plasticity, and with elastic-plastic
// resistance to rolling and twisting. docs/physics.md gives the formulas.
#pragma once

#include "kernels/solvers/dem/law.h"
#include "kernels/solvers/dem/laws/liquid_bridge.h"
#include "kernels/solvers/dem/laws/plasticity.h"

KERNELS_BEGIN

// What a contact remembers beside its sliding spring. In an array its words follow that spring's.
typedef struct {
    Vec turn;  // of the sphere against its partner, times the reduced radius: twist along the normal, and roll
    // Not 0 while the surfaces cling, and the peak force of a plastic contact. Where overlaps are integrated it is the
    // overlap, and its lowest bit tells whether they cling.
    real memory;
} RollingHistory;

FUNCTION RollingHistory no_rolling_history() {
    const RollingHistory rolled = {zero_vec(), splat(0.0F)};
    return rolled;
}

FUNCTION RollingHistory load_rolling_history(GLOBAL const float* history, size_t stride) {
    const RollingHistory rolled = {load_vec(history + 3 * stride, stride), REAL_AT(history + 6 * stride)};
    return rolled;
}

FUNCTION void store_rolling_history(GLOBAL float* history, size_t stride, RollingHistory rolled) {
    store_vec(history + 3 * stride, stride, rolled.turn);
    SET_REAL(history + 6 * stride, rolled.memory);
}

// For x from 0 on. Dividing the bits by three gives it within 4%.
FUNCTION real cube_root(real x) {
    real root = as_real(to_ints(to_real(as_ints(x)) * (1.0F / 3)) + 709921077);
    for (int round = 0; round < 2; ++round) root = (2.0F * root + x / (root * root)) * (1.0F / 3);
    return root;
}

// With x the root of the contact radius, this is x^4 where the overlap is 0.
FUNCTION real patch_at_rest(real reduced_radius, real adhesion) {
    const real p = adhesion * reduced_radius;
    return p * cube_root(p);
}

// The curve of the overlap turns back at -3/4 of the cube root of 1/4 of that over R, and there the contact tears.
#define TEARING_SHARE 0.47247F

// Gives the touch the JKR contact radius a, and the overlap with which Hertz's formula gives the JKR force.
// The overlap d is x^4 / R - c x.
FUNCTION ContactGeometry cohere(ContactGeometry touch, real reduced_radius, real adhesion, real at_rest, ints adheres) {
    const real p = adhesion * reduced_radius;
    const real q = touch.overlap * reduced_radius;
    touch.touching = touch.touching & ((touch.overlap > 0.0F) | (adheres & (q > -TEARING_SHARE * at_rest)));
    // The start is never under the root, from where Newton's steps fall straight to it.
    real x = square_root(square_root(only_where(touch.touching, at_rest + (4.0F / 3) * q)));
    for (int round = 0; round < 5; ++round) {
        const real cube = x * x * x;
        x = only_where(touch.touching, (3.0F * cube * x + q) / greater(4.0F * cube - p, splat(1.0e-30F)));
    }
    touch.radius = x * x;
    touch.overlap -= 0.5F * adhesion * x;
    return touch;
}

// The distance between two centres is rounded by no more than this share of it.
#define DISTANCE_ROUNDING 3.0e-7F

// A slow impact of stiff spheres reaches an overlap that positions do not resolve. The velocities do, so this
// integrates the overlap from those, starting while there is still a gap. The `measured` one only keeps it from
// drifting off by more than twice its `resolution`. It is never 0, which `last` is for a new contact.
FUNCTION real integrated_overlap(real measured, real resolution, real last, real closing) {
    const real first = pick(measured > resolution, measured, lesser(measured, splat(0.0F)));
    const real overlap = pick(last != 0.0F, last + closing, first);
    return greater(lesser(overlap, measured + 2.0F * resolution), measured - 2.0F * resolution) - 1.0e-30F;
}

// The share of a force that a limit leaves.
FUNCTION real share_within(real limit, real squared) {
    return lesser(splat(1.0F), over_root(limit, squared + 1.0e-37F));
}

FUNCTION RelativeMotion motion_in_cell(const Step* step, ContactGeometry touch, Motions self, Motions partner) {
    RelativeMotion approach = relative_motion(step, touch, self, partner);
    if (step->deforms)
        approach.velocity =
            add(approach.velocity, straining_velocity(step, scale(touch.normal, touch.arm + touch.partner_arm)));
    return approach;
}

typedef struct {
    TrialForces trial;
    Vec couple;             // on the sphere; its partner gets the opposite
    RollingHistory rolled;  // for the next step
} FullContact;

// In place of trial_forces_between().
FUNCTION FullContact full_trial_forces(const Step* step, GLOBAL const PairConstants* table, ContactGeometry touch,
                                       real reduced_radius, Motions self, Motions partner, Vec spring,
                                       RollingHistory rolled) {
    const uints pair = pair_of(step, self.tag, partner.tag);
    const RelativeMotion approach = motion_in_cell(step, touch, self, partner);
    ints adheres = rolled.memory != 0.0F;
    real memory = splat(0.0F);
    if (step->resolution > 0.0F) {
        touch.overlap =
            integrated_overlap(touch.overlap, step->resolution + DISTANCE_ROUNDING * (touch.arm + touch.partner_arm),
                               rolled.memory, half_step_of(step, touch, approach.velocity).separating * -step->advance);
        memory = only_where(touch.touching, touch.overlap);
        adheres = has_bit(as_uints(rolled.memory), 1U);
    }
    ints holds = touch.touching & !touch.touching;
    real pull = splat(0.0F);
    if (step->wet) {
        const LiquidBridge bridge =
            liquid_bridge(step, four_constants(step, &table->unloading_excess, pair).d,
                          four_constants(step, &table->bridge_edge, pair), touch, reduced_radius,
                          adheres | (touch.overlap > 0.0F), half_step_of(step, touch, approach.velocity).separating);
        holds = bridge.holds;
        pull = bridge.pull;
    }
    if (!step->cohesive && (step->wet || step->resolution > 0.0F)) {
        touch.touching = touch.touching & (touch.overlap > 0.0F);
        touch.radius = contact_radius(step, touch.touching, reduced_radius, touch.overlap);
    }
    const real adhesion = four_constants(step, &table->friction, pair).d;
    real depth = touch.overlap;
    if (step->cohesive) {
        const real at_rest = patch_at_rest(reduced_radius, adhesion);
        // A neck that closes again is far from either end.
        depth = pick(dot_product(approach.velocity, touch.normal) > 0.0F,
                     depth + TEARING_SHARE * at_rest / greater(reduced_radius, splat(1.0e-30F)),
                     pick(depth > 0.0F, depth, reduced_radius));
        touch = cohere(touch, reduced_radius, adhesion, at_rest, adheres);
        holds = holds | (touch.touching & (adhesion > 0.0F));
    }
    if (step->cohesive || step->wet)
        memory = step->resolution > 0.0F ? as_real((as_uints(memory) & ~1U) | pick(holds, splat_uint(1), splat_uint(0)))
                                         : only_where(holds, splat(1.0e-30F));
    // Each constant is loaded where it is needed, which saves a GPU registers.
    const Constants constants = pair_constants(step, table, pair);
    TrialForces trial = trial_forces(step, constants, touch, approach, spring, depth);

    // Cohesion adds twice the force that pulls the contact apart to the load that friction works with.
    real cohesion =
        only_where(touch.touching, 1.125F * constants.normal_stiffness * adhesion * adhesion * reduced_radius);
    if (step->plastic) {
        const Yielding yield = yielding(four_constants(step, &table->unloading_excess, pair), touch.touching,
                                        constants.normal_stiffness * touch.radius * touch.overlap, rolled.memory);
        trial.pressing += yield.change;
        cohesion += yield.cohesion;
        memory = greater(memory, yield.peak);
    }
    const real load = greater(trial.pressing + cohesion, splat(0.0F));
    trial.pressing -= pull;
    trial.limit = constants.friction * load;

    // The spring turns with the normal.
    const Vec normal = touch.normal;
    const Vec swing = scale(add_scaled(approach.velocity, normal, -dot_product(approach.velocity, normal)),
                            touch.turn_rate * step->advance);
    const Vec carried = add_scaled(add_scaled(rolled.turn, swing, dot_product(normal, rolled.turn)), normal,
                                   -dot_product(swing, rolled.turn));
    const Vec rate = scale(subtract(self.spin, partner.spin), reduced_radius);
    const Vec turn = add_scaled(carried, rate, splat(step->advance));
    const real twist = dot_product(turn, normal);
    const real twist_rate = dot_product(rate, normal);
    const Vec roll = add_scaled(turn, normal, -twist);

    // As in apply_friction(), the springs and the totals are capped each by itself.
    const Four frictions = four_constants(step, &table->friction, pair);
    const real rolling = frictions.b;
    const real twisting = frictions.c;
    const real stiffness = trial.stiffness;
    const real damping =
        constants.tangential_damping * only_where(touch.touching, square_root(touch.radius / approach.inverse_mass));
    const Vec roll_force = scale(roll, stiffness);
    const real roll_held = share_within(rolling * load, dot_product(roll_force, roll_force));
    const real twist_held = share_within(twisting * load, (twist * stiffness) * (twist * stiffness));
    const Vec roll_total = add_scaled(scale(roll_force, roll_held), add_scaled(rate, normal, -twist_rate), damping);
    const real twist_total =
        greater(lesser(twist * stiffness * twist_held + twist_rate * damping, twisting * load), -twisting * load);
    const Vec total = add_scaled(scale(normal, twist_total), roll_total,
                                 share_within(rolling * load, dot_product(roll_total, roll_total)));
    const FullContact full = {
        trial, scale(total, -reduced_radius), {add_scaled(scale(roll, roll_held), normal, twist * twist_held), memory}};
    return full;
}

KERNELS_END
