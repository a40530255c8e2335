// The sums over neighbours, which take nearly all of a step. They know nothing of walls.
#pragma once

#include "kernels/solvers/sph/neighbours.h"
#include "kernels/solvers/sph/suction.h"

KERNELS_BEGIN

FUNCTION real harmonic_mean(real a, real b) { return 2.0F * a * b / (a + b + 1.0e-30F); }

FUNCTION uint fluids_of(GLOBAL const FluidPosition* positions, Neighbour j) {
    return tags_of(positions, j) & IN_TAGS(FLUID_BITS);
}

FUNCTION real pressure_rate(const FluidStep* step, real excess, real opening) {
    return (excess * (2.0F * step->diffusion) - opening * step->smoothing.quantum * step->modulus) *
           step->smoothing.slope;
}

// The number of each sum is how fast the pressure rises: by compression, and by a diffusion that spares the
// hydrostatic gradient (Fourtakas and others, 2019). Its first two words are the weight of the neighbours and their
// weighted shelter.
KERNEL sum_pressure_rates(CHOSEN_ITEMS, FluidStep step, READS(FluidMaterial) liquids, READS(Run) runs,
                          READS(FluidPosition) positions, READS(FluidMotion) flows, READS(Quad) eddies,
                          WRITES(Quad) sums) {
    const Smoothing* smoothing = &step.smoothing;
    FOR_EACH_ITEM(item) {
        const uint first = CHOSEN(item) * OWN_PLACES;
        Walk walk = walk_from(runs, first, own_places(positions + first));
        const Pack own = own_pack(flows + first);
        const ints sealed = is_sealed(step.suction > 0.0F ? own_pack(eddies + first).number : splat(0.0F));
        Vec shelter = zero_vec();
        const real density = liquids_of(liquids, step.liquids, walk.own.volume).density;
        uint liquid = NONE;
        Vec velocity = own.vector;
        real opening = splat(0.0F);
        real excess = splat(0.0F);
        FOR_EACH_NEIGHBOUR(j, smoothing, runs, walk) {
            const uint tags = tags_of(positions, j);
            if (tags != liquid) {
                // Between two that an inlet drives, the speeds differ only as the pores do, which keeps the volume.
                const ints both_driven =
                    has_bit(as_uints(walk.own.volume) & as_uints(pack_of(positions, j).number), DRIVEN_BIT);
                liquid = (tags & IN_TAGS(DRIVEN_BIT)) != 0 ? NONE : tags;
                // The hydrostatic term has the form of a velocity, so it costs nothing in the sum.
                velocity =
                    add_scaled(pick_vec(both_driven, pack_of(flows, j).vector, own.vector), SPLAT_THREE(step.settling),
                               (density + LIQUID_OF(liquids, tags, density)) * (-step.diffusion * step.per_modulus));
            }
            const Reach reach = reach_to(smoothing, &walk, positions, j);
            const real steepness = steepness_of(reach);
            const Pack flow = pack_of(flows, j);
            opening += steepness * dot_product(subtract(velocity, flow.vector), reach.way);
            if (step.suction == 0.0F) {
                excess += steepness * (flow.number - own.number);
                continue;
            }
            const real word = pack_of(eddies, j).number;
            excess += steepness * rise_between(own.number, sealed, flow.number, is_sealed(word));
            shelter.x += steepness;
            shelter.y += steepness * word;
        }
        store_sums(sums + first, shelter, pressure_rate(&step, excess, opening));
    }
}

// The same in a scene with pores: see pores.cl. Each particle has half the rise of the pressure over a quantum, as the
// last step's forces show it, and the share of the diffusion that is left to it. The diffusion spares that gradient,
// since even the little that flows by it in open water would rival the seepage.
KERNEL sum_rates_in_pores(CHOSEN_ITEMS, FluidStep step, READS(Run) runs, READS(FluidPosition) positions,
                          READS(FluidMotion) flows, READS(Quad) diffusions, READS(Quad) eddies, WRITES(Quad) sums) {
    const Smoothing* smoothing = &step.smoothing;
    FOR_EACH_ITEM(item) {
        const uint first = CHOSEN(item) * OWN_PLACES;
        Walk walk = walk_from(runs, first, own_places(positions + first));
        const Pack own = own_pack(flows + first);
        const Pack own_diffusion = own_pack(diffusions + first);
        const ints sealed = is_sealed(own_pack(eddies + first).number);
        Vec shelter = zero_vec();
        real opening = splat(0.0F);
        real excess = opening;
        FOR_EACH_NEIGHBOUR(j, smoothing, runs, walk) {
            const Reach reach = reach_to(smoothing, &walk, positions, j);
            const real steepness = steepness_of(reach);
            const Pack flow = pack_of(flows, j);
            const Pack diffusion = pack_of(diffusions, j);
            const real word = pack_of(eddies, j).number;
            opening += steepness * dot_product(subtract(own.vector, flow.vector), reach.way);
            excess += steepness * lesser(own_diffusion.number, diffusion.number) *
                      (rise_between(own.number, sealed, flow.number, is_sealed(word)) +
                       dot_product(add(own_diffusion.vector, diffusion.vector), reach.way));
            shelter.x += steepness;
            shelter.y += steepness * word;
        }
        store_sums(sums + first, shelter, pressure_rate(&step, excess, opening));
    }
}

