// The push of the air on each sphere: drag at the porosity around it, the pressure gradient that goes with that drag,
// and buoyancy. The spheres do not change the air's flow.
#pragma once

#include "kernels/core/logarithm.h"
#include "kernels/solvers/dem/clumps.cl"

KERNELS_BEGIN

typedef struct {
    float density;
    float viscosity;
    float velocity[3];  // superficial; beyond the grid if there is one
    uint nodes[3];      // of that grid, or 0
    float first[3];     // its first node, from the world's corner
    float per_cell[3];
} Wind;

// Between the nodes of the grid, whose velocities are three words each.
FUNCTION void sample_wind(const Wind* wind, const Lattice* lattice, GLOBAL const float* velocities, Point point,
                          float* velocity) {
    size_t cell[3];
    float share[3];
    for (int axis = 0; axis < 3; ++axis) {
        const float at = ((float)point.at[axis] * lattice->quantum[axis] - wind->first[axis]) * wind->per_cell[axis];
        const float last = (float)(wind->nodes[axis] - 1);
        if (!(at > -0.001F && at < last + 0.001F)) return;
        cell[axis] = min((uint)max(at, 0.0F), wind->nodes[axis] - 2);
        share[axis] = at - (float)(uint)cell[axis];
    }
    velocity[0] = velocity[1] = velocity[2] = 0.0F;
    for (uint corner = 0; corner < 8; ++corner) {
        size_t node = 0;
        float weight = 1.0F;
        for (uint axis = 3; axis-- > 0;) {
            const uint side = corner >> axis & 1U;
            node = node * wind->nodes[axis] + cell[axis] + side;
            weight *= side ? share[axis] : 1.0F - share[axis];
        }
        for (size_t axis = 0; axis < 3; ++axis) velocity[axis] += weight * velocities[3 * node + axis];
    }
}

typedef struct {
    GLOBAL const float* velocities;  // of the grid
    GLOBAL const Position* positions;
    GLOBAL const Page* pages;
    GLOBAL const uint* anchors;
} WindPlaces;

FUNCTION uints lanes_from(uint first) {
    UintLanes spheres;
    for (uint k = 0; k < LANES; ++k) spheres.at[k] = first + k;
    return spheres.all;
}

FUNCTION Vec wind_at(const Wind* wind, const Lattice* lattice, WindPlaces at, uints spheres) {
    if (wind->nodes[0] == 0) return SPLAT_THREE(wind->velocity);
    const UintLanes listed = {spheres};
    RealLanes lanes[3];
    for (uint k = 0; k < LANES; ++k) {
        const uint i = listed.at[k];
        float velocity[3] = {wind->velocity[0], wind->velocity[1], wind->velocity[2]};
        if (at.positions[i].radius > 0.0F)
            sample_wind(
                wind, lattice, at.velocities,
                wrap_point(lattice, current_point(at.pages[i], at.anchors + tiled(i, ANCHOR_WORDS), at.positions[i])),
                velocity);
        for (size_t axis = 0; axis < 3; ++axis) lanes[axis].at[k] = velocity[axis];
    }
    return vec(lanes[0].all, lanes[1].all, lanes[2].all);
}

// To the air a clump is the sphere with its volume, in the mean of the wind at its members.
typedef struct {
    Vec slip;
    real porosity;
    real members;
} ClumpsInAir;

FUNCTION ClumpsInAir clumps_in_air(const Wind* wind, const Lattice* lattice, WindPlaces at,
                                   GLOBAL const float* porosities, GLOBAL const MemberSlot* begin,
                                   GLOBAL const MemberSlot* end, uint row, GLOBAL const ClumpState* states) {
    const uint lane = row % CLUMP_LANES;
    Vec sum = zero_vec();
    real members = splat(0.0F);
    for (GLOBAL const MemberSlot* slot = begin; slot < end; ++slot) {
        sum = add_scaled(sum, wind_at(wind, lattice, at, UINTS_AT(slot->sphere + lane)), REAL_AT(slot->share + lane));
        members += REAL_AT(slot->share + lane);
    }
    RealLanes porosity;
    for (uint k = 0; k < LANES; ++k) porosity.at[k] = porosities[begin->sphere[lane + k]];
    const Four velocity = load_four(states[row].velocity, 8);
    const ClumpsInAir clumps = {subtract(scale(sum, 1.0F / members), vec(velocity.a, velocity.b, velocity.c)),
                                porosity.all, members};
    return clumps;
}

