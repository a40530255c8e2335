// Parts the samples of the spheres in a fluid into boulders and grains, and joins their loads again.
#pragma once

#include "kernels/solvers/sph/records.h"
#include "kernels/world/samples.h"

KERNELS_BEGIN

KERNEL take_boulders(ITEMS, READS(uint) rows, READS(ParticleSample) all, WRITES(ParticleSample) boulders) {
    FOR_EACH_ITEM(k) {
        boulders[k] = all[rows[k]];
    }
}

KERNEL give_boulder_loads(ITEMS, READS(uint) rows, READS(LoadOnId) on_boulders, WRITES(LoadOnId) all) {
    FOR_EACH_ITEM(k) {
        all[rows[k]] = on_boulders[k];
    }
}

// In the fluid's quanta. No grain beyond them is wet.
typedef struct {
    int low[3];
    int high[3];
} WetBounds;

FUNCTION float ball_volume(float radius) { return 4.18879020F * radius * radius * radius; }

// In the forms of drag_grains, and with its row for an id. Any other row becomes padding. It clears the grains' loads.
KERNEL take_grains(ITEMS, SampleScale scale, WetBounds bounds, float spacing, READS(ParticleSample) samples,
                   WRITES(LoadOnId) loads, WRITES(FluidPosition) positions, WRITES(uint) rows, WRITES(Quad) motions,
                   WRITES(Quad) last_loads) {
    FOR_EACH_ITEM(row) {
        GLOBAL const ParticleSample* sample = samples + row;
        const bool is_grain = sample->radius < spacing;
        const float volume = ball_volume(sample->radius);
        bool is_wet = is_grain && sample->id != NONE;
        FluidPosition position;
        Quad motion = {{0.0F, 0.0F, 0.0F, sample->mass > 0.0F ? volume / sample->mass : 0.0F}};
        Quad last = {{0.0F, 0.0F, 0.0F, sample->radius}};
        for (int axis = 0; axis < 3; ++axis) {
            position.at[axis] = (int)in_quanta_of(&scale, sample, axis);
            is_wet = is_wet && position.at[axis] >= bounds.low[axis] && position.at[axis] <= bounds.high[axis];
            motion.at[axis] = sample->velocity[axis];
            last.at[axis] = loads[row].force[axis] / volume;
            if (is_grain) loads[row].force[axis] = 0.0F;
        }
        position.volume = is_wet ? ball_volume(sample->radius / spacing) : 0.0F;
        positions[row] = position;
        rows[row] = row;
        motions[row] = motion;
        last_loads[row] = last;
    }
}

KERNEL give_grain_loads(ITEMS, READS(uint) rows, READS(Quad) on_grains, WRITES(LoadOnId) loads) {
    FOR_EACH_ITEM(i) {
        for (int axis = 0; axis < 3 && rows[i] != NONE; ++axis)
            loads[rows[i]].force[axis] = on_grains[i].at[axis] * ball_volume(on_grains[i].at[3]);
    }
}

KERNELS_END
