// The rows of rolling, twisting and cohesion, and their couples from one step to the next.
#pragma once

#include "kernels/solvers/rigid/pair.h"
#include "kernels/solvers/rigid/solve.cl"

KERNELS_BEGIN

KERNEL hand_on_couples(ITEMS, READS(BodyPair) pairs, READS(uint) marks, READS(Couple) old, WRITES(Couple) couples) {
    FOR_EACH_ITEM(i) {
        const uint before = pairs[i].before & NO_PAIR;
        const bool goes_on = before != NO_PAIR && (marks[i] & LOADED_PAIR) != 0;
        store_xyz(couples[i].impulse, goes_on ? xyz_at(old[before].impulse) : xyz(0, 0, 0));
    }
}

// An item for each link. The inertias come after, from the rows.
KERNEL prepare_rolling_rows(ITEMS, RigidStep step, uint warm, READS(Link) links, READS(SolverBody) solver_bodies,
                            READS(Shape) shapes, READS(SurfacePair) surfaces, READS(Manifold) manifolds,
                            READS(Couple) couples, WRITES(RollingRows) resists_rolling) {
    FOR_EACH_ITEM(slot) {
        const Link link = links[slot];
        const uint lane = slot % ROW_LANES;
        GLOBAL RollingRows* grip = resists_rolling + slot / ROW_LANES;
        GLOBAL const SolverBody* a = solver_bodies + link.read[0];
        GLOBAL const SolverBody* b = solver_bodies + link.read[1];
        GLOBAL const ContactPoint* points = manifolds[link.manifold].points;
        const uint count = link.points & POINT_COUNT_BITS;
        const float tie = tie_between(a, b);
        uint nearest = 0;
        uint touching = 0;
        for (uint k = 0; k < count; ++k) {
            nearest = points[k].gap < points[nearest].gap ? k : nearest;
            touching += points[k].gap < tie ? 1 : 0;
        }
        const XYZ normal = count > 0 ? xyz_at(points[nearest].normal) : xyz(0, 0, 1);
        Curvature curvature = {0, 0};
        if (count > 0)
            curvature = curvature_of(shapes, a, b, -way_between(&step, a, b), xyz_at(points[nearest].at), normal);
        const SurfacePair surface = surfaces[a->material * step.materials + b->material];
        grip->rolling[lane] = surface.rolling * curvature.radius * curvature.rolls;
        grip->twisting[lane] = surface.twisting * curvature.radius * curvature.rolls;
        grip->pull[lane] = surface.pull_off * curvature.radius * step.substep / (float)max(touching, 1U);
        grip->tearing_gap[lane] = tie / 10;
        const float along[3] = {normal.x, normal.y, normal.z};
        for (uint axis = 0; axis < 3; ++axis) {
            grip->normal[axis][lane] = along[axis];
            grip->couple[axis][lane] = warm && count > 0 ? couples[link.manifold].impulse[axis] : 0.0F;
        }
    }
}

FUNCTION real turning_response(InverseInertia a, InverseInertia b, Vec u, Vec v) {
    return dot_product(u, add(spin_from(a, v), spin_from(b, v)));
}

KERNEL weigh_rolling_rows(ITEMS, READS(Rows) all, WRITES(RollingRows) resists_rolling) {
    FOR_EACH_ITEM(item) {
        const uint lane = item * LANES % ROW_LANES;
        GLOBAL const Rows* rows = all + item * LANES / ROW_LANES;
        GLOBAL RollingRows* grip = resists_rolling + item * LANES / ROW_LANES;
        const InverseInertia a = heft_in(rows, 0, lane);
        const InverseInertia b = heft_in(rows, 1, lane);
        const Vec n = load_vec(grip->normal[0] + lane, ROW_LANES);
        const Vec u = tangent_to(n);
        const Vec v = cross_product(n, u);
        const ints there = UINTS_AT(rows->count + lane) > 0U;
        SET_REAL(grip->twist_inertia + lane, only_where(there, 1.0F / turning_response(a, b, n, n)));
        SET_REAL(grip->roll_inertia + lane,
                 only_where(there, 1.0F / easiest_response(turning_response(a, b, u, u), turning_response(a, b, v, v),
                                                           turning_response(a, b, u, v))));
    }
}

KERNEL keep_couples(ITEMS, READS(Link) links, READS(RollingRows) resists_rolling, WRITES(Couple) couples) {
    FOR_EACH_ITEM(slot) {
        for (uint axis = 0; axis < 3 && links[slot].points != 0; ++axis)
            couples[links[slot].manifold].impulse[axis] =
                resists_rolling[slot / ROW_LANES].couple[axis][slot % ROW_LANES];
    }
}

KERNELS_END
