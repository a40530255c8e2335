// Shows the spheres to probes and to other matter, and takes that matter's loads.
#pragma once

#include "kernels/solvers/dem/records.h"
#include "kernels/world/samples.h"

KERNELS_BEGIN

typedef struct {
    float lag;   // of the stored speeds, s
    float lead;  // of the stored positions
    uint has_outside;
    uint first;  // of this set's samples
    uint rows;   // if there are any, each sample goes to the row of its id instead
} SphereSampling;

KERNEL sample_spheres(ITEMS, Step step, SphereSampling sampling, READS(uint) row_ids, READS(Position) positions,
                      READS(Motion) motions, READS(Page) pages, READS(uint) anchors, READS(uint) ids,
                      READS(float) loads, READS(float) outside, WRITES(ParticleSample) samples) {
    FOR_EACH_ITEM(i) {
        const Motion motion = motions[i];
        const float radius = positions[i].radius;
        const float lag = motion.inverse_mass > 0.0F ? sampling.lag : 0.0F;
        ParticleSample sample;
        Point point = current_point(pages[i], anchors + tiled(i, ANCHOR_WORDS), positions[i]);
        for (size_t axis = 0; axis < 3; ++axis)
            point.at[axis] -= (int)(motion.velocity[axis] * sampling.lead * step.lattice.per_quantum[axis]);
        sample.point = wrap_point(&step.lattice, point);
        for (size_t axis = 0; axis < 3; ++axis) {
            const size_t at = tiled(i, LOAD_WORDS) + axis * TILE;
            const float force = loads[at] + (sampling.has_outside ? outside[at] : 0.0F);
            const float torque = loads[at + 3 * TILE] + (sampling.has_outside ? outside[at + 3 * TILE] : 0.0F);
            sample.velocity[axis] = motion.velocity[axis] + lag * (force * motion.inverse_mass + step.gravity[axis]);
            sample.spin[axis] = motion.spin[axis] + lag * 2.5F * torque * motion.inverse_mass / (radius * radius);
        }
        sample.mass = motion.inverse_mass > 0.0F ? 1.0F / motion.inverse_mass : 0.0F;
        sample.radius = radius;
        sample.id = radius > 0.0F && (motion.tag & (GHOST_BIT | MEMBER_BIT)) == 0 ? ids[i] : NONE;
        sample.material = motion.tag & MATERIAL_BITS;
        samples[sampling.rows > 0 ? row_of_id(row_ids, 1, sampling.rows, ids[i]) : sampling.first + i] = sample;
    }
}

// An item for each place, padding included.
KERNEL place_loads(ITEMS, uint spheres, uint rows, uint adds, READS(LoadOnId) by_id, READS(uint) ids,
                   WRITES(float) outside) {
    FOR_EACH_ITEM(i) {
        const uint row = i < spheres && rows > 0 ? row_of_id(&by_id->id, WORDS_IN(LoadOnId), rows, ids[i]) : NONE;
        for (size_t axis = 0; axis < 3; ++axis) {
            const size_t at = tiled(i, LOAD_WORDS) + axis * TILE;
            outside[at] = (adds ? outside[at] : 0.0F) + (row != NONE ? by_id[row].force[axis] : 0.0F);
            outside[at + 3 * TILE] =
                (adds ? outside[at + 3 * TILE] : 0.0F) + (row != NONE ? by_id[row].torque[axis] : 0.0F);
        }
    }
}

KERNELS_END
