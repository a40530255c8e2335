// Herschel-Bulkley fluids. Each particle carries a deviatoric stress, which grows elastically with its strain and is
// relaxed to the flow curve by an implicit step (Saramito, 2009). So no viscosity limits the step, and what is under
// its yield stress stands still.
//
// The gradient is corrected, so that a turning body has no strain (Bonet and Lok, 1999), and the force is its adjoint.
// That force does not feel motion that alternates from particle to particle. The viscosity of pairs.cl does, and the
// part of that which the gradient accounts for is taken away again here.
#pragma once

#include "kernels/core/logarithm.h"
#include "kernels/solvers/sph/motion.cl"

KERNELS_BEGIN

// In steps. The stress acts as it will be this much later, which damps shear waves.
#define STRESS_LEAD 0.5F

typedef struct {
    real shear_modulus, yield_stress, log_consistency, index;
} FlowCurves;

FUNCTION FlowCurves flow_curves_of(GLOBAL const FluidMaterial* all, uint count, real volumes) {
    FlowCurves own = {splat(0.0F), splat(0.0F), splat(0.0F), splat(1.0F)};
    for (uint k = 0; k < count; ++k) {
        if (all[k].shear_modulus == 0.0F) continue;
        const ints is_it = ((as_uints(volumes) & FLUID_BITS) == k) & (volumes > 0.0F);
        own.shear_modulus = pick(is_it, splat(all[k].shear_modulus), own.shear_modulus);
        own.yield_stress = pick(is_it, splat(all[k].yield_stress), own.yield_stress);
        own.log_consistency = pick(is_it, splat(all[k].log_consistency), own.log_consistency);
        own.index = pick(is_it, splat(all[k].index), own.index);
    }
    return own;
}

// The rest takes a Gradient for any matrix, by rows.
FUNCTION Vec rows_times(Gradient m, Vec v) {
    return vec(dot_product(m.x, v), dot_product(m.y, v), dot_product(m.z, v));
}

// The first times the transpose of the second.
FUNCTION Gradient rows_by_rows(Gradient a, Gradient b) {
    const Gradient product = {rows_times(b, a.x), rows_times(b, a.y), rows_times(b, a.z)};
    return product;
}

FUNCTION Gradient add_rows(Gradient a, Gradient b, real share) {
    const Gradient sum = {add_scaled(a.x, b.x, share), add_scaled(a.y, b.y, share), add_scaled(a.z, b.z, share)};
    return sum;
}

FUNCTION Gradient add_outer(Gradient m, Vec column, Vec row) {
    const Gradient sum = {add_scaled(m.x, row, column.x), add_scaled(m.y, row, column.y),
                          add_scaled(m.z, row, column.z)};
    return sum;
}

FUNCTION Gradient swapped_rows(Gradient m) {
    const Gradient swapped = {vec(m.x.x, m.y.x, m.z.x), vec(m.x.y, m.y.y, m.z.y), vec(m.x.z, m.y.z, m.z.z)};
    return swapped;
}

FUNCTION Gradient add_to_diagonal(Gradient m, real x) {
    m.x.x += x;
    m.y.y += x;
    m.z.z += x;
    return m;
}

// The inverse of the second moments of the neighbours. Those of a sheet or a drop have none, and are filled up.
FUNCTION Gradient correction_for(Gradient moments) {
    const real volume = dot_product(moments.x, cross_product(moments.y, moments.z));
    const Gradient m = add_to_diagonal(moments, 0.3F * clamped(1.0F - 8.0F * volume, 0.0F, 1.0F));
    const real share = 1.0F / dot_product(m.x, cross_product(m.y, m.z));
    const Gradient inverse = {scale(cross_product(m.y, m.z), share), scale(cross_product(m.z, m.x), share),
                              scale(cross_product(m.x, m.y), share)};
    return inverse;
}

