// How two walls that meet share the fluid's load.
//
// The kernels of the particles along a wall lack a layer, whose part of the pressure that wall carries like a skin. It
// would end at a crease, and so take a strip of the load from the other wall: a tank's sides would bear some of what is
// on its floor. This hands that back. It moves no particle, and leaves the sum over the walls as it was.
#pragma once

#include "kernels/solvers/sph/faces.h"

KERNELS_BEGIN

FUNCTION real uncovered_slope(const Smoothing* smoothing, GLOBAL const Faces* faces, uint first) {
    return solid_at(smoothing, FACE_WORD(faces->distance, first), 0.0F).slope *
           (1.0F - FACE_WORD(faces->less_slope, first));
}

// Once the step's forces are complete.
FUNCTION void share_at_creases(const FluidStep* step, GLOBAL Faces* all, uint count, uint first) {
    if (count < 2 || step->lacking_layer == 0.0F) return;
    real pressing = splat(0.0F);
    real area = splat(1.0e-6F / step->smoothing.spacing);
    for (uint k = 0; k < count; ++k) {
        pressing += dot_product(FACE_VEC(all[k].force, first), FACE_VEC(all[k].normal, first));
        area += 2.0F * FACE_WORD(all[k].slope, first);
    }
    for (uint k = 1; k < count; ++k) {
        for (uint other = 0; other < k; ++other) {
            const ints differ =
                UINTS_AT(all[k].owner + first % CLUSTER) != UINTS_AT(all[other].owner + first % CLUSTER);
            if (!any_lane(differ)) continue;
            const Vec own = FACE_VEC(all[k].normal, first);
            const Vec theirs = FACE_VEC(all[other].normal, first);
            // Over the particles, this adds up to the crease's length over the sine. The sides of a gap have none.
            const real length = 4.0F * uncovered_slope(&step->smoothing, all + k, first) *
                                uncovered_slope(&step->smoothing, all + other, first) *
                                clamped(2.5F * (dot_product(own, theirs) + 0.9F), 0.0F, 1.0F);
            const Vec strip =
                scale(subtract(own, theirs), only_where(differ, length * step->lacking_layer * pressing / area));
            add_face_force(all + k, first, strip);
            add_face_force(all + other, first, scale(strip, splat(-1.0F)));
        }
    }
}

KERNELS_END
