// Rigid clumps of spheres, LANES at a time: sums their members' loads, takes the leapfrog step, and puts the members
// where the body now has them.
#pragma once

#include "kernels/solvers/dem/integrate.cl"

KERNELS_BEGIN

#define CLUMP_LANES 8U

// The velocity and the angular momentum belong to the half step before. Each sum has its rounding remainder.
typedef struct {
    uint at[3];
    float inverse_mass;
    float at_carry[4];
    float velocity[3];
    float per_moment_x;
    float velocity_carry[3];
    float per_moment_y;
    float momentum[3];
    float per_moment_z;
    float momentum_carry[4];
    float rotation[4];  // w, x, y, z
    float rotation_carry[4];
} ClumpState;

// One member of each clump of a block. A clump with fewer than the others has its first again, with no share.
typedef struct {
    uint sphere[CLUMP_LANES];
    float arm[3][CLUMP_LANES];  // along the principal axes
    float share[CLUMP_LANES];
} MemberSlot;

typedef struct {
    float force[4];
    float torque[4];
} ClumpLoad;

typedef struct {
    Vec x, y, z;
} Axes;

FUNCTION Axes axes_of(Four q) {
    const real s = 2.0F / (q.a * q.a + q.b * q.b + q.c * q.c + q.d * q.d);
    const Axes axes = {
        vec(1.0F - s * (q.c * q.c + q.d * q.d), s * (q.b * q.c + q.a * q.d), s * (q.b * q.d - q.a * q.c)),
        vec(s * (q.b * q.c - q.a * q.d), 1.0F - s * (q.b * q.b + q.d * q.d), s * (q.c * q.d + q.a * q.b)),
        vec(s * (q.b * q.d + q.a * q.c), s * (q.c * q.d - q.a * q.b), 1.0F - s * (q.b * q.b + q.c * q.c))};
    return axes;
}

FUNCTION Vec along_axes(Axes axes, Vec own) {
    return add_scaled(add_scaled(scale(axes.x, own.x), axes.y, own.y), axes.z, own.z);
}

FUNCTION Loads gather_loads(GLOBAL const float* loads, GLOBAL const uint* spheres) {
    RealLanes words[LOAD_WORDS];
    for (uint k = 0; k < LANES; ++k) {
        GLOBAL const float* first = loads + tiled(spheres[k], LOAD_WORDS);
        for (size_t word = 0; word < LOAD_WORDS; ++word) words[word].at[k] = first[word * TILE];
    }
    const Loads gathered = {vec(words[0].all, words[1].all, words[2].all),
                            vec(words[3].all, words[4].all, words[5].all)};
    return gathered;
}

FUNCTION Vec add_carried_vec(Four* value, Four* carry, Vec change) {
    value->a = add_carried(value->a, change.x, &carry->a);
    value->b = add_carried(value->b, change.y, &carry->b);
    value->c = add_carried(value->c, change.z, &carry->c);
    return vec(value->a, value->b, value->c);
}

FUNCTION real move_carried(real at, real quanta, real* carry) {
    const real wanted = quanta + *carry;
    const ints whole = to_ints(wanted);
    *carry = wanted - to_real(whole);
    return as_real(as_uints(at) + as_uints(whole));
}

// An arm may be longer than a page, of which positions keep only the rest.
FUNCTION real member_place(real centre, real quanta) {
    const real pages = to_real(to_ints(quanta * 0x1p-32F + pick(quanta < 0.0F, splat(-0.5F), splat(0.5F))));
    return as_real(as_uints(centre) + as_uints(to_ints(lesser(quanta - pages * 0x1p32F, splat(0x1.fffffep30F)))));
}

FUNCTION void scatter_member(GLOBAL float* first, size_t words, GLOBAL const uint* spheres, Four four) {
#define MEMBER_AT(k) (first + words * spheres[k])
    SCATTER_RECORDS(MEMBER_AT, four);
#undef MEMBER_AT
}

