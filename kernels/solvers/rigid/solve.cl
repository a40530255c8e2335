// Contact and friction as a complementarity problem, LANES manifolds at a time. docs/bodies.md has the method.
//
// Gauss-Seidel takes manifolds that share no moving body, and writes the bodies back. Jacobi gives each manifold a
// share of its bodies' mass and its own copy of them, and averages the copies. The one kernel does both.
#pragma once

#include "kernels/core/transpose.h"
#include "kernels/solvers/rigid/records.h"
#include "kernels/world/belt.h"

KERNELS_BEGIN

#define ROW_LANES 8U
#define HIDDEN_SHIFT 3U
#define POINT_COUNT_BITS 7U

// A manifold's place in the solver. What does not move is written to a spare record.
typedef struct {
    uint read[2];
    uint write[2];
    uint manifold;
    uint points;      // their count, and a bit from HIDDEN_SHIFT on for each that is hidden
    float shares[2];  // that each body's mass is split into
} Link;

typedef struct {
    float arm[3][ROW_LANES];
    float normal[3][ROW_LANES];
    float gap[ROW_LANES];
    float normal_mass[ROW_LANES];  // 0 in a lane without this point
    float slide_mass[ROW_LANES];
    float pressing[ROW_LANES];  // the impulses of a substep
    float friction_impulse[3][ROW_LANES];
} PointRows;

typedef struct {
    uint read[2][ROW_LANES];
    uint write[2][ROW_LANES];
    uint count[ROW_LANES];
    float inverse_mass[2][ROW_LANES];
    float inverse_inertia[2][6][ROW_LANES];
    float apart[3][ROW_LANES];  // from b to a
    float belt[3][ROW_LANES];
    float friction[ROW_LANES];
    float most_push[ROW_LANES];  // the speed that an overlap is undone at
    PointRows points[4];
} Rows;

// Beside each block of rows, in a scene that grips.
typedef struct {
    float normal[3][ROW_LANES];
    float rolling[ROW_LANES];  // the arms of the load, at the limits
    float twisting[ROW_LANES];
    float roll_inertia[ROW_LANES];
    float twist_inertia[ROW_LANES];
    float pull[ROW_LANES];  // the impulse that each point can hold with
    float tearing_gap[ROW_LANES];
    float couple[3][ROW_LANES];
} RollingRows;

#define WARMING 0U   // applies the impulses as they are
#define PUSHING 1U   // solves, and pushes overlaps apart
#define RELAXING 2U  // solves without that, which takes back the speed that it gave

// An overlap is a spring whose period is 2 pi substeps, with twice the critical damping.
#define PUSH_RATE 0.2F
#define PUSH_SOFTNESS (1.0F / 6)

typedef struct {
    real inverse_mass;
    Vec moments, products;
} InverseInertia;

FUNCTION Vec spin_from(InverseInertia heft, Vec t) {
    return vec(heft.moments.x * t.x + heft.products.x * t.y + heft.products.y * t.z,
               heft.products.x * t.x + heft.moments.y * t.y + heft.products.z * t.z,
               heft.products.y * t.x + heft.products.z * t.y + heft.moments.z * t.z);
}

FUNCTION Vec vec_of_four(Four four) { return vec(four.a, four.b, four.c); }

FUNCTION InverseInertia heft_in(GLOBAL const Rows* rows, uint side, uint lane) {
    const InverseInertia heft = {REAL_AT(rows->inverse_mass[side] + lane),
                                 load_vec(rows->inverse_inertia[side][0] + lane, ROW_LANES),
                                 load_vec(rows->inverse_inertia[side][3] + lane, ROW_LANES)};
    return heft;
}

// How the velocity along `u` answers an impulse along `v`.
FUNCTION real response(InverseInertia a, InverseInertia b, Vec arm_a, Vec arm_b, Vec u, Vec v) {
    return (a.inverse_mass + b.inverse_mass) * dot_product(u, v) +
           dot_product(cross_product(arm_a, u), spin_from(a, cross_product(arm_a, v))) +
           dot_product(cross_product(arm_b, u), spin_from(b, cross_product(arm_b, v)));
}

FUNCTION Vec tangent_to(Vec n) {
    const real side = pick(n.z < 0.0F, splat(-1.0F), splat(1.0F));
    const real k = -1.0F / (side + n.z);
    return vec(1.0F + side * n.x * n.x * k, side * n.x * n.y * k, -side * n.x);
}

