// Surface tension as a stress in the plane of the surface (Lafaurie and others, 1994), which conserves momentum and
// needs no curvature. Each substance has a surface wherever it ends, but not against a wall, which it meets squarely.
#pragma once

#include "kernels/sph/faces.h"
#include "kernels/sph/neighbours.h"

KERNELS_BEGIN

// A gradient of the colour under this, over the spacing, is the noise of disorder.
#define COLOUR_NOISE 0.03F

// With t and w the vector and the number of a stress, it acts on a way x as w x - t (t . x). `gain` makes a flat
// surface of a lattice carry just the tension.
KERNEL find_surface(ITEMS, FluidStep step, float gain, READS(Liquid) liquids, READS(Run) runs, READS(Spot) spots,
                    FACE_PARAMETERS(READS), WRITES(Quad) stresses) {
    const Smoothing* smoothing = &step.smoothing;
    FOR_EACH_ITEM(item) {
        const uint first = item * LANES;
        Walk walk = walk_from(runs, first, load_spots(spots + first));
        const Liquids own = liquids_of(liquids, step.liquids, walk.own.volume);
        Vec outward = zero_vec();
        FOR_EACH_NEIGHBOUR(j, smoothing, runs, walk) {
            const Reach reach = reach_to(smoothing, &walk, spots + j);
            const ints alike = own.substance == liquids[tag_of(spots + j) & FLUID_BITS].substance;
            outward = add_scaled(outward, reach.way, only_where(alike, steepness_of(reach, spots[j].volume)));
        }
        outward = scale(outward, splat(smoothing->slope * smoothing->quantum));
        const Bounding all = bounding_of(&step, wall_ranges, body_ranges, first);
        for (uint k = 0; k < all.count; ++k) {
            GLOBAL const Faces* faces = FACES_AT(all, k, wall_faces, body_faces);
            const Vec normal = FACE_VEC(faces->normal, first);
            const real slope = FACE_WORD(faces->slope, first);
            outward = add_scaled(outward, normal, lesser(greater(-inner(outward, normal), splat(0.0F)), slope));
        }
        const real size = square_root(inner(outward, outward));
        const real stress = greater(size - COLOUR_NOISE / smoothing->spacing, splat(0.0F)) * own.tension * gain;
        store_pack(stresses + first, scale(outward, square_root(stress) / (size + 1.0e-20F)), stress);
    }
}

// Adds to the force on a unit of volume.
KERNEL sum_tension(ITEMS, FluidStep step, READS(Liquid) liquids, READS(Run) runs, READS(Spot) spots,
                   READS(Quad) stresses, WRITES(Quad) sums) {
    const Smoothing* smoothing = &step.smoothing;
    FOR_EACH_ITEM(item) {
        const uint first = item * LANES;
        Walk walk = walk_from(runs, first, load_spots(spots + first));
        const uints substance = liquids_of(liquids, step.liquids, walk.own.volume).substance;
        const Pack own = load_pack(stresses + first);
        Vec sum = zero_vec();
        FOR_EACH_NEIGHBOUR(j, smoothing, runs, walk) {
            const Reach reach = reach_to(smoothing, &walk, spots + j);
            const ints alike = substance == liquids[tag_of(spots + j) & FLUID_BITS].substance;
            const Vec other = SPLAT_THREE(stresses[j].at);
            const Vec normal =
                add_scaled(scale(own.vector, inner(own.vector, reach.way)), other, inner(other, reach.way));
            sum = add_scaled(sum, add_scaled(normal, reach.way, -(own.number + stresses[j].at[3])),
                             only_where(alike, steepness_of(reach, spots[j].volume)));
        }
        const Pack before = load_pack(sums + first);
        store_pack(sums + first, add_scaled(before.vector, sum, splat(smoothing->slope * smoothing->quantum)),
                   before.number);
    }
}

KERNELS_END
