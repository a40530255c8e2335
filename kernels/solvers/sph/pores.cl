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

KERNELS_BEGIN

// Around a particle. The amounts are for a unit of volume, and fall off beside a wall as the kernel does.
typedef struct {
    float velocity[3];
    float solid;
    float viscous;   // one over the permeability
    float inertial;  // Forchheimer's coefficient, 1/m
    float density;
    float diffusing;  // the share of the pressure's diffusion that is left there
} Skeleton;

#define LEAST_PORES 0.05F
// The diffusion of the pressure is a flow through the skeleton too. It is kept to this share of Darcy's.
#define DIFFUSION_IN_PORES 0.01F

FUNCTION real open_share_at(const FluidStep* step, FACE_PARAMETERS(READS), uint first) {
    return greater(1.0F - closeness_of(step, FACE_ARGUMENTS, first, zero_vec()).share, splat(0.1F));
}

// Before the pressure's rates: the flows get the velocities of the mixture.
KERNEL mix_in_pores(ITEMS, FluidStep step, READS(FluidMaterial) liquids, READS(Quad) mixes, FACE_PARAMETERS(READS),
                    WRITES(Skeleton) skeletons, WRITES(FluidPosition) positions, WRITES(FluidMotion) flows,
                    WRITES(Quad) pores) {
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
        rest.d = 1.0F / (1.0F + rest.a * liquids_of(liquids, step.liquids, volume).viscosity *
                                    (step.diffusion * step.per_modulus * (1.0F / DIFFUSION_IN_PORES)));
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

// As sum_pressure_rates, with each pair's lesser share of the diffusion. That spares the gradient which the last step's
// forces show, since even the little that flows by it in open water would rival the seepage.
KERNEL sum_rates_in_pores(ITEMS, FluidStep step, READS(FluidMaterial) liquids, READS(Run) runs,
                          READS(FluidPosition) positions, READS(FluidMotion) flows, READS(Quad) accelerations,
                          READS(Quad) eddies, READS(Skeleton) skeletons, WRITES(Quad) sums) {
    const Smoothing* smoothing = &step.smoothing;
    FOR_EACH_ITEM(item) {
        const uint first = item * LANES;
        Walk walk = walk_from(runs, first, load_fluid_positions(positions + first));
        const Pack own = load_pack(flows + first);
        const real diffusing = load_four(&skeletons[first].viscous, 2).d;
        const real density = liquids_of(liquids, step.liquids, walk.own.volume).density;
        const ints sealed = is_sealed(shelter_word(&step, eddies + first));
        Vec shelter = zero_vec();
        const Vec lift = scale(load_pack(accelerations + first).vector, density);
        real opening = splat(0.0F);
        real excess = opening;
        FOR_EACH_NEIGHBOUR(j, smoothing, runs, walk) {
            const Reach reach = reach_to(smoothing, &walk, positions, j);
            const real steepness = steepness_of(reach);
            const Pack flow = pack_of(flows, j);
            const Vec both =
                add_scaled(lift, pack_of(accelerations, j).vector, LIQUID_OF(liquids, tags_of(positions, j), density));
            const real head = dot_product(both, reach.way) * (-0.5F * smoothing->quantum);
            const real word = pack_of(eddies, j).number;
            opening += steepness * dot_product(subtract(own.vector, flow.vector), reach.way);
            excess += steepness * lesser(diffusing, splat(skeletons[j].diffusing)) *
                      (rise_between(own.number, sealed, flow.number, is_sealed(word)) + head);
            shelter.x += steepness;
            shelter.y += steepness * word;
        }
        store_pack(sums + first, shelter,
                   (excess * (2.0F * step.diffusion) - opening * smoothing->quantum * step.modulus) * smoothing->slope);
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
KERNEL kick_in_pores(ITEMS, FluidStep step, READS(FluidMaterial) liquids, READS(float) roughnesses,
                     READS(FluidPosition) positions, READS(uint) ids, READS(Quad) mixes, READS(Quad) terms,
                     READS(Skeleton) skeletons, FACE_PARAMETERS(WRITES), WRITES(Quad) sums, WRITES(FluidMotion) flows,
                     WRITES(Quad) shifts, WRITES(Quad) eddies, WRITES(Quad) pores, WRITES(Quad) drags) {
    FOR_EACH_ITEM(item) {
        const uint first = item * LANES;
        const Pack before = load_pack(pores + first);
        const real porosity = before.number;
        const ints in_pores = porosity < 1.0F;
        plan_shifts(&step, first, step.speeds, clamped((1.0F - porosity) * 100.0F, 0.0F, 1.0F), liquids, positions,
                    flows, ids, FACE_ARGUMENTS, sums, eddies, shifts);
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
