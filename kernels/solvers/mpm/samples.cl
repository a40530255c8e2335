// Shows the material points to probes.
#pragma once

#include "kernels/solvers/mpm/wall_touches.h"
#include "kernels/world/samples.h"

KERNELS_BEGIN

// `kinds` has one sample of each continuum.
KERNEL sample_points(ITEMS, PointWorld world, READS(ParticleSample) kinds, READS(Point) patch_origins,
                     READS(PointPlace) places, READS(float) points, WRITES(ParticleSample) samples) {
    FOR_EACH_ITEM(i) {
        GLOBAL const float* words = points + tiled(i, POINT_WORDS);
        ParticleSample sample = kinds[bits_of_float(*WORD_AT(words, POINT_TAG)) & CONTINUUM_BITS];
        sample.point = point_in_world(&world, patch_origins[bits_of_float(*WORD_AT(words, POINT_PATCH))], places[i]);
        for (uint axis = 0; axis < 3; ++axis) sample.velocity[axis] = *WORD_AT(words, POINT_VELOCITY + axis);
        sample.id = places[i].id;
        samples[i] = sample;
    }
}

KERNELS_END
