// Finds the fine grains that may touch continua, so that only those go to the host.
#pragma once

#include "kernels/solvers/mpm/volume_grid.h"
#include "kernels/world/samples.h"

KERNELS_BEGIN

// The probes from `first` on.
KERNEL probe_fine_grains(ITEMS, SampleScale scale, float boulder_radius, uint first, READS(ParticleSample) samples,
                         WRITES(VolumeProbe) probes) {
    FOR_EACH_ITEM(i) {
        VolumeProbe probe = {{0, 0, 0}, samples[i].id != NONE && samples[i].radius < boulder_radius ? 1U : 0U};
        for (int axis = 0; axis < 3; ++axis) probe.at[axis] = (int)in_quanta_of(&scale, samples + i, axis);
        probes[first + i] = probe;
    }
}

typedef struct {
    ParticleSample sample;
    VolumeProbe probe;
    VolumeReading reading;
} NearGrain;

// In any order. `count` starts at 0.
KERNEL list_near_grains(ITEMS, GRID_PARAMETERS, READS(VolumeKind) kinds, READS(uint) words, uint first,
                        float least_share, READS(ParticleSample) samples, READS(VolumeProbe) probes, WRITES(uint) count,
                        WRITES(NearGrain) near) {
    FOR_EACH_ITEM(i) {
        const VolumeReading reading = reading_of(&grid, slots, bricks, kinds, words, probes + first + i, least_share);
        if (reading.share == 0.0F) continue;
        GLOBAL NearGrain* own = near + atomic_inc(count);
        own->sample = samples[i];
        own->probe = probes[first + i];
        own->reading = reading;
    }
}

KERNELS_END
