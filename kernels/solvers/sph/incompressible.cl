// The two pressure solves of divergence-free SPH (Bender and Koschier, 2015): one for a velocity that compresses
// nothing, and one for the density at the next step. Each is a projected Jacobi iteration with Nesterov's momentum.
//
// The pressure of a FluidMotion is what the next pass over the neighbours is to apply, so in an iteration only a
// change.
//
// The density solve lets the pressure diffuse (Brezzi and Pitkaranta, 1984). Otherwise it would undo the kernel's
// errors from particle to particle, with a pressure that alternates between them, locks them together and stirs them
// up.
#pragma once

#include "kernels/solvers/sph/motion.cl"

KERNELS_BEGIN

// A particle's terms are a Quad of its compression, the pressure that would undo a unit of that, the pressure
// applied so far, and the last iterate without momentum.

typedef struct {
    float yielding;  // of a particle in a lattice, for a unit of volume over mass
    float stiffest;  // the largest eigenvalue of a lattice, over that
    float most_due;  // of a particle's compression, to be undone in one step
    float excess;    // the mean compression of a fluid that has no room to undo it
    // An iteration goes on from its plain step by these shares of the way from the last plain step, and of its own.
    float momentum;
    float boost;
    float warm_share;  // of the last step's pressure, to start from
    float diffusing;   // what the diffusion adds to the largest eigenvalue of the density solve
} PressureSolve;

// What the outer two layers of a lattice lack of their kernels, over the square of their lopsidedness in supports.
#define AIR_AT_SURFACE 0.19F

// Leaves in the sums the compression, or -1 at a free surface, and the last step's pressure in the shifts.
KERNEL start_divergence_solve(ITEMS, FluidStep step, PressureSolve solve, READS(FluidMaterial) liquids,
                              READS(FluidPosition) positions, FACE_PARAMETERS(READS), WRITES(Quad) sums,
                              WRITES(FluidMotion) flows, WRITES(Quad) accelerations, WRITES(Quad) shifts,
                              WRITES(Quad) terms) {
    const float support = step.smoothing.support * step.smoothing.spacing;
    FOR_EACH_ITEM(item) {
        const uint first = item * LANES;
        const real volume = load_fluid_positions(positions + first).volume;
        const FluidMaterials own = liquids_of(liquids, step.liquids, volume);
        const Pack flow = load_pack(flows + first);
        const Pack sum = load_pack(sums + first);
        const Closeness solid = closeness_of(&step, FACE_ARGUMENTS, first, flow.vector);
        const real yielding = greater(sum.vector.x * volume, volume_per_mass(&own, volume) * solve.yielding);
        // With its neighbours to one side, a particle's pressure also moves itself.
        const Vec away = load_pack(terms + first).vector;
        const Vec lopsided = add(away, solid.slope);
        // At a free surface, what the kernel lacks is air and no room to close up into. Otherwise the outer layer would
        // collapse into a skin, which damps waves.
        const real crowding = sum.number + only_where(is_free(volume), solid.share) - 1.0F;
        const real air = dot_product(lopsided, lopsided) * (AIR_AT_SURFACE * support * support);
        const real compression = greater(crowding, lesser(crowding + air, splat(0.0F)));
        const Vec push = add(lopsided, solid.slope);
        const real own_yielding = dot_product(push, push) * volume_per_mass(&own, volume);
        const real remedy =
            only_where(volume > 0.0F, 1.0F / ((yielding * solve.stiffest + own_yielding) * (step.kick * step.next)));
        const Four all = {compression, remedy, splat(0.0F), splat(0.0F)};
        store_four(terms + first, 1, all);
        const ints at_surface = dot_product(lopsided, away) * (step.smoothing.spacing * step.smoothing.spacing) > 0.05F;
        store_pack(sums + first, zero_vec(), pick(at_surface, splat(-1.0F), compression));
        store_pack(accelerations + first, flow.vector, load_pack(accelerations + first).number);
        store_pack(shifts + first, zero_vec(), flow.number);
    }
}

