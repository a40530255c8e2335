// The two pressure solves of divergence-free SPH (Bender and Koschier, 2015): one for a velocity that compresses
// nothing, and one for the density at the next step. Each is a projected Jacobi iteration with Nesterov's momentum.
//
// The pressure of a Flow is what the next pass over the neighbours is to apply, so in an iteration only a change.
#pragma once

#include "kernels/sph/motion.cl"

KERNELS_BEGIN

// A particle's terms are a Quad of its compression, the pressure that would undo a unit of that, the pressure
// applied so far, and the last iterate without momentum.

typedef struct {
    float yielding;  // of a particle in a lattice, for a unit of volume over mass
    float stiffest;  // the largest eigenvalue of a lattice, over that
    float most_due;  // of a particle's compression, to be undone in one step
    float momentum;
    float warm_share;  // of the last step's pressure, to start from
} PressureSolve;

// Leaves the compression in the sums, and the last step's pressure in the pulls.
KERNEL start_divergence_solve(ITEMS, FluidStep step, PressureSolve solve, READS(Liquid) liquids, READS(Spot) spots,
                              FACE_PARAMETERS(READS), WRITES(Quad) sums, WRITES(Flow) flows, WRITES(Quad) pulls,
                              WRITES(Quad) terms) {
    FOR_EACH_ITEM(item) {
        const uint first = item * LANES;
        const real volume = load_spots(spots + first).volume;
        const Liquids own = liquids_of(liquids, step.liquids, volume);
        const Pack flow = load_pack(flows + first);
        const Pack sum = load_pack(sums + first);
        const real solid = closeness_of(&step, FACE_ARGUMENTS, first, flow.vector).share;
        const real compression = sum.number + only_where(is_free(volume), solid) - 1.0F;
        const real yielding = greater(sum.vector.x * volume, volume_per_mass(&own, volume) * solve.yielding);
        const real remedy = only_where(volume > 0.0F, 1.0F / (yielding * (solve.stiffest * step.kick * step.next)));
        const Four all = {compression, remedy, splat(0.0F), splat(0.0F)};
        store_four(terms + first, 1, all);
        store_pack(sums + first, zero_vec(), compression);
        store_pack(pulls + first, flow.vector, flow.number);
    }
}

// Leaves the first solve's pressure in the pulls.
KERNEL start_density_solve(ITEMS, PressureSolve solve, WRITES(Flow) flows, WRITES(Quad) pulls, WRITES(Quad) terms) {
    FOR_EACH_ITEM(item) {
        const uint first = item * LANES;
        Four all = load_four(terms + first, 1);
        const Pack pull = load_pack(pulls + first);
        store_pack(pulls + first, pull.vector, all.c);
        all.c = all.d = pull.number * solve.warm_share;
        store_four(terms + first, 1, all);
        store_pack(flows + first, load_pack(flows + first).vector, all.c);
    }
}

// Leaves in the sums the compression that the velocities would give, less what is not yet due.
KERNEL relax_pressure(ITEMS, FluidStep step, PressureSolve solve, READS(Spot) spots, FACE_PARAMETERS(READS),
                      WRITES(Quad) sums, WRITES(Flow) flows, WRITES(Quad) terms) {
    FOR_EACH_ITEM(item) {
        const uint first = item * LANES;
        const Vec velocity = load_pack(flows + first).vector;
        const real closing = closeness_of(&step, FACE_ARGUMENTS, first, velocity).closing;
        const real rate =
            load_pack(sums + first).number + only_where(is_free(load_spots(spots + first).volume), closing);
        Four all = load_four(terms + first, 1);
        const real residual = lesser(all.a, splat(solve.most_due)) + rate * step.next;
        const real plain = greater(all.c + residual * all.b, splat(0.0F));
        const real pressure = greater(plain + (plain - all.d) * solve.momentum, splat(0.0F));
        store_pack(flows + first, velocity, pressure - all.c);
        store_pack(sums + first, zero_vec(), residual);
        all.c = pressure;
        all.d = plain;
        store_four(terms + first, 1, all);
    }
}

KERNEL apply_pressure(ITEMS, FluidStep step, READS(Liquid) liquids, READS(Spot) spots, READS(Quad) sums,
                      FACE_PARAMETERS(WRITES), WRITES(Flow) flows) {
    FOR_EACH_ITEM(item) {
        const uint first = item * LANES;
        const real volume = load_spots(spots + first).volume;
        const Liquids own = liquids_of(liquids, step.liquids, volume);
        const Pack flow = load_pack(flows + first);
        const real free_volume = only_where(is_free(volume), volume);
        const Bounding all = bounding_of(&step, wall_ranges, body_ranges, first);
        Vec force = scale(load_pack(sums + first).vector, free_volume);
        for (uint k = 0; k < all.count; ++k) {
            GLOBAL Faces* faces = FACES_AT(all, k, wall_faces, body_faces);
            const Vec push = scale(FACE_VEC(faces->normal, first),
                                   2.0F * flow.number * FACE_WORD(faces->slope, first) * free_volume);
            add_face_force(faces, first, push);
            force = add(force, push);
        }
        store_pack(flows + first, add_scaled(flow.vector, force, step.kick / (own.density * own.volume)), flow.number);
    }
}

// The flow keeps the second solve's pressure for the next step, and the pull gets that of both.
KERNEL end_density_solve(ITEMS, READS(Quad) terms, WRITES(Quad) sums, WRITES(Flow) flows, WRITES(Quad) pulls) {
    FOR_EACH_ITEM(item) {
        const uint first = item * LANES;
        const Four all = load_four(terms + first, 1);
        const Pack pull = load_pack(pulls + first);
        store_pack(flows + first, load_pack(flows + first).vector, all.c);
        store_pack(pulls + first, pull.vector, pull.number + all.c);
        store_pack(sums + first, zero_vec(), all.a);
    }
}

KERNELS_END