// A contact is damped for the mass that it has to stop: a share of the clump's where several act together, and less
// where it turns the clump. That is Rayleigh's quotient of the forces on the members, here each over the clump's mass,
// with the sum of their squares. Forces that cancel, as in a bed, leave the whole mass.
FUNCTION real inverse_mass_at_contacts(real inverse_mass, Vec per_moment, Axes axes, Loads sum, real squares) {
    const Vec own =
        vec(dot_product(axes.x, sum.torque), dot_product(axes.y, sum.torque), dot_product(axes.z, sum.torque));
    const Vec turning = vec(own.x * per_moment.x, own.y * per_moment.y, own.z * per_moment.z);
    const real response =
        (inverse_mass * dot_product(sum.force, sum.force) + dot_product(own, turning)) / (squares + 1.0e-30F);
    return greater(response, inverse_mass);
}

// `outside` is read if `immersed`. The last block is filled up with copies of its last clump.
KERNEL move_clumps(ITEMS, Step step, uint immersed, READS(uint) first_slot, READS(MemberSlot) slots, READS(float) loads,
                   READS(ClumpLoad) outside, WRITES(ClumpState) states, WRITES(Position) positions,
                   WRITES(Motion) motions) {
    FOR_EACH_ITEM(item) {
        const uint row = item * LANES;
        const uint lane = row % CLUMP_LANES;
        GLOBAL const MemberSlot* begin = slots + first_slot[row / CLUMP_LANES];
        GLOBAL const MemberSlot* end = slots + first_slot[row / CLUMP_LANES + 1];
        GLOBAL float* words = (GLOBAL float*)(states + row);
        Four state[8];
        for (size_t k = 0; k < 8; ++k) state[k] = load_four(words + 4 * k, 8);
        const Axes before = axes_of(state[6]);
        Loads sum = no_loads();
        Loads accelerations = no_loads();
        real squares = splat(0.0F);
        real members = splat(0.0F);
        if (immersed) {
            const Four force = load_four(outside[row].force, 2);
            const Four torque = load_four(outside[row].torque, 2);
            sum.force = vec(force.a, force.b, force.c);
            sum.torque = vec(torque.a, torque.b, torque.c);
        }
        for (GLOBAL const MemberSlot* slot = begin; slot < end; ++slot) {
            for (uint k = 0; k < LANES; ++k) {
                FETCH_SOON(positions + slot->sphere[lane + k]);
                FETCH_SOON(motions + slot->sphere[lane + k]);
            }
            const Loads load = gather_loads(loads, slot->sphere + lane);
            const real share = REAL_AT(slot->share + lane);
            const Vec arm = along_axes(before, load_vec(slot->arm[0] + lane, CLUMP_LANES));
            sum.force = add_scaled(sum.force, load.force, share);
            sum.torque = add_scaled(sum.torque, add(load.torque, cross_product(arm, load.force)), share);
            const Vec acceleration = scale(load.force, share * state[0].d);
            accelerations.force = add(accelerations.force, acceleration);
            accelerations.torque = add(accelerations.torque, cross_product(arm, acceleration));
            squares += dot_product(acceleration, acceleration);
            members += share;
        }
        // Nobody knows how many spheres of a clump in flight will land at once. Too little damping in that one step
        // does next to nothing, and too much does not.
        const real in_contact = inverse_mass_at_contacts(state[0].d, vec(state[2].d, state[3].d, state[4].d), before,
                                                         accelerations, squares);
        const real at_contacts = pick(squares > 0.0F, in_contact, members * state[0].d);

        const real kick = only_where(state[0].d > 0.0F, splat(step.kick));
        const Vec gravity = SPLAT_THREE(step.gravity);
        const Vec velocity =
            add_carried_vec(state + 2, state + 3, scale(add_scaled(gravity, sum.force, state[0].d), kick));
        const Vec momentum = add_carried_vec(state + 4, state + 5, scale(sum.torque, kick));
        state[0].a = move_carried(state[0].a, velocity.x * (step.duration * step.lattice.per_quantum[0]), &state[1].a);
        state[0].b = move_carried(state[0].b, velocity.y * (step.duration * step.lattice.per_quantum[1]), &state[1].b);
        state[0].c = move_carried(state[0].c, velocity.z * (step.duration * step.lattice.per_quantum[2]), &state[1].c);

        // The spin that the momentum gives halfway through the turn.
        Vec own =
            vec(dot_product(before.x, momentum), dot_product(before.y, momentum), dot_product(before.z, momentum));
        own = add_scaled(own, cross_product(vec(own.x * state[2].d, own.y * state[3].d, own.z * state[4].d), own),
                         splat(-0.5F * step.duration));
        const Vec own_spin = vec(own.x * state[2].d, own.y * state[3].d, own.z * state[4].d);
        const Vec turn = scale(own_spin, splat(0.5F * step.duration));
        const Four q = state[6];
        const Vec axis = vec(q.b, q.c, q.d);
        const real shrink = -0.5F * dot_product(turn, turn);
        const Vec change = add_scaled(add_scaled(cross_product(axis, turn), turn, q.a), axis, shrink);
        state[6].a = add_carried(q.a, q.a * shrink - dot_product(axis, turn), &state[7].a);
        state[6].b = add_carried(q.b, change.x, &state[7].b);
        state[6].c = add_carried(q.c, change.y, &state[7].c);
        state[6].d = add_carried(q.d, change.z, &state[7].d);
        for (size_t k = 0; k < 8; ++k) store_four(words + 4 * k, 8, state[k]);

        const Axes after = axes_of(state[6]);
        const Vec spin = along_axes(after, own_spin);
        for (GLOBAL const MemberSlot* slot = begin; slot < end; ++slot) {
            GLOBAL const uint* spheres = slot->sphere + lane;
            const Vec arm = along_axes(after, load_vec(slot->arm[0] + lane, CLUMP_LANES));
            const Four was = gather_four(positions, 1, spheres);
            // One that has left stays where it did.
            const ints there = was.d > 0.0F;
            const Vec moving =
                vec_where(there, subtract(add(velocity, cross_product(spin, arm)), straining_velocity(&step, arm)));
            const Four position = {pick(there, member_place(state[0].a, arm.x * step.lattice.per_quantum[0]), was.a),
                                   pick(there, member_place(state[0].b, arm.y * step.lattice.per_quantum[1]), was.b),
                                   pick(there, member_place(state[0].c, arm.z * step.lattice.per_quantum[2]), was.c),
                                   was.d};
            const Four linear = {moving.x, moving.y, moving.z, only_where(there, at_contacts)};
            const Four angular = {spin.x, spin.y, spin.z, gather_four(motions->spin, 2, spheres).d};
            scatter_member((GLOBAL float*)positions, 4, spheres, position);
            scatter_member(motions->velocity, 8, spheres, linear);
            scatter_member(motions->spin, 8, spheres, angular);
        }
    }
}

// After the spheres have been reordered. `rows` gets each member's row, for the searches to leave out its siblings.
KERNEL follow_members(ITEMS, uint count, READS(uint) first_slot, READS(uint) moved_to, WRITES(MemberSlot) slots,
                      WRITES(uint) rows) {
    FOR_EACH_ITEM(block) {
        for (uint slot = first_slot[block]; slot < first_slot[block + 1]; ++slot) {
            for (uint lane = 0; lane < CLUMP_LANES; ++lane) {
                const uint sphere = moved_to[slots[slot].sphere[lane]];
                slots[slot].sphere[lane] = sphere;
                rows[sphere] = min(block * CLUMP_LANES + lane, count - 1);
            }
        }
    }
}

KERNELS_END