FUNCTION real reynolds_number(const Wind* wind, real radius, real speed) {
    return 2.0F * radius * speed * (wind->density / wind->viscosity);
}

// The force over the superficial slip velocity. It is Wen and Yu's extension of Schiller and Naumann's in a cloud, and
// Ergun's in a bed, joined between porosities of 0.85 and 0.75 much as Gidaspow joins them.
FUNCTION real drag_factor(const Wind* wind, real radius, real speed, real porosity) {
    const real reynolds = reynolds_number(wind, radius, speed);
    const real alone = greater(1.0F + 0.15F * power_of(reynolds, splat(0.687F)), (0.44F / 24) * reynolds);
    const real cloud = alone * power_of(porosity, splat(-4.65F));
    const real bed = (150.0F * (1.0F - porosity) + 1.75F * reynolds) / (18.0F * porosity * porosity * porosity);
    const real dense = lesser(greater((0.85F - porosity) * 10.0F, splat(0.0F)), splat(1.0F));
    return (18.8495559F * wind->viscosity) * radius * (cloud + dense * (bed - cloud));
}

FUNCTION Vec force_of_air(const Step* step, const Wind* wind, real radius, Vec slip, real porosity) {
    const real factor = drag_factor(wind, radius, square_root(dot_product(slip, slip)), porosity);
    const real displaced = (4.1887902F * wind->density) * radius * radius * radius;
    return add_scaled(scale(slip, factor), SPLAT_THREE(step->gravity), -displaced);
}

KERNEL push_by_air(ITEMS, Step step, Wind wind, READS(float) velocities, READS(Position) positions,
                   READS(Motion) motions, READS(Page) pages, READS(uint) anchors, READS(float) porosities,
                   WRITES(float) loads) {
    const WindPlaces places = {velocities, positions, pages, anchors};
    FOR_EACH_ITEM(item) {
        const uint first = item * LANES;
        const real radius = load_positions(positions + first).radius;
        const Motions self = load_motions(motions + first);
        const ints loose = (radius > 0.0F) & !has_bit(self.tag, MEMBER_BIT);
        if (!any_lane(loose)) continue;
        const Vec force =
            force_of_air(&step, &wind, only_where(loose, radius),
                         subtract(wind_at(&wind, &step.lattice, places, lanes_from(first)), self.velocity),
                         pick(loose, REAL_AT(porosities + first), splat(1.0F)));
        GLOBAL float* to = loads + tiled(first, LOAD_WORDS);
        store_vec(to, TILE, add(load_vec(to, TILE), vec_where(loose, force)));
    }
}

// Items as those of move_clumps. Each member gets an equal share, with the torque that moves it to the centre of mass.
KERNEL push_clumps_by_air(ITEMS, Step step, Wind wind, uint count, READS(float) velocities, READS(Position) positions,
                          READS(Page) pages, READS(uint) anchors, READS(float) porosities, READS(uint) first_slot,
                          READS(MemberSlot) slots, READS(ClumpState) states, READS(float) radii, WRITES(float) loads) {
    const WindPlaces places = {velocities, positions, pages, anchors};
    FOR_EACH_ITEM(item) {
        const uint row = item * LANES;
        const uint lane = row % CLUMP_LANES;
        GLOBAL const MemberSlot* begin = slots + first_slot[row / CLUMP_LANES];
        GLOBAL const MemberSlot* end = slots + first_slot[row / CLUMP_LANES + 1];
        const ClumpsInAir clumps = clumps_in_air(&wind, &step.lattice, places, porosities, begin, end, row, states);
        const Vec force = scale(force_of_air(&step, &wind, REAL_AT(radii + row), clumps.slip, clumps.porosity),
                                1.0F / clumps.members);
        const Axes axes = axes_of(load_four(states[row].rotation, 8));
        for (GLOBAL const MemberSlot* slot = begin; slot < end; ++slot) {
            const Vec torque = cross_product(force, along_axes(axes, load_vec(slot->arm[0] + lane, CLUMP_LANES)));
            const RealLanes words[LOAD_WORDS] = {{force.x}, {force.y}, {force.z}, {torque.x}, {torque.y}, {torque.z}};
            for (uint k = 0; k < LANES && row + k < count; ++k) {
                if (slot->share[lane + k] == 0.0F) continue;
                GLOBAL float* to = loads + tiled(slot->sphere[lane + k], LOAD_WORDS);
                for (size_t word = 0; word < LOAD_WORDS; ++word) to[word * TILE] += words[word].at[k];
            }
        }
    }
}

KERNELS_END
