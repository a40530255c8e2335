// Spheres finer than the fluid's spacing, after Robinson, Ramaioli and Luding (2014). They take up room in the fluid,
// and feel its stress and its drag as the kernel interpolates them. The same weights hand the reaction back.
#pragma once

#include "kernels/solvers/sph/motion.cl"
#include "kernels/solvers/sph/neighbours.h"

KERNELS_BEGIN

#define LEAST_POROSITY 0.25F

// A fluid particle as grains read it.
typedef struct {
    float stress[3];  // the force from the fluid and the faces, on a unit of volume
    float porosity;
    float density;
    float viscosity;
    float open;  // the share of its kernel that is not solid
    float unused;
} Surrounding;

KERNEL measure_porosity(ITEMS, FluidStep step, READS(FluidMaterial) liquids, READS(Run) runs,
                        READS(FluidPosition) grains, READS(Quad) accelerations, FACE_PARAMETERS(READS),
                        WRITES(FluidPosition) positions, WRITES(FluidMotion) flows, WRITES(Quad) mixes,
                        WRITES(Surrounding) surroundings) {
    const Smoothing* smoothing = &step.smoothing;
    FOR_EACH_ITEM(item) {
        const uint first = item * LANES;
        Walk walk = walk_from(runs, first, load_fluid_positions(positions + first));
        real solid = splat(0.0F);
        FOR_EACH_NEIGHBOUR(j, smoothing, runs, walk)
        solid += weight_of(reach_to(smoothing, &walk, grains, j));
        const Pack flow = load_pack(flows + first);
        const real open = greater(1.0F - closeness_of(&step, FACE_ARGUMENTS, first, flow.vector).share, splat(0.1F));
        const real porosity = greater(1.0F - solid * smoothing->peak / open, splat(LEAST_POROSITY));
        const real before = load_pack(mixes + first).number;
        // An inlet's speed is that of its whole area, so what it drives is not squeezed, but goes faster.
        const real squeezed =
            only_where((before > 0.0F) & is_free(walk.own.volume), 2.0F * (before - porosity) / (before + porosity));
        const real pressure = flow.number + squeezed * step.modulus;
        const real quickening =
            pick(is_free(walk.own.volume), splat(1.0F), pick(before > 0.0F, before, splat(1.0F)) / porosity);
        store_pack(flows + first, scale(flow.vector, quickening), pressure);
        store_pack(mixes + first, zero_vec(), porosity);
        swell(&step, liquids, positions + first, greater(pressure, splat(0.0F)), porosity);
        const FluidMaterials own = liquids_of(liquids, step.liquids, walk.own.volume);
        const Vec stress =
            scale(load_pack(accelerations + first).vector, own.density * pick(before > 0.0F, porosity, splat(1.0F)));
        const Four state = {stress.x, stress.y, stress.z, porosity};
        const Four liquid = {own.density, own.viscosity, open, splat(0.0F)};
        store_four(surroundings[first].stress, 2, state);
        store_four(&surroundings[first].density, 2, liquid);
    }
}

// Di Felice's (1994) drag on a unit of the grain's volume, over the slip.
FUNCTION float drag_of(float slip, float radius, float porosity, float density, float viscosity) {
    const float creeping = viscosity / (2.0F * radius * porosity * density);
    const float off_peak = 1.5F - 0.4342945F * log((slip + 1.0e-20F) / (creeping + 1.0e-20F) + 1.0e-20F);
    const float exponent = 3.7F - 0.65F * exp(-0.5F * min(off_peak * off_peak, 100.0F));
    const float root = 0.63F * sqrt(slip) + 4.8F * sqrt(creeping);
    return 0.375F * density / radius * root * root * exp((2.0F - exponent) * log(porosity));
}

