// What probes and other matter see of a particle, in the same form for every solver.
#pragma once

#include "kernels/world/lattice.h"

KERNELS_BEGIN

// Its speeds are those at the moment of its position. Only spheres have a spin.
typedef struct {
    Point point;  // in its solver's lattice
    float velocity[3];
    float mass;  // 0 if it is fixed
    float spin[3];
    float radius;  // for a fluid or a continuum, half the edge of the cube that it stands for
    uint id;       // NONE for a place that has no particle
    uint material;
} ParticleSample;

// From the samples' lattice to other quanta: a coordinate is shifted down and multiplied, and loses SCALE_BITS.
#define SCALE_BITS 30U

typedef struct {
    long factor[3];
    uint shift[3];
    uint unused;
} SampleScale;

FUNCTION long in_quanta_of(const SampleScale* scale, GLOBAL const ParticleSample* sample, int axis) {
    return (sample->point.at[axis] >> scale->shift[axis]) * scale->factor[axis] >> SCALE_BITS;
}

// On a sphere, from anything but its contacts and gravity.
typedef struct {
    uint id;
    float force[3];
    float torque[3];
} LoadOnId;

// Among `count` ascending ids that are `stride` words apart, or NONE. The fewer ids they skip, the shorter the search.
FUNCTION uint row_of_id(GLOBAL const uint* ids, size_t stride, uint count, uint id) {
    if (count == 0 || id < ids[0] || id > ids[(count - 1) * stride]) return NONE;
    uint high = min(id - ids[0], count - 1);
    for (uint low = count - 1 - min(ids[(count - 1) * stride] - id, count - 1); low < high;) {
        const uint middle = low + (high - low) / 2;
        if (ids[middle * stride] < id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return ids[high * stride] == id ? high : NONE;
}

#define WORDS_IN(type) (sizeof(type) / sizeof(float))

KERNELS_END