// The share u of a stress's excess over the yield stress that flows away in a step. The rest is viscous: u + a u^n = 1.
// In the logarithm of u that is convex, and Newton's method starts above the root.
FUNCTION real flowing_share(const FlowCurves* own, real excess, float seconds) {
    const real stiffness = greater(own->shear_modulus * seconds, splat(1.0e-15F));
    const real log_a =
        own->log_consistency + (own->index - 1.0F) * logarithm_of(excess) - own->index * logarithm_of(stiffness);
    real log_u = lesser(-log_a / own->index, splat(0.0F));
    for (int round = 0; round < 3; ++round) {
        const real flowing = exponential_of(log_u);
        const real viscous = exponential_of(log_a + own->index * log_u);
        log_u -= logarithm_of(flowing + viscous) * (flowing + viscous) / (flowing + own->index * viscous + 1.0e-6F);
    }
    return exponential_of(log_u);
}

// The stress turns with the fluid, by Jaumann's rate.
FUNCTION Gradient stress_after(const FlowCurves* own, Gradient stress, Gradient gradient, float seconds) {
    const Gradient turned = rows_by_rows(add_rows(gradient, swapped_rows(gradient), splat(-1.0F)), stress);
    const Gradient shearing = add_to_diagonal(add_rows(gradient, swapped_rows(gradient), splat(1.0F)),
                                              (gradient.x.x + gradient.y.y + gradient.z.z) * (-2.0F / 3));
    stress = add_rows(stress, add_rows(turned, swapped_rows(turned), splat(1.0F)), splat(0.5F * seconds));
    stress = add_rows(stress, shearing, own->shear_modulus * seconds);
    const real size = square_root(
        0.5F * (dot_product(stress.x, stress.x) + dot_product(stress.y, stress.y) + dot_product(stress.z, stress.z)));
    const ints flows = size > own->yield_stress + 1.0e-15F;
    if (!any_lane(flows)) return stress;
    const real excess = greater(size - own->yield_stress, splat(1.0e-15F));
    return add_rows(stress, stress,
                    only_where(flows, -excess * flowing_share(own, excess, seconds) / (size + 1.0e-30F)));
}

// What a face holds of a vector: all of it, or along its normal if it slips.
FUNCTION Vec held_by_face(const FluidStep* step, GLOBAL const float* roughnesses, GLOBAL const Faces* faces, uint first,
                          bool is_wall, Vec v) {
    if (!step->has_finishes || !is_wall) return v;
    const Vec normal = FACE_VEC(faces->normal, first);
    return pick_vec(roughness_of(roughnesses, faces, first) < 0.0F, scale(normal, dot_product(v, normal)), v);
}

// A stress is its diagonal, and xy, yz and zx. The three rows are what acts on the neighbours.
KERNEL strain_thick_fluid(ITEMS, FluidStep step, READS(FluidMaterial) liquids, READS(float) roughnesses,
                          READS(Run) runs, READS(FluidPosition) positions, READS(FluidMotion) flows,
                          FACE_PARAMETERS(READS), WRITES(Quad) normal_stresses, WRITES(Quad) shear_stresses,
                          WRITES(Quad) x_rows, WRITES(Quad) y_rows, WRITES(Quad) z_rows) {
    const Smoothing* smoothing = &step.smoothing;
    FOR_EACH_ITEM(item) {
        const uint first = item * LANES;
        Walk walk = walk_from(runs, first, load_fluid_positions(positions + first));
        const FlowCurves own = flow_curves_of(liquids, step.liquids, walk.own.volume);
        const ints is_thick = own.shear_modulus > 0.0F;
        Gradient acting = {zero_vec(), zero_vec(), zero_vec()};
        if (any_lane(is_thick)) {
            const Vec velocity = load_pack(flows + first).vector;
            Gradient sums = acting;
            Gradient moments = acting;
            FOR_EACH_NEIGHBOUR(j, smoothing, runs, walk) {
                if (liquids[tag_of(positions + j) & FLUID_BITS].shear_modulus == 0.0F) continue;
                const Reach reach = reach_to(smoothing, &walk, positions, j);
                const Vec way = scale(reach.way, splat(smoothing->quantum));
                const Vec falling = scale(way, steepness_of(reach) * smoothing->slope);
                sums = add_outer(sums, subtract(velocity, SPLAT_THREE(flows[j].velocity)), falling);
                moments = add_outer(moments, way, falling);
            }
            const Bounding all = bounding_of(&step, FACE_RANGES, first);
            for (uint k = 0; k < all.count; ++k) {
                GLOBAL const Faces* faces = FACES_AT(all, k);
                const Vec normal = FACE_VEC(faces->normal, first);
                const Vec falling =
                    scale(normal, only_where(is_free(walk.own.volume), 2.0F * FACE_WORD(faces->slope, first)));
                const Vec relative = subtract(velocity, FACE_VEC(faces->velocity, first));
                sums = add_outer(sums, held_by_face(&step, roughnesses, faces, first, k < all.walls.count, relative),
                                 falling);
                moments = add_outer(moments,
                                    scale(normal, greater(FACE_WORD(faces->distance, first), splat(LEAST_DISTANCE)) *
                                                      smoothing->spacing),
                                    falling);
            }
            const Gradient correction = correction_for(moments);
            const Gradient gradient = rows_by_rows(sums, correction);
            const Vec d = load_pack(normal_stresses + first).vector;
            const Vec s = load_pack(shear_stresses + first).vector;
            const Gradient before = {vec(d.x, s.x, s.z), vec(s.x, d.y, s.y), vec(s.z, s.y, d.z)};
            const Gradient stress = stress_after(&own, before, gradient, step.drift);
            store_pack(normal_stresses + first, vec(stress.x.x, stress.y.y, stress.z.z), splat(0.0F));
            store_pack(shear_stresses + first, vec(stress.x.y, stress.y.z, stress.z.x), splat(0.0F));
            acting =
                rows_by_rows(add_rows(stress, add_rows(stress, before, splat(-1.0F)), splat(STRESS_LEAD)), correction);
            acting = add_rows(acting, gradient, -liquids_of(liquids, step.liquids, walk.own.volume).viscosity);
        }
        store_pack(x_rows + first, vec_where(is_thick, acting.x), only_where(is_thick, splat(1.0F)));
        store_pack(y_rows + first, vec_where(is_thick, acting.y), splat(0.0F));
        store_pack(z_rows + first, vec_where(is_thick, acting.z), splat(0.0F));
    }
}

