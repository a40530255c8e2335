// What the host needs of the fluid after a step: its bounds, its speeds and its errors.
#pragma once

#include "kernels/core/group.h"
#include "kernels/solvers/sph/records.h"

KERNELS_BEGIN

#define CLUSTERS_IN_REDUCTION 256U

typedef struct {
    float low[3];  // in quanta
    float high[3];
    float slowest[3];
    float fastest[3];
    float squared_speed;  // the largest
    float error;          // the sum of the positive ones; not a number if a velocity is none
    float net_error;
    float least_error;
} FluidReduction;

FUNCTION float least_lane(real x) {
    const RealLanes lanes = {x};
    float least = lanes.at[0];
    for (uint k = 1; k < LANES; ++k) least = min(least, lanes.at[k]);
    return least;
}

FUNCTION float sum_of_lanes(real x) {
    const RealLanes lanes = {x};
    float sum = 0.0F;
    for (uint k = 0; k < LANES; ++k) sum += lanes.at[k];
    return sum;
}

FUNCTION Vec lesser_where(ints mask, Vec a, Vec least) {
    return vec(pick(mask, lesser(a.x, least.x), least.x), pick(mask, lesser(a.y, least.y), least.y),
               pick(mask, lesser(a.z, least.z), least.z));
}

FUNCTION void store_least(float* to, Vec least, float sign) {
    to[0] = sign * least_lane(least.x);
    to[1] = sign * least_lane(least.y);
    to[2] = sign * least_lane(least.z);
}

FUNCTION FluidReduction join_fluid_reductions(FluidReduction a, FluidReduction b) {
    for (int axis = 0; axis < 3; ++axis) {
        a.low[axis] = min(a.low[axis], b.low[axis]);
        a.high[axis] = max(a.high[axis], b.high[axis]);
        a.slowest[axis] = min(a.slowest[axis], b.slowest[axis]);
        a.fastest[axis] = max(a.fastest[axis], b.fastest[axis]);
    }
    a.squared_speed = max(a.squared_speed, b.squared_speed);
    a.error += b.error;
    a.net_error += b.net_error;
    a.least_error = min(a.least_error, b.least_error);
    return a;
}

// The errors are the numbers of packs. `ghosts` has a bit for each place of a cluster.
RUN_KERNEL reduce_fluid(ITEMS, FluidStep step, READS(FluidPosition) positions, READS(FluidMotion) flows,
                        READS(Quad) shifts, READS(Quad) errors, READS(uint) ghosts, WRITES(FluidReduction) reductions) {
    GROUP_SLOTS(FluidReduction, slots);
    FOR_EACH_RUN(run) {
        Vec low = splat_vec(3.0e38F, 3.0e38F, 3.0e38F);
        Vec high = low;
        Vec slowest = low;
        Vec fastest = low;
        real top = splat(0.0F);
        real error = top;
        real net_error = top;
        real least_error = top;
        const uint end = min(step.places, (run + 1) * CLUSTERS_IN_REDUCTION * CLUSTER);
        FOR_EACH_IN_RUN(first, run * CLUSTERS_IN_REDUCTION * CLUSTER, end, LANES) {
            const FluidPositions at = load_fluid_positions(positions + first);
            const ints present = at.volume > 0.0F;
            const Vec position = vec(to_real(as_ints(at.x)), to_real(as_ints(at.y)), to_real(as_ints(at.z)));
            const Vec velocity = add(load_pack(flows + first).vector, load_pack(shifts + first).vector);
            low = lesser_where(present, position, low);
            high = lesser_where(present, scale(position, splat(-1.0F)), high);
            slowest = lesser_where(present, velocity, slowest);
            fastest = lesser_where(present, scale(velocity, splat(-1.0F)), fastest);
            const real squared = dot_product(velocity, velocity);
            top = greater(squared, top);
            const uints ghost =
                (splat_uint(step.has_ghosts ? ghosts[first / CLUSTER] >> first % CLUSTER : 0U) >> LANE_NUMBERS);
            const real own_error = only_where(present & !has_bit(ghost, 1U), load_pack(errors + first).number);
            error += greater(own_error, splat(0.0F)) + 0.0F * squared;
            net_error += own_error;
            least_error = lesser(own_error, least_error);
        }
        FluidReduction reduction;
        store_least(reduction.low, low, 1.0F);
        store_least(reduction.high, high, -1.0F);
        store_least(reduction.slowest, slowest, 1.0F);
        store_least(reduction.fastest, fastest, -1.0F);
        reduction.squared_speed = -least_lane(-top);
        reduction.error = sum_of_lanes(error);
        reduction.net_error = sum_of_lanes(net_error);
        reduction.least_error = least_lane(least_error);
        JOIN_IN_GROUP(reduction, join_fluid_reductions, slots);
        if (LEADS_GROUP) reductions[run] = reduction;
    }
}

KERNELS_END