// Of the responses in a plane, that of the easiest way. One number then serves for both ways, and the resistance
// opposes the motion.
FUNCTION real easiest_response(real uu, real vv, real uv) {
    const real mixed = uv / (uu + vv);
    const real difference = 0.5F * (uu - vv) / (uu + vv);
    return (uu + vv) * (0.5F + square_root(difference * difference + mixed * mixed));
}

FUNCTION real sliding_response(InverseInertia a, InverseInertia b, Vec arm_a, Vec arm_b, Vec n) {
    const Vec u = tangent_to(n);
    const Vec v = cross_product(n, u);
    return easiest_response(response(a, b, arm_a, arm_b, u, u), response(a, b, arm_a, arm_b, v, v),
                            response(a, b, arm_a, arm_b, u, v));
}

FUNCTION real nearest_image(real way, real period) {
    return way - only_where(2.0F * way > period, period) + only_where(2.0F * way < -period, period);
}

#define SOLVER_BODY_WORDS(field, side) gather_four_by_lane(solver_bodies->field, sizeof(SolverBody) / 16, side)

KERNEL prepare_rows(ITEMS, RigidStep step, uint warm, READS(Link) links, READS(SolverBody) solver_bodies,
                    READS(SurfacePair) surfaces, READS(Manifold) manifolds, WRITES(Rows) all) {
    FOR_EACH_ITEM(item) {
        const uint lane = item * LANES % ROW_LANES;
        GLOBAL Rows* rows = all + item * LANES / ROW_LANES;
        const Four bodies = load_four(links[(size_t)item * LANES].read, 2);
        const Four rest = load_four(&links[(size_t)item * LANES].manifold, 2);
        const uints a = as_uints(bodies.a);
        const uints b = as_uints(bodies.b);
        const uints count = as_uints(rest.b) & POINT_COUNT_BITS;
        for (uint side = 0; side < 2; ++side) {
            const Four moments = SOLVER_BODY_WORDS(moments, side == 0 ? a : b);
            const real shares = side == 0 ? rest.c : rest.d;
            SET_REAL(rows->read[side] + lane, side == 0 ? bodies.a : bodies.b);
            SET_REAL(rows->write[side] + lane, side == 0 ? bodies.c : bodies.d);
            SET_REAL(rows->inverse_mass[side] + lane, moments.d * shares);
            store_vec(rows->inverse_inertia[side][0] + lane, ROW_LANES, scale(vec_of_four(moments), shares));
            store_vec(rows->inverse_inertia[side][3] + lane, ROW_LANES,
                      scale(vec_of_four(SOLVER_BODY_WORDS(products, side == 0 ? a : b)), shares));
        }
        const InverseInertia heft_a = heft_in(rows, 0, lane);
        const InverseInertia heft_b = heft_in(rows, 1, lane);
        const Four low_a = SOLVER_BODY_WORDS(low, a);
        const Four low_b = SOLVER_BODY_WORDS(low, b);
        const Vec high = subtract(vec_of_four(SOLVER_BODY_WORDS(high, a)), vec_of_four(SOLVER_BODY_WORDS(high, b)));
        const ints wraps = b < step.bodies;
        const Vec apart = add(vec(nearest_image(high.x, only_where(wraps, splat(step.period[0]))),
                                  nearest_image(high.y, only_where(wraps, splat(step.period[1]))),
                                  nearest_image(high.z, only_where(wraps, splat(step.period[2])))),
                              subtract(vec_of_four(low_a), vec_of_four(low_b)));
        const Four surface = gather_four_by_lane(surfaces, 2, as_uints(low_a.d) * step.materials + as_uints(low_b.d));
        // The speed of a fall through a small part of the thinner body.
        const real gentle =
            square_root(0.5F * lesser(SOLVER_BODY_WORDS(velocity, a).d, SOLVER_BODY_WORDS(velocity, b).d));
        SET_UINTS(rows->count + lane, count);
        store_vec(rows->apart[0] + lane, ROW_LANES, apart);
        store_vec(rows->belt[0] + lane, ROW_LANES, vec_of_four(SOLVER_BODY_WORDS(belt, b)));
        SET_REAL(rows->friction + lane, surface.a);
        SET_REAL(rows->most_push + lane, gentle);
        for (uint k = 0; k < 4 && any_lane(count > k); ++k) {
            const ints there = (count > k) & !has_bit(as_uints(rest.b), 1U << (HIDDEN_SHIFT + k));
            const uints manifold = as_uints(rest.a);
            const Four place = gather_four_by_lane(manifolds->points[k].at, 12, manifold);
            const Vec arm_a = vec_where(there, vec_of_four(place));
            const Vec arm_b = add(arm_a, apart);
            const Vec n = vec_where(there, vec_of_four(gather_four_by_lane(manifolds->points[k].normal, 12, manifold)));
            const Vec impulse = vec_where(there & (splat_uint(warm) != 0U),
                                          vec_of_four(gather_four_by_lane(manifolds->points[k].impulse, 12, manifold)));
            GLOBAL PointRows* point = rows->points + k;
            store_vec(point->arm[0] + lane, ROW_LANES, arm_a);
            store_vec(point->normal[0] + lane, ROW_LANES, n);
            SET_REAL(point->gap + lane, only_where(there, place.d));
            SET_REAL(point->normal_mass + lane, only_where(there, 1.0F / response(heft_a, heft_b, arm_a, arm_b, n, n)));
            SET_REAL(point->slide_mass + lane,
                     only_where(there, 1.0F / sliding_response(heft_a, heft_b, arm_a, arm_b, n)));
            SET_REAL(point->pressing + lane,
                     step.resists_rolling ? dot_product(impulse, n) : greater(dot_product(impulse, n), splat(0.0F)));
            store_vec(point->friction_impulse[0] + lane, ROW_LANES, add_scaled(impulse, n, -dot_product(impulse, n)));
        }
    }
}

