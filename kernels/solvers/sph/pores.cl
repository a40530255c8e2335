// A fluid in the pores of continua, as a mixture with their skeleton.
//
// A particle swells to the volume of its fluid with the solid around it. The pressure answers the velocity of the
// mixture, which is the mean of the two by volume, and they share the force on the mixture likewise. That keeps energy,
// and needs no gradient of the porosity. Between the two acts the drag of Darcy and Forchheimer.
//
// During a step, a particle's pores are a Quad of its own velocity and the porosity. After it they have the force on
// the skeleton, for a cube of the spacing. Its drag is the deceleration by that in the last step.
#pragma once

#include "kernels/solvers/sph/motion.cl"
#include "kernels/solvers/sph/reduce.cl"

KERNELS_BEGIN

// Around a particle. The amounts are for a unit of volume, and fall off beside a wall as the kernel does.
typedef struct {
    float velocity[3];
    float solid;
    float viscous;   // one over the permeability
    float inertial;  // Forchheimer's coefficient, 1/m
    float density;
    float per_share;  // one over the solid with what walls hide, or 0 without any
} Skeleton;

#define LEAST_PORES 0.05F
// The diffusion of the pressure is a flow through the skeleton too. It is kept to this share of Darcy's.
#define DIFFUSION_IN_PORES 0.01F

FUNCTION real open_share_at(const FluidStep* step, FACE_PARAMETERS(READS), uint first) {
    return greater(1.0F - closeness_of(step, FACE_ARGUMENTS, first, zero_vec()).share, splat(0.1F));
}

// Before the pressure's rates: the flows get the velocities of the mixture, and the shifts what sum_rates_in_pores
// reads.
KERNEL mix_in_pores(ITEMS, FluidStep step, READS(FluidMaterial) liquids, READS(Quad) mixes, READS(Quad) accelerations,
                    FACE_PARAMETERS(READS), WRITES(Skeleton) skeletons, WRITES(FluidPosition) positions,
                    WRITES(FluidMotion) flows, WRITES(Quad) pores, WRITES(Quad) shifts) {
    FOR_EACH_ITEM(item) {
        const uint first = item * LANES;
        const Pack flow = load_pack(flows + first);
        const real volume = load_fluid_positions(positions + first).volume;
        const real per_open = only_where(is_free(volume), 1.0F / open_share_at(&step, FACE_ARGUMENTS, first));
        const Four motion = load_four(skeletons[first].velocity, 2);
        Four rest = load_four(&skeletons[first].viscous, 2);
        rest.a *= per_open;
        rest.b *= per_open;
        rest.c *= per_open;
        const FluidMaterials own = liquids_of(liquids, step.liquids, volume);
        store_pack(
            shifts + first,
            scale(load_pack(accelerations + first).vector, own.density * (-0.5F * step.smoothing.quantum)),
            1.0F / (1.0F + rest.a * own.viscosity * (step.diffusion * step.per_modulus * (1.0F / DIFFUSION_IN_PORES))));
        store_four(&skeletons[first].viscous, 2, rest);
        const real solid = lesser(motion.d * per_open, splat(1.0F - LEAST_PORES));
        store_pack(pores + first, flow.vector, 1.0F - solid);
        store_pack(flows + first,
                   add_scaled(flow.vector, subtract(vec(motion.a, motion.b, motion.c), flow.vector), solid),
                   flow.number);
        swell(&step, liquids, positions + first, greater(flow.number, splat(0.0F)),
              (1.0F - solid) * porosity_of(&step, mixes, first));
    }
}

// After compress_fluid: the particles have their own velocities again.
KERNEL part_in_pores(ITEMS, FluidStep step, READS(FluidMaterial) liquids, READS(Quad) mixes, READS(Quad) pores,
                     WRITES(FluidPosition) positions, WRITES(FluidMotion) flows, WRITES(Quad) accelerations) {
    FOR_EACH_ITEM(item) {
        const uint first = item * LANES;
        const Pack own = load_pack(pores + first);
        store_pack(flows + first, own.vector, load_pack(flows + first).number);
        store_pack(accelerations + first, own.vector, load_pack(accelerations + first).number);
        swell(&step, liquids, positions + first, load_pack(flows + first).number,
              own.number * porosity_of(&step, mixes, first));
    }
}

// In place of the usual kick. The drag is implicit for both, on the guess that the skeleton's other forces balance the
// last one. That is exact in steady flow, and stable whatever the permeability and the masses.
KERNEL kick_in_pores(ITEMS, FluidStep step, uint turn, READS(FluidReport) reports, READS(FluidMaterial) liquids,
                     READS(float) roughnesses, READS(FluidPosition) positions, READS(uint) ids, READS(Quad) mixes,
                     READS(Quad) terms, READS(Skeleton) skeletons, FACE_PARAMETERS(WRITES), WRITES(Quad) sums,
                     WRITES(FluidMotion) flows, WRITES(Quad) shifts, WRITES(Quad) eddies, WRITES(Quad) pores,
                     WRITES(Quad) drags) {
    FOR_EACH_ITEM(item) {
        const uint first = item * LANES;
        const Pack before = load_pack(pores + first);
        const real porosity = before.number;
        const ints in_pores = porosity < 1.0F;
        plan_shifts(&step, first, speeds_before(&step, reports, turn), clamped((1.0F - porosity) * 100.0F, 0.0F, 1.0F),
                    liquids, positions, flows, ids, FACE_ARGUMENTS, sums, eddies, shifts);
        kick_particles(&step, first, liquids, roughnesses, positions, sums, mixes, FACE_ARGUMENTS, flows, eddies);
        store_four(sums + first, 1, load_four(terms + first, 1));
        const Pack flow = load_pack(flows + first);
        Vec pushed = add_scaled(subtract(flow.vector, before.vector), SPLAT_THREE(step.gravity), splat(-step.kick));
        if (step.has_grains) pushed = add_scaled(pushed, load_pack(mixes + first).vector, splat(-step.next));
        const Vec unresisted = add_scaled(flow.vector, pushed, porosity - 1.0F);

        const FluidMaterials own = liquids_of(liquids, step.liquids, load_fluid_positions(positions + first).volume);
        const Four motion = load_four(skeletons[first].velocity, 2);
        const Four rest = load_four(&skeletons[first].viscous, 2);
        const Vec skeleton = vec(motion.a, motion.b, motion.c);
        const Vec slip = subtract(before.vector, skeleton);
        const real rate = porosity * (own.viscosity / own.density * rest.a +
                                      rest.b * porosity * square_root(dot_product(slip, slip)));
        const real outweighing = porosity * own.density / (rest.c + 1.0e-20F);
        const Vec foreseen =
            add_scaled(subtract(unresisted, skeleton), load_pack(drags + first).vector, outweighing * step.kick);
        const Vec drag = vec_where(in_pores, scale(foreseen, rate / (1.0F + rate * step.kick * (1.0F + outweighing))));
        store_pack(drags + first, drag, splat(0.0F));
        store_pack(flows + first, add_scaled(unresisted, drag, splat(-step.kick)), flow.number);
        store_pack(pores + first,
                   scale(add_scaled(drag, pushed, (1.0F - porosity) / step.kick), own.density * own.volume), porosity);
    }
}

KERNELS_END
