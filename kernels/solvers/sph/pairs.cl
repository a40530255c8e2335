// The sums over neighbours, which take nearly all of a step. They know nothing of walls.
#pragma once

#include "kernels/solvers/sph/neighbours.h"

KERNELS_BEGIN

FUNCTION real harmonic_mean(real a, float b) { return 2.0F * a * b / (a + b + 1.0e-30F); }

// The number of each sum is how fast the pressure rises: by compression, and by a diffusion that spares the
// hydrostatic gradient (Fourtakas and others, 2019).
KERNEL sum_pressure_rates(CHOSEN_ITEMS, FluidStep step, READS(FluidMaterial) liquids, READS(Run) runs,
                          READS(FluidPosition) positions, READS(FluidMotion) flows, WRITES(Quad) sums) {
    const Smoothing* smoothing = &step.smoothing;
    FOR_EACH_ITEM(item) {
        const uint first = CHOSEN(item) * LANES;
        Walk walk = walk_from(runs, first, load_fluid_positions(positions + first));
        const Pack own = load_pack(flows + first);
        const real density = liquids_of(liquids, step.liquids, walk.own.volume).density;
        uint liquid = NONE;
        Vec velocity = own.vector;
        real opening = splat(0.0F);
        real excess = splat(0.0F);
        FOR_EACH_NEIGHBOUR(j, smoothing, runs, walk) {
            const uint tag = tag_of(positions + j);
            if (tag != liquid) {
                // Between two that an inlet drives, the speeds differ only as the pores do, which keeps the volume.
                const ints both_driven = has_bit(as_uints(walk.own.volume), tag & DRIVEN_BIT);
                liquid = (tag & DRIVEN_BIT) != 0 ? NONE : tag;
                // The hydrostatic term has the form of a velocity, so it costs nothing in the sum.
                velocity = add_scaled(
                    pick_vec(both_driven, SPLAT_THREE(flows[j].velocity), own.vector), SPLAT_THREE(step.settling),
                    (density + liquids[tag & FLUID_BITS].density) * (-step.diffusion * step.per_modulus));
            }
            const Reach reach = reach_to(smoothing, &walk, positions + j);
            const real steepness = steepness_of(reach, positions[j].volume);
            opening += steepness * dot_product(subtract(velocity, SPLAT_THREE(flows[j].velocity)), reach.way);
            excess += steepness * (flows[j].pressure - own.number);
        }
        store_pack(sums + first, zero_vec(),
                   (excess * (2.0F * step.diffusion) - opening * smoothing->quantum * step.modulus) * smoothing->slope);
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
        const uint first = CHOSEN(item) * LANES;
        Walk walk = walk_from(runs, first, load_fluid_positions(positions + first));
        const Pack own = load_pack(flows + first);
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
            if ((tag_of(positions + j) & FLUID_BITS) != liquid) {
                liquid = tag_of(positions + j) & FLUID_BITS;
                shear = harmonic_mean(all.viscosity, liquids[liquid].viscosity) * (-2.0F / smoothing->quantum);
                own_damping = shear * -5.0F;
                least_damping = harmonic_mean(all.damping, liquids[liquid].damping);
                const real density = harmonic_mean(all.density, liquids[liquid].density);
                eddy = density * -step.eddy_factor;
                most_damping = greater(density * step.most_damping, least_damping);
                mixing = density * (5.0F / smoothing->quantum);
                least_damping += mixing * load_four(eddies + first, 1).a;
            }
            const Reach reach = reach_to(smoothing, &walk, positions + j);
            const real steepness = steepness_of(reach, positions[j].volume);
            const Vec relative = subtract(own.vector, SPLAT_THREE(flows[j].velocity));
            const real parting = dot_product(relative, reach.way);
            const real opening = parting * rough_inverse(reach.squared + softening);
            const real squared_speed = dot_product(relative, relative);
            const real passing = 1.0F - parting * opening * rough_inverse(squared_speed + 1.0e-30F);
            const real damping = lesser(
                greater(eddy * parting * (passing * passing) - own_damping, least_damping + mixing * eddies[j].at[0]),
                most_damping);
            sum = add_scaled(sum, reach.way, steepness * (own.number + flows[j].pressure - damping * opening));
            sum = add_scaled(sum, relative, steepness * shear);
            away = add_scaled(away, reach.way, steepness);
            moment += steepness * reach.squared;
            stirring += steepness * squared_speed;
        }
        const float unit = smoothing->slope * smoothing->quantum;
        store_pack(sums + first, scale(sum, splat(unit)),
                   stirring * smoothing->slope * (smoothing->spacing * smoothing->spacing / 3.0F));
        store_pack(shifts + first, scale(away, splat(unit)), moment * unit * (smoothing->quantum / 3.0F));
    }
}