#undef SOLVER_BODY_WORDS

typedef struct {
    Vec velocity, spin;
} Twist;

FUNCTION Twist gather_twist(GLOBAL const float* first, GLOBAL const uint* indices) {
    const Twist twist = {vec_of_four(gather_four(first, 4, indices)), vec_of_four(gather_four(first + 4, 4, indices))};
    return twist;
}

FUNCTION void scatter_vec(GLOBAL float* first, size_t stride, GLOBAL const uint* indices, Vec value) {
    const Four four = {value.x, value.y, value.z, splat(0.0F)};
#define LISTED(k) (first + stride * indices[k])
    SCATTER_RECORDS(LISTED, four);
#undef LISTED
}

FUNCTION void apply_impulse(Twist* twist, InverseInertia heft, Vec arm, Vec impulse, float sign) {
    twist->velocity = add_scaled(twist->velocity, impulse, heft.inverse_mass * sign);
    twist->spin = add_scaled(twist->spin, spin_from(heft, cross_product(arm, impulse)), splat(sign));
}

FUNCTION void press_points(const RigidStep* step, uint pass, GLOBAL Rows* rows, GLOBAL const RollingRows* grip,
                           uint lane, uint count, Twist shift_a, Twist shift_b, Twist* a, Twist* b) {
    const InverseInertia heft_a = heft_in(rows, 0, lane);
    const InverseInertia heft_b = heft_in(rows, 1, lane);
    const Vec shift = subtract(shift_b.velocity, shift_a.velocity);
    const float per_substep = 1.0F / step->substep;
    for (uint k = 0; k < count; ++k) {
        GLOBAL PointRows* point = rows->points + k;
        const Vec n = load_vec(point->normal[0] + lane, ROW_LANES);
        const Vec arm = load_vec(point->arm[0] + lane, ROW_LANES);
        const Vec lever_a = cross_product(arm, n);
        const Vec lever_b = cross_product(add(arm, load_vec(rows->apart[0] + lane, ROW_LANES)), n);
        const real gap = REAL_AT(point->gap + lane) + dot_product(n, shift) + dot_product(lever_b, shift_b.spin) -
                         dot_product(lever_a, shift_a.spin);
        const real wanted = greater(gap, splat(0.0F)) * -per_substep;
        const real parting = dot_product(n, subtract(b->velocity, a->velocity)) +
                             (dot_product(lever_b, b->spin) - dot_product(lever_a, a->spin));
        const real before = REAL_AT(point->pressing + lane);
        const real mass = REAL_AT(point->normal_mass + lane);
        real pressing = before + mass * (wanted - parting);
        if (pass == PUSHING) {
            // The spring bears any load, but parts the bodies no faster than gently.
            const real sprung = (1.0F - PUSH_SOFTNESS) * (pressing - mass * gap * (PUSH_RATE * per_substep));
            pressing = pick(gap < 0.0F, lesser(sprung, pressing + mass * REAL_AT(rows->most_push + lane)), pressing);
        }
        // A point that is yet to close is left to the next substep, in which it may rebound.
        if (pass == RELAXING) pressing = only_where((gap <= 0.0F) | (before != 0.0F), pressing);
        pressing = greater(pressing, step->resists_rolling ? only_where(gap < REAL_AT(grip->tearing_gap + lane),
                                                                        -REAL_AT(grip->pull + lane))
                                                           : splat(0.0F));
        const real change = pressing - before;
        SET_REAL(point->pressing + lane, pressing);
        a->velocity = add_scaled(a->velocity, scale(n, heft_a.inverse_mass), -change);
        a->spin = add_scaled(a->spin, spin_from(heft_a, lever_a), -change);
        b->velocity = add_scaled(b->velocity, scale(n, heft_b.inverse_mass), change);
        b->spin = add_scaled(b->spin, spin_from(heft_b, lever_b), change);
    }
}