KERNEL start_density_solve(ITEMS, FluidStep step, PressureSolve solve, READS(Quad) shifts, WRITES(FluidMotion) flows,
                           WRITES(Quad) accelerations, WRITES(Quad) terms) {
    FOR_EACH_ITEM(item) {
        const uint first = item * LANES;
        Four all = load_four(terms + first, 1);
        const Pack pull = load_pack(accelerations + first);
        store_pack(accelerations + first, pull.vector, pull.number + (all.c - pull.number) * step.fresh_share);
        all.b /= 1.0F + all.b * (solve.diffusing * step.kick * step.next);
        all.c = all.d = load_pack(shifts + first).number * solve.warm_share;
        store_four(terms + first, 1, all);
        store_pack(flows + first, load_pack(flows + first).vector, all.c);
    }
}

// The density follows the shifts too, so for the length of its solve they are part of the velocities.
KERNEL add_shifts(ITEMS, float share, READS(Quad) shifts, WRITES(FluidMotion) flows) {
    FOR_EACH_ITEM(item) {
        const uint first = item * LANES;
        const Pack flow = load_pack(flows + first);
        store_pack(flows + first, add_scaled(flow.vector, load_pack(shifts + first).vector, splat(share)), flow.number);
    }
}

// Leaves in the sums the compression that the velocities would give, less what is not yet due. A face counts twice, as
// it does in the push: only then is the system symmetric, and a long iteration sure to converge.
KERNEL relax_pressure(ITEMS, FluidStep step, PressureSolve solve, READS(FluidPosition) positions,
                      FACE_PARAMETERS(READS), WRITES(Quad) sums, WRITES(FluidMotion) flows, WRITES(Quad) terms) {
    FOR_EACH_ITEM(item) {
        const uint first = item * LANES;
        const Vec velocity = load_pack(flows + first).vector;
        const real closing = closeness_of(&step, FACE_ARGUMENTS, first, velocity).closing;
        const Pack sum = load_pack(sums + first);
        const real rate =
            sum.number + only_where(is_free(load_fluid_positions(positions + first).volume), 2.0F * closing);
        Four all = load_four(terms + first, 1);
        all.a += sum.vector.x * (step.kick * step.next);
        const real residual = lesser(all.a - solve.excess, splat(solve.most_due)) + rate * step.next;
        const real plain = greater(all.c + residual * all.b, splat(0.0F));
        const real pressure =
            greater(plain + (plain - all.d) * solve.momentum + (plain - all.c) * solve.boost, splat(0.0F));
        store_pack(flows + first, velocity, pressure - all.c);
        store_pack(sums + first, zero_vec(), residual);
        all.c = pressure;
        all.d = plain;
        store_four(terms + first, 1, all);
    }
}

KERNEL apply_pressure(ITEMS, FluidStep step, READS(FluidMaterial) liquids, READS(FluidPosition) positions,
                      READS(Quad) sums, FACE_PARAMETERS(WRITES), WRITES(FluidMotion) flows) {
    FOR_EACH_ITEM(item) {
        const uint first = item * LANES;
        const real volume = load_fluid_positions(positions + first).volume;
        const FluidMaterials own = liquids_of(liquids, step.liquids, volume);
        const Pack flow = load_pack(flows + first);
        const real free_volume = only_where(is_free(volume), volume);
        const Bounding all = bounding_of(&step, FACE_RANGES, first);
        Vec force = scale(load_pack(sums + first).vector, free_volume);
        for (uint k = 0; k < all.count; ++k) {
            GLOBAL Faces* faces = FACES_AT(all, k);
            const Vec push = scale(FACE_VEC(faces->normal, first),
                                   2.0F * flow.number * FACE_WORD(faces->slope, first) * free_volume);
            add_face_force(faces, first, push);
            force = add(force, push);
        }
        store_pack(flows + first, add_scaled(flow.vector, force, step.kick / (own.density * own.volume)), flow.number);
    }
}

KERNEL end_density_solve(ITEMS, FluidStep step, READS(Quad) terms, WRITES(Quad) accelerations) {
    FOR_EACH_ITEM(item) {
        const uint first = item * LANES;
        const Four all = load_four(terms + first, 1);
        const Pack pull = load_pack(accelerations + first);
        store_pack(accelerations + first, pull.vector, pull.number + all.c * step.fresh_share);
    }
}

KERNELS_END