// Adds to the force on a unit of volume, and to the faces' forces. The number of an x row is 1 for a thick particle.
KERNEL sum_thick_forces(ITEMS, FluidStep step, READS(float) roughnesses, READS(Run) runs,
                        READS(FluidPosition) positions, READS(Quad) x_rows, READS(Quad) y_rows, READS(Quad) z_rows,
                        FACE_PARAMETERS(WRITES), WRITES(Quad) sums) {
    const Smoothing* smoothing = &step.smoothing;
    FOR_EACH_ITEM(item) {
        const uint first = item * LANES;
        const Pack x_row = load_pack(x_rows + first);
        if (!any_lane(x_row.number > 0.0F)) continue;
        const Gradient own = {x_row.vector, load_pack(y_rows + first).vector, load_pack(z_rows + first).vector};
        Walk walk = walk_from(runs, first, load_fluid_positions(positions + first));
        Vec away = zero_vec();
        Vec pull = away;
        FOR_EACH_NEIGHBOUR(j, smoothing, runs, walk) {
            const Reach reach = reach_to(smoothing, &walk, positions, j);
            const Vec falling = scale(reach.way, steepness_of(reach) * x_rows[j].at[3]);
            const Gradient other = {SPLAT_THREE(x_rows[j].at), SPLAT_THREE(y_rows[j].at), SPLAT_THREE(z_rows[j].at)};
            away = add(away, falling);
            pull = add(pull, rows_times(other, falling));
        }
        Vec force = scale(add(pull, rows_times(own, away)), x_row.number * -(smoothing->slope * smoothing->quantum));
        const Bounding all = bounding_of(&step, FACE_RANGES, first);
        for (uint k = 0; k < all.count; ++k) {
            GLOBAL Faces* faces = FACES_AT(all, k);
            const Vec traction = held_by_face(&step, roughnesses, faces, first, k < all.walls.count,
                                              rows_times(own, FACE_VEC(faces->normal, first)));
            const Vec push =
                scale(traction, only_where(is_free(walk.own.volume), -2.0F * FACE_WORD(faces->slope, first)));
            add_face_force(faces, first, scale(push, walk.own.volume));
            force = add(force, push);
        }
        const Pack before = load_pack(sums + first);
        store_pack(sums + first, add(before.vector, force), before.number);
    }
}

KERNELS_END