// What friction works with. As between grains, cohesion adds twice the force that pulls the contact apart.
FUNCTION real load_of(GLOBAL const RollingRows* grip, uint lane, real pressing) {
    const real pull = REAL_AT(grip->pull + lane);
    return pressing + only_where(pressing != 0.0F, 2.0F * pull);
}

// Friction is projected on the disc that Coulomb's law allows.
FUNCTION void solve_friction(const RigidStep* step, uint pass, GLOBAL Rows* rows, GLOBAL const RollingRows* grip,
                             uint lane, uint count, Twist* a, Twist* b) {
    const InverseInertia heft_a = heft_in(rows, 0, lane);
    const InverseInertia heft_b = heft_in(rows, 1, lane);
    const Vec belt = load_vec(rows->belt[0] + lane, ROW_LANES);
    const bool on_belt = any_lane(dot_product(belt, belt) > 0.0F);
    for (uint k = 0; k < count; ++k) {
        GLOBAL PointRows* point = rows->points + k;
        const Vec n = load_vec(point->normal[0] + lane, ROW_LANES);
        const Vec arm_a = load_vec(point->arm[0] + lane, ROW_LANES);
        const Vec arm_b = add(arm_a, load_vec(rows->apart[0] + lane, ROW_LANES));
        const Vec before = load_vec(point->friction_impulse[0] + lane, ROW_LANES);
        const real pressing = REAL_AT(point->pressing + lane);
        Vec change = add_scaled(before, n, pressing);
        if (pass != WARMING) {
            Vec relative = subtract(add(b->velocity, cross_product(b->spin, arm_b)),
                                    add(a->velocity, cross_product(a->spin, arm_a)));
            if (on_belt) relative = add(relative, belt_along(belt, n, SPLAT_THREE(step->gravity)));
            // As speeds, whose squares stay within single precision whatever the masses are.
            const real mass = REAL_AT(point->slide_mass + lane);
            const real per_mass = only_where(mass > 0.0F, 1.0F / mass);
            const Vec wanted = add_scaled(subtract(scale(before, per_mass), relative), n, dot_product(relative, n));
            const real limit =
                REAL_AT(rows->friction + lane) * (step->resists_rolling ? load_of(grip, lane, pressing) : pressing);
            const Vec friction_impulse =
                scale(wanted, lesser(mass, over_root(limit, dot_product(wanted, wanted) + 1.0e-30F)));
            store_vec(point->friction_impulse[0] + lane, ROW_LANES, friction_impulse);
            change = subtract(friction_impulse, before);
        }
        apply_impulse(a, heft_a, arm_a, change, -1.0F);
        apply_impulse(b, heft_b, arm_b, change, 1.0F);
    }
}

// Rolling and twisting are resisted up to their limits, by one couple for all the points.
FUNCTION void resist_turning(uint pass, GLOBAL const Rows* rows, GLOBAL RollingRows* grip, uint lane, uint count,
                             Twist* a, Twist* b) {
    const Vec before = load_vec(grip->couple[0] + lane, ROW_LANES);
    Vec change = before;
    if (pass != WARMING) {
        real load = splat(0.0F);
        for (uint k = 0; k < count; ++k) load += load_of(grip, lane, REAL_AT(rows->points[k].pressing + lane));
        const Vec n = load_vec(grip->normal[0] + lane, ROW_LANES);
        const Vec turning = subtract(b->spin, a->spin);
        const real most = REAL_AT(grip->twisting + lane) * load;
        const real twist = greater(
            lesser(dot_product(before, n) - REAL_AT(grip->twist_inertia + lane) * dot_product(turning, n), most),
            -most);
        // As spins, for the range of their squares.
        const real inertia = REAL_AT(grip->roll_inertia + lane);
        const Vec whole = subtract(scale(before, only_where(inertia > 0.0F, 1.0F / inertia)), turning);
        const Vec wanted = add_scaled(whole, n, -dot_product(whole, n));
        const real kept =
            lesser(inertia, over_root(REAL_AT(grip->rolling + lane) * load, dot_product(wanted, wanted) + 1.0e-30F));
        const Vec couple = add_scaled(scale(wanted, kept), n, twist);
        store_vec(grip->couple[0] + lane, ROW_LANES, couple);
        change = subtract(couple, before);
    }
    a->spin = subtract(a->spin, spin_from(heft_in(rows, 0, lane), change));
    b->spin = add(b->spin, spin_from(heft_in(rows, 1, lane), change));
}

