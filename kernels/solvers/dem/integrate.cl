// The leapfrog step: forces change the velocities, then the velocities move the spheres.
//
// Every sum carries its rounding remainder to the next step. Without that, creep slower than a quantum
// a step would never move a sphere, and with the short steps of stiff materials gravity would round away.
#pragma once

#include "kernels/solvers/dem/exits.h"

KERNELS_BEGIN

// Adds `change` and the remainder in `carry` to `value`, and leaves the new remainder there.
FUNCTION real add_carried(real value, real change, real* carry) {
    const real wanted = change + *carry;
    const real sum = value + wanted;
    *carry = wanted - (sum - value);
    return sum;
}

// The remainders of a velocity and a spin component share a word: each keeps its upper 16 bits.
FUNCTION void accelerate(real* velocity, real* spin, real velocity_change, real spin_change, GLOBAL float* carry) {
    const uints packed = UINTS_AT(carry);
    real linear = as_real(packed & 0xffff0000U);
    real angular = as_real(packed << 16U);
    *velocity = add_carried(*velocity, velocity_change, &linear);
    *spin = add_carried(*spin, spin_change, &angular);
    SET_UINTS(carry, ((as_uints(linear) + 0x8000U) & 0xffff0000U) | ((as_uints(angular) + 0x8000U) >> 16U));
}

FUNCTION uints move_along(uints at, real quanta, GLOBAL float* carry) {
    const real wanted = quanta + REAL_AT(carry);
    const ints whole = to_ints(wanted);
    SET_REAL(carry, wanted - to_real(whole));
    return at + as_uints(whole);
}

// The rare cases, lane by lane: spheres that have blown up, and those that may have left the world.
FUNCTION void attend(const Step* step, uint first, uint wild_lanes, uint exit_lanes, GLOBAL Position* positions,
                     GLOBAL Motion* motions, GLOBAL const Page* pages, GLOBAL const uint* anchors,
                     GLOBAL const uint* ids, GLOBAL const Outlet* outlets, uint outlet_count, GLOBAL Remains* remains,
                     GLOBAL Status* status) {
    for (uint lanes = wild_lanes; lanes != 0; lanes &= lanes - 1)
        atomic_max(&status->runaway, ~ids[first + lowest_bit(lanes)]);
    for (uint lanes = exit_lanes & ~wild_lanes; lanes != 0; lanes &= lanes - 1) {
        const uint i = first + lowest_bit(lanes);
        const uint left_by = exit_of(&step->lattice, step->number, outlets, outlet_count,
                                     current_point(pages[i], anchors + tiled(i, ANCHOR_WORDS), positions[i]));
        if (left_by == 0) continue;
        const Remains last = {positions[i].radius, motions[i].inverse_mass, motions[i].tag, left_by,
                              (uint)step->number};
        const Motion still = {{0.0F, 0.0F, 0.0F}, 0.0F, {0.0F, 0.0F, 0.0F}, 0};
        remains[i] = last;
        positions[i].radius = ABSENT_RADIUS;
        motions[i] = still;
        atomic_inc(&status->left);
    }
}

// Both are tiled alike.
KERNEL add_loads(ITEMS, READS(float) more, WRITES(float) loads) {
    FOR_EACH_ITEM(item) {
        if (IS_TAKEN_ALREADY(item * ITEM_LANES)) continue;
        const size_t first = tiled(item * ITEM_LANES, LOAD_WORDS);
        for (size_t at = first; at < first + LOAD_WORDS * TILE; at += TILE)
            SET_REAL(loads + at, REAL_AT(loads + at) + REAL_AT(more + at));
    }
}

// clang-format off
#define INTEGRATE(P) \
    P(uint, listed) P(READS(uint), chosen) P(Step, step) P(uint, lists_expire) P(READS(float), loads) \
    P(READS(uint), anchors) P(READS(Page), pages) P(READS(uint), ids) P(READS(Outlet), outlets) \
    P(uint, outlet_count) P(WRITES(Position), positions) P(WRITES(Motion), motions) P(WRITES(float), carries) \
    P(WRITES(Remains), remains) P(WRITES(Status), status)
// clang-format on