// The same for pressure alone.
KERNEL sum_pressures(CHOSEN_ITEMS, Smoothing smoothing, READS(Run) runs, READS(FluidPosition) positions,
                     READS(FluidMotion) flows, WRITES(Quad) sums) {
    FOR_EACH_ITEM(item) {
        const uint first = CHOSEN(item) * LANES;
        Walk walk = walk_from(runs, first, load_fluid_positions(positions + first));
        const real pressure = load_pack(flows + first).number;
        Vec sum = zero_vec();
        FOR_EACH_NEIGHBOUR(j, &smoothing, runs, walk) {
            const Reach reach = reach_to(&smoothing, &walk, positions + j);
            sum = add_scaled(sum, reach.way, steepness_of(reach, positions[j].volume) * (pressure + flows[j].pressure));
        }
        store_pack(sums + first, scale(sum, splat(smoothing.slope * smoothing.quantum)), splat(0.0F));
    }
}

// The number of each sum is how fast the density rises, as a share of itself. Its first word is the Laplacian of the
// pressure times the `diffusion`, without `head_share` of the hydrostatic gradient.
KERNEL sum_convergence(CHOSEN_ITEMS, FluidStep step, float diffusion, float head_share, READS(FluidMaterial) liquids,
                       READS(Run) runs, READS(FluidPosition) positions, READS(FluidMotion) flows, WRITES(Quad) sums) {
    const Smoothing* smoothing = &step.smoothing;
    FOR_EACH_ITEM(item) {
        const uint first = CHOSEN(item) * LANES;
        Walk walk = walk_from(runs, first, load_fluid_positions(positions + first));
        const Pack own = load_pack(flows + first);
        const real density = liquids_of(liquids, step.liquids, walk.own.volume).density;
        real opening = splat(0.0F);
        real excess = opening;
        uint liquid = NONE;
        Vec head = zero_vec();
        FOR_EACH_NEIGHBOUR(j, smoothing, runs, walk) {
            const Reach reach = reach_to(smoothing, &walk, positions + j);
            const real steepness = steepness_of(reach, positions[j].volume);
            opening += steepness * dot_product(subtract(own.vector, SPLAT_THREE(flows[j].velocity)), reach.way);
            if (diffusion == 0.0F) continue;
            if ((tag_of(positions + j) & FLUID_BITS) != liquid) {
                liquid = tag_of(positions + j) & FLUID_BITS;
                head = scale(SPLAT_THREE(step.settling),
                             (density + liquids[liquid].density) * (0.5F * head_share * smoothing->quantum));
            }
            excess += steepness * (flows[j].pressure - own.number + dot_product(head, reach.way));
        }
        store_pack(sums + first, vec(excess * (2.0F * smoothing->slope * diffusion), splat(0.0F), splat(0.0F)),
                   opening * (-smoothing->slope * smoothing->quantum));
    }
}

// The number of each sum is the share of the kernel that the listed particles fill. Its first word is how strongly
// the neighbours give way to the particle's pressure. The terms get the way to where they are fewest.
KERNEL sum_density(CHOSEN_ITEMS, FluidStep step, READS(FluidMaterial) liquids, READS(Run) runs,
                   READS(FluidPosition) positions, WRITES(Quad) sums, WRITES(Quad) terms) {
    const Smoothing* smoothing = &step.smoothing;
    FOR_EACH_ITEM(item) {
        const uint first = CHOSEN(item) * LANES;
        Walk walk = walk_from(runs, first, load_fluid_positions(positions + first));
        uint liquid = NONE;
        float per_mass = 0.0F;
        real filled = splat(0.0F);
        real yielding = splat(0.0F);
        Vec away = zero_vec();
        FOR_EACH_NEIGHBOUR(j, smoothing, runs, walk) {
            if ((tag_of(positions + j) & FLUID_BITS) != liquid) {
                liquid = tag_of(positions + j) & FLUID_BITS;
                per_mass = 1.0F / (liquids[liquid].density * liquids[liquid].volume);
            }
            const Reach reach = reach_to(smoothing, &walk, positions + j);
            const real steepness = steepness_of(reach, positions[j].volume);
            away = add_scaled(away, reach.way, steepness);
            filled += weight_of(reach, positions[j].volume);
            yielding += steepness * steepness * (reach.squared * per_mass);
        }
        const float unit = smoothing->slope * smoothing->quantum;
        store_pack(terms + first, scale(away, splat(unit)), splat(0.0F));
        store_pack(sums + first, vec(yielding * unit * unit, splat(0.0F), splat(0.0F)), filled * smoothing->peak);
    }
}

KERNELS_END