// An item takes `run` groups of LANES manifolds, one after another, from the group `first` on.
KERNEL solve_rows(ITEMS, RigidStep step, uint pass, uint first, uint run, WRITES(Rows) all,
                  WRITES(RollingRows) resists_rolling, WRITES(BodyVelocity) body_velocities) {
    FOR_EACH_ITEM(item) {
        for (uint group = first + item * run; group < first + (item + 1) * run; ++group) {
            const uint lane = group * LANES % ROW_LANES;
            GLOBAL Rows* rows = all + group * LANES / ROW_LANES;
            GLOBAL RollingRows* grip = resists_rolling + (step.resists_rolling ? group * LANES / ROW_LANES : 0U);
            uint count = 0;
            while (any_lane(UINTS_AT(rows->count + lane) > count)) ++count;
            Twist a = gather_twist(body_velocities->velocity, rows->read[0] + lane);
            Twist b = gather_twist(body_velocities->velocity, rows->read[1] + lane);
            if (pass != WARMING) {
                const Twist shift_a = gather_twist(body_velocities->moved, rows->read[0] + lane);
                const Twist shift_b = gather_twist(body_velocities->moved, rows->read[1] + lane);
                press_points(&step, pass, rows, grip, lane, count, shift_a, shift_b, &a, &b);
            }
            // Friction is warm already, and one pass in a substep keeps it so.
            if (pass != PUSHING) solve_friction(&step, pass, rows, grip, lane, count, &a, &b);
            if (pass != PUSHING && step.resists_rolling) resist_turning(pass, rows, grip, lane, count, &a, &b);
            scatter_vec(body_velocities->velocity, 16, rows->write[0] + lane, a.velocity);
            scatter_vec(body_velocities->spin, 16, rows->write[0] + lane, a.spin);
            scatter_vec(body_velocities->velocity, 16, rows->write[1] + lane, b.velocity);
            scatter_vec(body_velocities->spin, 16, rows->write[1] + lane, b.spin);
        }
    }
}

FUNCTION float impulse_at(GLOBAL const PointRows* point, uint axis, uint lane) {
    return point->normal[axis][lane] * point->pressing[lane] + point->friction_impulse[axis][lane];
}

typedef struct {
    float at[4][3];
} ManifoldImpulses;

// After each substep, for the manifolds in the `listed` slots: sums the impulses of their points.
KERNEL sum_impulses(ITEMS, uint first_substep, READS(uint) listed, READS(Link) links, READS(Rows) all,
                    WRITES(ManifoldImpulses) sums) {
    FOR_EACH_ITEM(i) {
        const uint lane = listed[i] % ROW_LANES;
        for (uint k = 0; k < (links[listed[i]].points & POINT_COUNT_BITS); ++k) {
            GLOBAL const PointRows* point = all[listed[i] / ROW_LANES].points + k;
            for (uint axis = 0; axis < 3; ++axis)
                sums[i].at[k][axis] = (first_substep ? 0.0F : sums[i].at[k][axis]) + impulse_at(point, axis, lane);
        }
    }
}

// For the next step to start from.
KERNEL keep_impulses(ITEMS, READS(Link) links, READS(Rows) all, WRITES(Manifold) manifolds) {
    FOR_EACH_ITEM(slot) {
        const uint lane = slot % ROW_LANES;
        for (uint k = 0; k < (links[slot].points & POINT_COUNT_BITS); ++k) {
            GLOBAL const PointRows* point = all[slot / ROW_LANES].points + k;
            for (uint axis = 0; axis < 3; ++axis)
                manifolds[links[slot].manifold].points[k].impulse[axis] = impulse_at(point, axis, lane);
        }
    }
}

KERNELS_END
