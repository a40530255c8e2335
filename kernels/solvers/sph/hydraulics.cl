// The ends of a flume: absorbers, tailwaters, and inlets that follow a hydrograph.
#pragma once

#include "kernels/solvers/sph/faces.h"

KERNELS_BEGIN

// In metres, from the world's lower corner.
typedef struct {
    float centre[3];
    float extent[3];  // half the edges
} FluidBox;

// Its damping grows with the square of the way in from each face that waves come through.
typedef struct {
    FluidBox box;
    float from_low[3];  // one over the length of that ramp, or 0 for another face
    float from_high[3];
    float rate;  // the full one, 1/s
} FluidAbsorber;

typedef struct {
    FluidBox box;
    float level;  // far down while the outlet is shut
} Tailwater;

// From the nearest periodic image of its centre.
FUNCTION real way_from_box(const Smoothing* smoothing, GLOBAL const FluidBox* box, uints at, int axis) {
    const real way = to_real(as_ints(at)) * smoothing->quantum - box->centre[axis];
    const float period = (float)smoothing->period[axis] * smoothing->quantum;
    return pick(2.0F * way > period, way - period, pick(2.0F * way < -period, way + period, way));
}

// Adds to the force on a unit of volume.
KERNEL absorb_waves(ITEMS, FluidStep step, uint count, READS(FluidAbsorber) absorbers, READS(FluidMaterial) liquids,
                    READS(FluidPosition) positions, READS(FluidMotion) flows, WRITES(Quad) sums) {
    FOR_EACH_ITEM(item) {
        const uint first = item * LANES;
        const FluidPositions at = load_fluid_positions(positions + first);
        const uints places[3] = {at.x, at.y, at.z};
        real rate = splat(0.0F);
        for (GLOBAL const FluidAbsorber* each = absorbers; each != absorbers + count; ++each) {
            real share = splat(1.0F);
            for (int axis = 0; axis < 3; ++axis) {
                const real way = way_from_box(&step.smoothing, &each->box, places[axis], axis);
                const float extent = each->box.extent[axis];
                if (each->from_low[axis] > 0.0F) share = lesser(share, (way + extent) * each->from_low[axis]);
                if (each->from_high[axis] > 0.0F) share = lesser(share, (extent - way) * each->from_high[axis]);
                share = only_where(greater(way, -way) < extent, share);
            }
            rate = greater(rate, share * share * each->rate);
        }
        const Pack before = load_pack(sums + first);
        const real drag = liquids_of(liquids, step.liquids, at.volume).density * rate / (1.0F + rate * step.kick);
        store_pack(sums + first, add_scaled(before.vector, load_pack(flows + first).vector, -drag), before.number);
    }
}

// Likewise. The fluid ends at an outlet, and the neighbours that it lacks there press with the tailwater's hydrostatic
// pressure. The shifts still have the way to where those are missing.
KERNEL press_with_tailwater(ITEMS, FluidStep step, uint count, READS(Tailwater) tailwaters,
                            READS(FluidMaterial) liquids, READS(FluidPosition) positions, READS(Quad) shifts,
                            FACE_PARAMETERS(READS), WRITES(Quad) sums) {
    const Smoothing* smoothing = &step.smoothing;
    FOR_EACH_ITEM(item) {
        const uint first = item * LANES;
        const FluidPositions at = load_fluid_positions(positions + first);
        real nearest = splat(smoothing->support * smoothing->spacing);
        real depth = splat(0.0F);
        Vec inward = zero_vec();
        for (GLOBAL const Tailwater* each = tailwaters; each != tailwaters + count; ++each) {
            const Vec way =
                vec(way_from_box(smoothing, &each->box, at.x, 0), way_from_box(smoothing, &each->box, at.y, 1),
                    way_from_box(smoothing, &each->box, at.z, 2));
            const Vec out = subtract(vec(greater(way.x, -way.x), greater(way.y, -way.y), greater(way.z, -way.z)),
                                     SPLAT_THREE(each->box.extent));
            const real distance = greater(greater(out.x, out.y), out.z);
            const real under = each->level - to_real(as_ints(at.z)) * smoothing->quantum;
            const ints is_nearest = (distance < nearest) & (under > 0.0F);
            const Vec normal = vec(only_where(out.x == distance, way.x), only_where(out.y == distance, way.y),
                                   only_where(out.z == distance, way.z));
            inward = pick_vec(is_nearest, scale(normal, 1.0F / (square_root(dot_product(normal, normal)) + 1.0e-20F)),
                              inward);
            depth = pick(is_nearest, under, depth);
            nearest = pick(is_nearest, distance, nearest);
        }
        if (!any_lane(depth > 0.0F)) continue;
        const Vec lacking =
            add(load_pack(shifts + first).vector, closeness_of(&step, FACE_ARGUMENTS, first, zero_vec()).slope);
        const real pressure = liquids_of(liquids, step.liquids, at.volume).density * depth * -step.gravity[2];
        const Pack before = load_pack(sums + first);
        store_pack(sums + first, add_scaled(before.vector, inward, -2.0F * pressure * dot_product(lacking, inward)),
                   before.number);
    }
}

// Of the particles that one fluid's inlet still drives.
KERNEL change_inflow(ITEMS, uint fluid, float factor, READS(FluidPosition) positions, WRITES(FluidMotion) flows) {
    FOR_EACH_ITEM(i) {
        if (tag_of(positions + i) != (fluid | DRIVEN_BIT)) continue;
        for (int axis = 0; axis < 3; ++axis) flows[i].velocity[axis] *= factor;
    }
}

KERNELS_END
