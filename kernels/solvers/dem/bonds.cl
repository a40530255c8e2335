// Potyondy and Cundall's parallel bond: a short elastic rod between two centres, which breaks at its strength. One pass
// finds the loads of each bond, and a second adds them to each sphere in the order of the bonds.
#pragma once

#include "kernels/solvers/dem/records.h"

KERNELS_BEGIN

typedef struct {
    float young;
    float shear_modulus;
    float radius_ratio;
    float damping;  // twice the damping ratio
    float tensile_strength;
    float shear_strength;
    float unused[2];
} BondConstants;

// Its loads are the elastic ones, on the first sphere.
typedef struct {
    uint first;
    uint second;
    uint kind;     // its place among the BondConstants
    float length;  // at rest; 0 until the first pass, and negative once it has broken
    float shear[3];
    float tension;
    float bending[3];
    float twist;
} BondRecord;

// It breaks at this many times its length, however strong it is.
#define LONGEST_BOND 2.0F

// The force on the first sphere, and the torque on each.
#define BOND_LOAD_WORDS 12U

typedef struct {
    real radius;
    real area;
    real moment;                            // the second one of the area, about a diameter
    real normal, shear, bending, twisting;  // the stiffnesses
} Rod;

// `elastic` is the first half of the BondConstants.
FUNCTION Rod rod_of(Four elastic, real smaller_radius, real length) {
    const real radius = elastic.c * smaller_radius;
    const real area = 3.14159265F * radius * radius;
    const real moment = 0.25F * area * radius * radius;
    const real per_length = 1.0F / length;
    const real young = elastic.a * per_length;
    const real shear_modulus = elastic.b * per_length;
    const Rod rod = {
        radius, area, moment, young * area, shear_modulus * area, young * moment, 2.0F * shear_modulus * moment};
    return rod;
}

// In units of the radius, so that the square of a small bond's moment does not underflow.
FUNCTION real greatest_tensile_stress(Rod rod, real tension, Vec bending) {
    const Vec couple = scale(bending, 1.0F / rod.radius);
    return (tension + 4.0F * square_root(dot_product(couple, couple))) / rod.area;
}

FUNCTION real greatest_shear_stress(Rod rod, Vec shear, real twist) {
    return (square_root(dot_product(shear, shear)) + 2.0F * greater(twist, 0.0F - twist) / rod.radius) / rod.area;
}

FUNCTION Vec across(Vec v, Vec normal) { return add_scaled(v, normal, -dot_product(v, normal)); }

// Adds half the change on either side of Cayley's rotation, which is that of a rigid body in a leapfrog step.
FUNCTION Vec carry_along(Vec load, Vec change, Vec half_turn, Vec normal) {
    const Vec before = add_scaled(load, change, splat(0.5F));
    const Vec swing = cross_product(half_turn, add(before, cross_product(half_turn, before)));
    const Vec turned = add_scaled(before, swing, 2.0F / (1.0F + dot_product(half_turn, half_turn)));
    return across(add_scaled(turned, change, splat(0.5F)), normal);
}

FUNCTION Four four_of(Vec v, real last) {
    const Four four = {v.x, v.y, v.z, last};
    return four;
}

