// The push of the air on each sphere: drag at the porosity around it, the pressure gradient that goes with that drag,
// and buoyancy. The spheres do not change the air's flow.
#pragma once

#include "kernels/core/logarithm.h"
#include "kernels/solvers/dem/records.h"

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

// At LANES spheres from `first` on.
FUNCTION Vec wind_at(const Wind* wind, const Lattice* lattice, GLOBAL const float* velocities, uint first,
                     GLOBAL const Position* positions, GLOBAL const Page* pages, GLOBAL const uint* anchors) {
    if (wind->nodes[0] == 0) return SPLAT_THREE(wind->velocity);
    RealLanes lanes[3];
    for (uint i = first; i < first + LANES; ++i) {
        float velocity[3] = {wind->velocity[0], wind->velocity[1], wind->velocity[2]};
        if (positions[i].radius > 0.0F)
            sample_wind(wind, lattice, velocities,
                        wrap_point(lattice, current_point(pages[i], anchors + tiled(i, ANCHOR_WORDS), positions[i])),
                        velocity);
        for (size_t axis = 0; axis < 3; ++axis) lanes[axis].at[i - first] = velocity[axis];
    }
    return vec(lanes[0].all, lanes[1].all, lanes[2].all);
}

FUNCTION real power_of(real x, float exponent) {
    return 1.0F + exp_less_one(exponent * log_of_one_plus(greater(x, splat(1.0e-6F)) - 1.0F));
}

FUNCTION real reynolds_number(const Wind* wind, real radius, real speed) {
    return 2.0F * radius * speed * (wind->density / wind->viscosity);
}

// The force over the superficial slip velocity. It is Wen and Yu's extension of Schiller and Naumann's in a cloud, and
// Ergun's in a bed, joined between porosities of 0.85 and 0.75 much as Gidaspow joins them.
FUNCTION real drag_factor(const Wind* wind, real radius, real speed, real porosity) {
    const real reynolds = reynolds_number(wind, radius, speed);
    const real alone = greater(1.0F + 0.15F * power_of(reynolds, 0.687F), (0.44F / 24) * reynolds);
    const real cloud = alone * power_of(porosity, -4.65F);
    const real bed = (150.0F * (1.0F - porosity) + 1.75F * reynolds) / (18.0F * porosity * porosity * porosity);
    const real dense = lesser(greater((0.85F - porosity) * 10.0F, splat(0.0F)), splat(1.0F));
    return (18.8495559F * wind->viscosity) * radius * (cloud + dense * (bed - cloud));
}

KERNEL push_by_air(ITEMS, Step step, Wind wind, READS(float) velocities, READS(Position) positions,
                   READS(Motion) motions, READS(Page) pages, READS(uint) anchors, READS(float) porosities,
                   WRITES(float) loads) {
    FOR_EACH_ITEM(item) {
        const uint first = item * LANES;
        const real radius = load_positions(positions + first).radius;
        const Vec slip = subtract(wind_at(&wind, &step.lattice, velocities, first, positions, pages, anchors),
                                  load_motions(motions + first).velocity);
        const ints present = radius > 0.0F;
        const real factor = drag_factor(&wind, only_where(present, radius), square_root(dot_product(slip, slip)),
                                        pick(present, REAL_AT(porosities + first), splat(1.0F)));
        const real displaced = (4.1887902F * wind.density) * radius * radius * radius;
        const Vec force = add_scaled(scale(slip, factor), SPLAT_THREE(step.gravity), -displaced);
        GLOBAL float* to = loads + tiled(first, LOAD_WORDS);
        store_vec(to, TILE, add(load_vec(to, TILE), vec_where(present, force)));
    }
}

KERNELS_END