// The force on a unit of volume: pressure, viscosity after Morris and others (1997), and an eddy viscosity of
// Monaghan's form. That follows the speed at which a pair closes, as in the low-dissipation Riemann solver of Zhang, Hu
// and Adams (2017). It is weighted towards pairs that also pass each other, since eddies come from shear and not from
// the strain of a wave or a jet, and it makes up only what the fluid's own viscosity lacks. It is at
// least that of turbulence.cl.
//
// The number of a sum is the square of the speed of the neighbours against the particle. A shift gets the way to where
// they are fewest, and how complete they are.
KERNEL sum_forces(CHOSEN_ITEMS, FluidStep step, READS(FluidMaterial) liquids, READS(Run) runs,
                  READS(FluidPosition) positions, READS(FluidMotion) flows, READS(Quad) eddies, WRITES(Quad) sums,
                  WRITES(Quad) shifts) {
    const Smoothing* smoothing = &step.smoothing;
    const float softening = 0.0025F / (smoothing->per_support * smoothing->per_support);
    FOR_EACH_ITEM(item) {
        const uint first = CHOSEN(item) * OWN_PLACES;
        Walk walk = walk_from(runs, first, own_places(positions + first));
        const Pack own = own_pack(flows + first);
        const FluidMaterials all = liquids_of(liquids, step.liquids, walk.own.volume);
        uint liquid = NONE;
        real shear = splat(0.0F);
        real least_damping = splat(0.0F);
        real most_damping = least_damping;
        real own_damping = least_damping;
        real eddy = least_damping;
        real mixing = least_damping;
        Vec sum = zero_vec();
        Vec away = sum;
        real moment = splat(0.0F);
        real stirring = moment;
        FOR_EACH_NEIGHBOUR(j, smoothing, runs, walk) {
            if (fluids_of(positions, j) != liquid) {
                liquid = fluids_of(positions, j);
                shear =
                    harmonic_mean(all.viscosity, LIQUID_OF(liquids, liquid, viscosity)) * (-2.0F / smoothing->quantum);
                own_damping = shear * -5.0F;
                least_damping = harmonic_mean(all.damping, LIQUID_OF(liquids, liquid, damping));
                const real density = harmonic_mean(all.density, LIQUID_OF(liquids, liquid, density));
                eddy = density * -step.eddy_factor;
                most_damping = greater(density * step.most_damping, least_damping);
                mixing = density * (5.0F / smoothing->quantum);
                least_damping += mixing * own_pack(eddies + first).vector.x;
            }
            const Reach reach = reach_to(smoothing, &walk, positions, j);
            const real steepness = steepness_of(reach);
            const Pack flow = pack_of(flows, j);
            const Vec relative = subtract(own.vector, flow.vector);
            const real parting = dot_product(relative, reach.way);
            const real opening = parting * rough_inverse(reach.squared + softening);
            const real squared_speed = dot_product(relative, relative);
            const real passing = 1.0F - parting * opening * rough_inverse(squared_speed + 1.0e-30F);
            const real damping = lesser(greater(eddy * parting * (passing * passing) - own_damping,
                                                least_damping + mixing * pack_of(eddies, j).vector.x),
                                        most_damping);
            sum = add_scaled(sum, reach.way, steepness * (own.number + flow.number - damping * opening));
            sum = add_scaled(sum, relative, steepness * shear);
            away = add_scaled(away, reach.way, steepness);
            moment += steepness * reach.squared;
            stirring += steepness * squared_speed;
        }
        const float unit = smoothing->slope * smoothing->quantum;
        store_sums(sums + first, scale(sum, splat(unit)),
                   stirring * smoothing->slope * (smoothing->spacing * smoothing->spacing / 3.0F));
        store_sums(shifts + first, scale(away, splat(unit)), moment * unit * (smoothing->quantum / 3.0F));
    }
}