KERNEL strain_bonds(ITEMS, Step step, READS(BondConstants) kinds, READS(Position) positions, READS(Motion) motions,
                    WRITES(BondRecord) bonds, WRITES(float) bond_loads) {
    FOR_EACH_ITEM(item) {
        GLOBAL BondRecord* bond = bonds + (size_t)item * LANES;
        Four head = load_four(bond, 3);
        if (!any_lane(head.d >= 0.0F)) continue;
        const uints first = as_uints(head.a);
        const uints second = as_uints(head.b);
        const Positions a = positions_of(gather_four_by_lane(positions, 1, first));
        const Positions b = positions_of(gather_four_by_lane(positions, 1, second));
        const Motions self = motions_by_lane(motions, first);
        const Motions partner = motions_by_lane(motions, second);
        const Four elastic = gather_four_by_lane(kinds, 2, as_uints(head.c));
        const Four strengths = gather_four_by_lane(&kinds->tensile_strength, 2, as_uints(head.c));

        const Vec apart = separation(&step.lattice, a, b);
        const real distance = square_root(dot_product(apart, apart));
        const real length = pick(head.d == 0.0F, distance, head.d);
        const Vec normal = scale(apart, 1.0F / distance);
        const real arm = 0.5F * (distance + a.radius - b.radius);
        const real partner_arm = distance - arm;
        const Rod rod = rod_of(elastic, lesser(a.radius, b.radius), length);

        // The velocities are half a step old, and so is the axis that they are split along.
        const Vec velocity = add(subtract(self.velocity, partner.velocity), straining_velocity(&step, apart));
        const Vec halfway = add_scaled(apart, velocity, splat(-0.5F * step.duration));
        const real per_halfway = 1.0F / square_root(dot_product(halfway, halfway));
        const Vec axis = scale(halfway, per_halfway);
        const Vec mean_spin = add_scaled(self.spin, subtract(partner.spin, self.spin), partner_arm / distance);
        const Vec shearing = scale(across(subtract(velocity, cross_product(mean_spin, halfway)), axis), -rod.shear);
        const Vec turning = subtract(self.spin, partner.spin);
        const Vec flexing = scale(across(turning, axis), -rod.bending);
        const real twisting = -rod.twisting * dot_product(turning, axis);
        const real advance = splat(step.advance);
        const Vec half_turn =
            scale(add_scaled(scale(cross_product(axis, velocity), per_halfway), axis, dot_product(mean_spin, axis)),
                  0.5F * advance);

        const Four force = load_four(bond->shear, 3);
        const Four moment = load_four(bond->bending, 3);
        const Vec shear = carry_along(vec(force.a, force.b, force.c), scale(shearing, advance), half_turn, normal);
        const Vec bending = carry_along(vec(moment.a, moment.b, moment.c), scale(flexing, advance), half_turn, normal);
        const real twist = moment.d + twisting * advance;
        const real tension = rod.normal * (distance - length);
        const ints holds = (head.d >= 0.0F) & (lesser(a.radius, b.radius) > 0.0F) & (distance < LONGEST_BOND * length) &
                           (greatest_tensile_stress(rod, tension, bending) <= strengths.a) &
                           (greatest_shear_stress(rod, shear, twist) <= strengths.b);
        head.d = pick(holds, length, splat(-1.0F));
        store_four(bond, 3, head);
        store_four(bond->shear, 3, four_of(vec_where(holds, shear), only_where(holds, tension)));
        store_four(bond->bending, 3, four_of(vec_where(holds, bending), only_where(holds, twist)));

        // The damping is in proportion to the stiffness, and has this time.
        const real lag =
            elastic.d / square_root(greater(self.inverse_mass + partner.inverse_mass, splat(1.0e-20F)) * rod.normal);
        const real pull = tension + lag * rod.normal * dot_product(velocity, axis);
        const Vec sideways = add_scaled(shear, shearing, lag);
        const Vec couple = add_scaled(add_scaled(bending, flexing, lag), normal, twist + twisting * lag);
        const Vec lever = cross_product(sideways, normal);
        GLOBAL float* to = bond_loads + (size_t)item * LANES * BOND_LOAD_WORDS;
        store_four(to, 3, four_of(vec_where(holds, add_scaled(sideways, normal, -pull)), advance));
        store_four(to + 4, 3, four_of(vec_where(holds, add_scaled(couple, lever, arm)), advance));
        store_four(to + 8, 3, four_of(vec_where(holds, subtract(scale(lever, partner_arm), couple)), advance));
    }
}

// `ends` has those of each sphere from its `start` on. An end is twice its bond, plus 1 at the second sphere.
KERNEL add_bond_loads(ITEMS, uint spheres, READS(uint) start, READS(uint) ends, READS(float) bond_loads,
                      WRITES(float) loads) {
    FOR_EACH_ITEM(item) {
        const uint first = item * LANES;
        UintLanes from;
        UintLanes count;
        for (uint k = 0; k < LANES; ++k) {
            from.at[k] = start[min(first + k, spheres)];
            count.at[k] = start[min(first + k + 1, spheres)] - from.at[k];
        }
        if (!any_lane(count.all != 0U)) continue;
        Loads sum = load_loads(loads + tiled(first, LOAD_WORDS), TILE);
        for (uint turn = 0; any_lane(as_ints(count.all) > (int)turn); ++turn) {
            UintLanes end;
            for (uint k = 0; k < LANES; ++k) end.at[k] = ends[turn < count.at[k] ? from.at[k] + turn : 0U];
            const uints record = (end.all >> 1U) * (BOND_LOAD_WORDS / 4);
            const Four force = gather_four_by_lane(bond_loads, 1, record);
            const Four torque = gather_four_by_lane(bond_loads, 1, record + 1U + (end.all & 1U));
            const ints has_one = as_ints(count.all) > (int)turn;
            const real sign = pick(has_bit(end.all, 1U), splat(-1.0F), splat(1.0F));
            sum.force = add(sum.force, vec_where(has_one, scale(vec(force.a, force.b, force.c), sign)));
            sum.torque = add(sum.torque, vec_where(has_one, vec(torque.a, torque.b, torque.c)));
        }
        store_loads(loads + tiled(first, LOAD_WORDS), TILE, sum);
    }
}

// After the spheres have been reordered. The ends of a broken bond get the number of spheres as their key.
KERNEL move_bond_ends(ITEMS, uint spheres, READS(uint) moved_to, WRITES(BondRecord) bonds, WRITES(uint) keys) {
    FOR_EACH_ITEM(k) {
        GLOBAL BondRecord* bond = bonds + k;
        const bool holds = bond->length >= 0.0F && moved_to[bond->first] != NONE && moved_to[bond->second] != NONE;
        bond->first = keys[2 * (size_t)k] = holds ? moved_to[bond->first] : spheres;
        bond->second = keys[2 * (size_t)k + 1] = holds ? moved_to[bond->second] : spheres;
        if (!holds) bond->length = -1.0F;
    }
}

KERNELS_END