// It halts a batch when the lists go stale or a sphere blows up. With `lists_expire` the host knows that they do.
KERNEL integrate AS_PART(integrate, INTEGRATE) {
    bool stale = false;
    bool wild = false;
    FOR_EACH_ITEM(item) {
        stale = stale || (lists_expire != 0 && item == 0);
        const uint first = CHOSEN(item) * ITEM_LANES;
        if (IS_TAKEN_ALREADY(first)) continue;
        // A CPU does not see a stream in the words of a tile.
        const size_t later = first + 2 * TILE;
        fetch_bytes(positions + later, LANES * sizeof(Position));
        fetch_bytes(motions + later, LANES * sizeof(Motion));
        fetch_bytes(loads + later * LOAD_WORDS, LANES * LOAD_WORDS * sizeof(float));
        fetch_bytes(carries + later * CARRY_WORDS, LANES * CARRY_WORDS * sizeof(float));
        fetch_bytes(anchors + later * ANCHOR_WORDS, LANES * ANCHOR_WORDS * sizeof(uint));
        Positions at = load_positions(positions + first);
        Motions m = load_motions(motions + first);
        const ints alone = !has_bit(m.tag, MEMBER_BIT);
        // The spheres of clumps have been moved already.
        const bool any_alone = any_lane(alone);
        GLOBAL float* carry = carries + tiled(first, CARRY_WORDS);
        const size_t word = TILE;
        if (any_alone) {
            const Loads load = load_loads(loads + tiled(first, LOAD_WORDS), TILE);
            const ints moves = (m.inverse_mass > 0.0F) & alone;
            const Vec gravity = SPLAT_THREE(step.gravity);
            const Vec dv = vec_where(moves, scale(add_scaled(gravity, load.force, m.inverse_mass), splat(step.kick)));
            const Vec dw =
                vec_where(moves, scale(load.torque, m.inverse_mass * (2.5F * step.kick) / (at.radius * at.radius)));
            accelerate(&m.velocity.x, &m.spin.x, dv.x, dw.x, carry + 3 * word);
            accelerate(&m.velocity.y, &m.spin.y, dv.y, dw.y, carry + 4 * word);
            accelerate(&m.velocity.z, &m.spin.z, dv.z, dw.z, carry + 5 * word);
        }

        // A sphere has blown up when it moves more than its radius in a step. A NaN fails both tests.
        const Vec wanted = scale(m.velocity, splat(step.duration));
        const ints sane =
            (dot_product(wanted, wanted) <= at.radius * at.radius) & (dot_product(m.spin, m.spin) < 1.0e30F);
        if (any_alone) {
            const Vec way = vec_where(sane & alone, wanted);
            at.x = move_along(at.x, way.x * step.lattice.per_quantum[0], carry);
            at.y = move_along(at.y, way.y * step.lattice.per_quantum[1], carry + word);
            at.z = move_along(at.z, way.z * step.lattice.per_quantum[2], carry + 2 * word);

            const Four position = {as_real(at.x), as_real(at.y), as_real(at.z), at.radius};
            store_four(positions + first, 1, position);
            store_motions(motions + first, m);
        }

        GLOBAL const uint* anchor = anchors + tiled(first, ANCHOR_WORDS);
        const Positions home = {UINTS_AT(anchor), UINTS_AT(anchor + word), UINTS_AT(anchor + 2 * word), at.radius};
        const Vec drift = SPLAT_THREE(step.drift);
        const Vec strayed = subtract(separation(&step.lattice, at, home), drift);
        const ints loose =
            (dot_product(strayed, strayed) > step.max_displacement * step.max_displacement) & (at.radius > 0.0F);
        const ints may_exit = has_bit(m.tag, NEAR_EXIT) | loose;
        if (any_lane(may_exit | !sane)) {
            stale = stale || any_lane(loose);
            wild = wild || any_lane(!sane);
            attend(&step, first, lane_bits(!sane), lane_bits(may_exit & (m.inverse_mass > 0.0F)), positions, motions,
                   pages, anchors, ids, outlets, outlet_count, remains, status);
        }
    }
    if (stale) atomic_max(&status->stale, 1U);
    if (stale || wild) HALT_BATCH();
}

KERNELS_END