// The same for pressure alone.
KERNEL sum_pressures(CHOSEN_ITEMS, Smoothing smoothing, READS(Run) runs, READS(FluidPosition) positions,
                     READS(FluidMotion) flows, WRITES(Quad) sums) {
    FOR_EACH_ITEM(item) {
        const uint first = CHOSEN(item) * OWN_PLACES;
        Walk walk = walk_from(runs, first, own_places(positions + first));
        const real pressure = own_pack(flows + first).number;
        Vec sum = zero_vec();
        FOR_EACH_NEIGHBOUR(j, &smoothing, runs, walk) {
            const Reach reach = reach_to(&smoothing, &walk, positions, j);
            sum = add_scaled(sum, reach.way, steepness_of(reach) * (pressure + pack_of(flows, j).number));
        }
        store_sums(sums + first, scale(sum, splat(smoothing.slope * smoothing.quantum)), splat(0.0F));
    }
}

// The number of each sum is how fast the density rises, as a share of itself. Its first word is the Laplacian of the
// pressure times the `diffusion`, without `head_share` of the hydrostatic gradient.
KERNEL sum_convergence(CHOSEN_ITEMS, FluidStep step, float diffusion, float head_share, READS(FluidMaterial) liquids,
                       READS(Run) runs, READS(FluidPosition) positions, READS(FluidMotion) flows, WRITES(Quad) sums) {
    const Smoothing* smoothing = &step.smoothing;
    FOR_EACH_ITEM(item) {
        const uint first = CHOSEN(item) * OWN_PLACES;
        Walk walk = walk_from(runs, first, own_places(positions + first));
        const Pack own = own_pack(flows + first);
        const real density = liquids_of(liquids, step.liquids, walk.own.volume).density;
        real opening = splat(0.0F);
        real excess = opening;
        uint liquid = NONE;
        Vec head = zero_vec();
        FOR_EACH_NEIGHBOUR(j, smoothing, runs, walk) {
            const Reach reach = reach_to(smoothing, &walk, positions, j);
            const real steepness = steepness_of(reach);
            const Pack flow = pack_of(flows, j);
            opening += steepness * dot_product(subtract(own.vector, flow.vector), reach.way);
            if (diffusion == 0.0F) continue;
            if (fluids_of(positions, j) != liquid) {
                liquid = fluids_of(positions, j);
                head = scale(SPLAT_THREE(step.settling), (density + LIQUID_OF(liquids, liquid, density)) *
                                                             (0.5F * head_share * smoothing->quantum));
            }
            excess += steepness * (flow.number - own.number + dot_product(head, reach.way));
        }
        store_sums(sums + first, vec(excess * (2.0F * smoothing->slope * diffusion), splat(0.0F), splat(0.0F)),
                   opening * (-smoothing->slope * smoothing->quantum));
    }
}

// The number of each sum is the share of the kernel that the listed particles fill. Its first word is how strongly
// the neighbours give way to the particle's pressure. The terms get the way to where they are fewest.
KERNEL sum_density(CHOSEN_ITEMS, FluidStep step, READS(FluidMaterial) liquids, READS(Run) runs,
                   READS(FluidPosition) positions, WRITES(Quad) sums, WRITES(Quad) terms) {
    const Smoothing* smoothing = &step.smoothing;
    FOR_EACH_ITEM(item) {
        const uint first = CHOSEN(item) * OWN_PLACES;
        Walk walk = walk_from(runs, first, own_places(positions + first));
        uint liquid = NONE;
        real per_mass = splat(0.0F);
        real filled = splat(0.0F);
        real yielding = splat(0.0F);
        Vec away = zero_vec();
        FOR_EACH_NEIGHBOUR(j, smoothing, runs, walk) {
            if (fluids_of(positions, j) != liquid) {
                liquid = fluids_of(positions, j);
                per_mass = 1.0F / (LIQUID_OF(liquids, liquid, density) * LIQUID_OF(liquids, liquid, volume));
            }
            const Reach reach = reach_to(smoothing, &walk, positions, j);
            const real steepness = steepness_of(reach);
            away = add_scaled(away, reach.way, steepness);
            filled += weight_of(reach);
            yielding += steepness * steepness * (reach.squared * per_mass);
        }
        const float unit = smoothing->slope * smoothing->quantum;
        store_sums(terms + first, scale(away, splat(unit)), splat(0.0F));
        store_sums(sums + first, vec(yielding * unit * unit, splat(0.0F), splat(0.0F)), filled * smoothing->peak);
    }
}

KERNELS_END
