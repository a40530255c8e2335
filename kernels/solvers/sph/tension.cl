// Surface tension as a force along the normal, in proportion to the curvature (Brackbill and others, 1992). Each
// substance has a surface wherever it ends, but not against a wall, which it meets squarely.
#pragma once

#include "kernels/solvers/sph/faces.h"
#include "kernels/solvers/sph/neighbours.h"

KERNELS_BEGIN

// A gradient of the colour under this, over the spacing, is the noise of disorder.
#define COLOUR_NOISE 0.03F

// Each normal comes with the size of the colour's gradient.
KERNEL find_surface(CHOSEN_ITEMS, FluidStep step, READS(FluidMaterial) liquids, READS(Run) runs,
                    READS(FluidPosition) positions, FACE_PARAMETERS(READS), WRITES(Quad) normals) {
    const Smoothing* smoothing = &step.smoothing;
    FOR_EACH_ITEM(item) {
        const uint first = CHOSEN(item) * LANES;
        Walk walk = walk_from(runs, first, load_fluid_positions(positions + first));
        const FluidMaterials own = liquids_of(liquids, step.liquids, walk.own.volume);
        Vec outward = zero_vec();
        FOR_EACH_NEIGHBOUR(j, smoothing, runs, walk) {
            const Reach reach = reach_to(smoothing, &walk, positions, j);
            const ints alike = own.substance == liquids[tag_of(positions + j) & FLUID_BITS].substance;
            outward = add_scaled(outward, reach.way, only_where(alike, steepness_of(reach)));
        }
        outward = scale(outward, splat(smoothing->slope * smoothing->quantum));
        const Bounding all = bounding_of(&step, FACE_RANGES, first);
        for (uint k = 0; k < all.count; ++k) {
            GLOBAL const Faces* faces = FACES_AT(all, k);
            const Vec normal = FACE_VEC(faces->normal, first);
            const real slope = FACE_WORD(faces->slope, first);
            outward = add_scaled(outward, normal, lesser(greater(-dot_product(outward, normal), splat(0.0F)), slope));
        }
        const real size = square_root(dot_product(outward, outward));
        const real clear = clamped(size * (smoothing->spacing / COLOUR_NOISE) - 1.0F, 0.0F, 1.0F);
        store_pack(normals + first, scale(outward, 1.0F / (size + 1.0e-20F)), size * clear);
    }
}

// Adds to the force on a unit of volume. The curvature is a least-squares fit to how the normals spread along the
// surface, which needs no neighbours on the far side. The tensions get that force alone, and the area in that volume.
KERNEL sum_tension(CHOSEN_ITEMS, FluidStep step, READS(FluidMaterial) liquids, READS(Run) runs,
                   READS(FluidPosition) positions, READS(Quad) normals, WRITES(Quad) sums, WRITES(Quad) tensions) {
    const Smoothing* smoothing = &step.smoothing;
    FOR_EACH_ITEM(item) {
        const uint first = CHOSEN(item) * LANES;
        const Pack own = load_pack(normals + first);
        store_pack(tensions + first, zero_vec(), splat(0.0F));
        if (!any_lane(own.number > 0.0F)) continue;
        Walk walk = walk_from(runs, first, load_fluid_positions(positions + first));
        const FluidMaterials all = liquids_of(liquids, step.liquids, walk.own.volume);
        real turning = splat(0.0F);
        real along = turning;
        FOR_EACH_NEIGHBOUR(j, smoothing, runs, walk) {
            Reach reach = reach_to(smoothing, &walk, positions, j);
            reach.volume = splat(normals[j].at[3]);
            const Vec other = SPLAT_THREE(normals[j].at);
            const ints alike = all.substance == liquids[tag_of(positions + j) & FLUID_BITS].substance;
            // The other side of a sheet is another surface.
            const real weight = only_where(alike & (dot_product(own.vector, other) > -0.5F), steepness_of(reach));
            turning += weight * dot_product(subtract(own.vector, other), reach.way);
            along += weight * (reach.squared - dot_product(own.vector, reach.way) * dot_product(other, reach.way));
        }
        const float sharpest = 1.0F / smoothing->spacing;
        const real within =
            clamped(2.0F * turning / (greater(along, splat(1.0e-10F)) * smoothing->quantum), -sharpest, sharpest);
        // The particles that have the gradient lie a fifth of the support under the surface, on average.
        const real curvature = within / (1.0F + within * (0.1F * smoothing->support * smoothing->spacing));
        // An even pressure pushes a surface out with twice that gradient.
        const real area = only_where(is_free(walk.own.volume) & (all.tension > 0.0F), 2.0F * own.number);
        const Vec force = scale(own.vector, -all.tension * curvature * area);
        const Pack before = load_pack(sums + first);
        store_pack(sums + first, add(before.vector, force), before.number);
        store_pack(tensions + first, force, area);
    }
}

KERNELS_END