// A grain's motion is its velocity and the inverse of its density, and its load the last force on a unit of its
// volume and its radius. `shares` gets what a unit of the kernel's weight takes from the fluid.
KERNEL drag_grains(ITEMS, Smoothing smoothing, float duration, READS(Run) runs, READS(FluidPosition) grains,
                   READS(Quad) motions, READS(FluidPosition) positions, READS(FluidMotion) flows,
                   READS(Surrounding) surroundings, WRITES(Quad) loads, WRITES(Quad) shares) {
    FOR_EACH_ITEM(item) {
        const uint first = item * LANES;
        Walk walk = walk_from(runs, first, load_fluid_positions(grains + first));
        real total = splat(0.0F);
        real porosity = total;
        Vec velocity = zero_vec();
        Vec stress = velocity;
        Vec liquid = velocity;
        FOR_EACH_NEIGHBOUR(j, &smoothing, runs, walk) {
            const real weight = weight_of(reach_to(&smoothing, &walk, positions, j));
            GLOBAL const Surrounding* there = surroundings + j;
            total += weight;
            porosity += weight * there->porosity;
            velocity = add_scaled(velocity, SPLAT_THREE(flows[j].velocity), weight);
            stress = add_scaled(stress, SPLAT_THREE(there->stress), weight);
            liquid = add_scaled(liquid, splat_vec(there->density, there->viscosity, there->open), weight);
        }
        const ints touches = (total > 1.0e-12F) & (walk.own.volume > 0.0F);
        const real per_total = only_where(touches, 1.0F / total);
        porosity *= per_total;
        liquid = scale(liquid, per_total);
        // Under water, disorder and walls leave the sum a little short.
        const real wet = only_where(touches, lesser(total * smoothing.peak / (0.85F * liquid.z), splat(1.0F)));
        const Pack motion = load_pack(motions + first);
        const Pack last = load_pack(loads + first);
        const Vec slip = subtract(scale(velocity, per_total), motion.vector);
        const RealLanes in[5] = {
            {square_root(dot_product(slip, slip))}, {last.number}, {porosity}, {liquid.x}, {liquid.y}};
        RealLanes drags = {splat(0.0F)};
        for (uint lanes = lane_bits(touches); lanes != 0; lanes &= lanes - 1) {
            const uint k = lowest_bit(lanes);
            drags.at[k] = drag_of(in[0].at[k], in[1].at[k], in[2].at[k], in[3].at[k], in[4].at[k]);
        }
        const real drag = drags.all * wet;
        const Vec wanted = add_scaled(scale(stress, per_total * wet), slip, drag);
        // A drag that would stop the slip within a step is approached over several, which leaves steady flow exact.
        const real stiffness =
            only_where(touches, drag * duration * (motion.number + (1.0F - porosity) / (porosity * liquid.x)));
        const Vec force =
            vec_where(touches, add_scaled(last.vector, subtract(wanted, last.vector), 1.0F / (1.0F + stiffness)));
        store_pack(loads + first, force, last.number);
        store_pack(shares + first, scale(force, walk.own.volume * per_total), splat(0.0F));
    }
}

// The grains feel their loads for the `felt` share of the span.
KERNEL push_back_fluid(CHOSEN_ITEMS, FluidStep step, float felt, READS(FluidMaterial) liquids, READS(Run) runs,
                       READS(FluidPosition) positions, READS(FluidPosition) grains, READS(Quad) shares,
                       WRITES(Quad) mixes) {
    FOR_EACH_ITEM(item) {
        const uint first = CHOSEN(item) * LANES;
        Walk walk = walk_from(runs, first, load_fluid_positions(positions + first));
        Vec sum = zero_vec();
        FOR_EACH_NEIGHBOUR(j, &step.smoothing, runs, walk) {
            Reach reach = reach_to(&step.smoothing, &walk, grains, j);
            reach.volume = splat(1.0F);
            sum = add_scaled(sum, SPLAT_THREE(shares[j].at), weight_of(reach));
        }
        const FluidMaterials own = liquids_of(liquids, step.liquids, walk.own.volume);
        store_pack(mixes + first, scale(sum, -felt * volume_per_mass(&own, walk.own.volume)),
                   load_pack(mixes + first).number);
    }
}

KERNELS_END
