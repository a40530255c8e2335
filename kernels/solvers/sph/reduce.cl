// What the host needs of the fluid after a step or an iteration: its bounds, its speeds, its errors and its loads on
// walls. They also tell whether a batch may go on.
#pragma once

#include "kernels/core/group.h"
#include "kernels/solvers/sph/records.h"

KERNELS_BEGIN

#define PLACES_IN_RUN 256U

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

#define FOR_EACH_PLACE(first, step, run) \
    FOR_EACH_IN_RUN(first, (run)*PLACES_IN_RUN, min((step)->places, ((run) + 1) * PLACES_IN_RUN), LANES)

// `ghosts` has a bit for each place of a cluster.
FUNCTION uint ghosts_from(const FluidStep* step, GLOBAL const uint* ghosts, uint first) {
    return step->has_ghosts ? ghosts[first / CLUSTER] >> first % CLUSTER : 0U;
}

// This work-item's part of a run. The errors are the numbers of packs.
FUNCTION FluidReduction reduce_places(const FluidStep* step, uint run, GLOBAL const FluidPosition* positions,
                                      GLOBAL const FluidMotion* flows, GLOBAL const Quad* shifts,
                                      GLOBAL const Quad* errors, GLOBAL const uint* ghosts) {
    Vec low = splat_vec(3.0e38F, 3.0e38F, 3.0e38F);
    Vec high = low;
    Vec slowest = low;
    Vec fastest = low;
    real top = splat(0.0F);
    real error = top;
    real net_error = top;
    real least_error = top;
    FOR_EACH_PLACE(first, step, run) {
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
        const uints ghost = splat_uint(ghosts_from(step, ghosts, first)) >> LANE_NUMBERS;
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
    return reduction;
}

RUN_KERNEL reduce_fluid(ITEMS, FluidStep step, READS(FluidPosition) positions, READS(FluidMotion) flows,
                        READS(Quad) shifts, READS(Quad) errors, READS(uint) ghosts, WRITES(FluidReduction) reductions) {
    GROUP_SLOTS(FluidReduction, slots);
    FOR_EACH_RUN(run) {
        FluidReduction reduction = reduce_places(&step, run, positions, flows, shifts, errors, ghosts);
        JOIN_IN_GROUP(reduction, join_fluid_reductions, slots);
        if (LEADS_GROUP) reductions[run] = reduction;
    }
}

FUNCTION FluidSpeeds speeds_of(GLOBAL const FluidReduction* all) {
    const FluidSpeeds speeds = {
        all->squared_speed,
        {all->fastest[0] - all->slowest[0], all->fastest[1] - all->slowest[1], all->fastest[2] - all->slowest[2]}};
    return speeds;
}

// Of one turn of a batch.
typedef struct {
    FluidReduction all;
    // Since the batch began and until the next step's forces: see FluidProgress.
    float closing;
    float travel;
} FluidReport;

FUNCTION FluidSpeeds speeds_before(const FluidStep* step, GLOBAL const FluidReport* reports, uint turn) {
    return turn > 0 ? speeds_of(&reports[turn - 1].all) : step->speeds;
}

#define GUARDS_STEP 1U
#define GUARDS_ITERATION 2U

// When the turns after this one may run. After a step, that is while the host would plan the next as it has assumed.
// Those bounds are a little tight, so the host, which follows in double precision, never finds that they were passed.
typedef struct {
    uint guards;  // one of the above, or 0
    float least_speed;
    float most_speed;
    float wall_speed;
    float most_closing;
    float most_travel;
    float low[3];  // of the world, in quanta
    float high[3];
    float least_error;  // under which an iteration has converged
} FluidGuard;

FUNCTION bool passes_guard(const FluidStep* step, const FluidGuard* guard, GLOBAL FluidReport* reports, uint turn) {
    GLOBAL FluidReport* report = reports + turn;
    GLOBAL const FluidReduction* all = &report->all;
    if (guard->guards != GUARDS_STEP) return guard->guards == 0 || all->error > guard->least_error;
    const float speed = sqrt(all->squared_speed);
    report->closing = (turn > 0 ? report[-1].closing : 0.0F) + spread_of(speeds_of(all)) * step->next;
    report->travel = (turn > 0 ? report[-1].travel : 0.0F) + (speed + guard->wall_speed) * step->next;
    bool holds = speed >= guard->least_speed && speed <= guard->most_speed && all->error < 1.0e38F &&
                 report->closing <= guard->most_closing && report->travel <= guard->most_travel;
    const float quanta = step->next / step->smoothing.quantum;
    for (int axis = 0; axis < 3; ++axis) {
        holds = holds && all->low[axis] + all->slowest[axis] * quanta >= guard->low[axis] &&
                all->high[axis] + all->fastest[axis] * quanta <= guard->high[axis];
    }
    return holds;
}

FUNCTION Quad add_quads(Quad a, Quad b) {
    for (int k = 0; k < 4; ++k) a.at[k] += b.at[k];
    return a;
}

FUNCTION Quad no_quad() {
    const Quad none = {{0.0F, 0.0F, 0.0F, 0.0F}};
    return none;
}

RUN_KERNEL join_quads JOINING(Quad, no_quad(), add_quads);

// For velocities that have been changed by up to that much since they were reduced.
FUNCTION FluidReduction after_push(FluidReduction all, float most) {
    for (int axis = 0; axis < 3; ++axis) {
        all.slowest[axis] -= most;
        all.fastest[axis] += most;
    }
    all.squared_speed += most * (most + 2.0F * sqrt(all.squared_speed));
    return all;
}

// One item. `gauge_parts` has each run's load on each of the `gauges`. It clears `push`, which has the bits of such a
// change.
RUN_KERNEL report_fluid(ITEMS, FluidStep step, FluidGuard guard, uint turn, uint gauges,
                        READS(FluidReduction) reductions, READS(Quad) gauge_parts, WRITES(uint) push,
                        WRITES(FluidReport) reports, WRITES(Quad) gauge_loads) {
    GROUP_SLOTS(FluidReduction, slots);
    GROUP_SLOTS(Quad, load_slots);
    FOR_EACH_RUN(only) {
        const uint runs = (step.places + PLACES_IN_RUN - 1) / PLACES_IN_RUN;
        FluidReduction all = reductions[0];
        all.error = all.net_error = 0.0F;
        FOR_EACH_IN_RUN(run, 0, runs, 1) all = join_fluid_reductions(all, reductions[run]);
        JOIN_IN_GROUP(all, join_fluid_reductions, slots);
        for (uint gauge = 0; gauge < gauges; ++gauge) {
            Quad load = {{0.0F, 0.0F, 0.0F, 0.0F}};
            FOR_EACH_IN_RUN(run, 0, runs, 1) load = add_quads(load, gauge_parts[run * gauges + gauge]);
            JOIN_IN_GROUP(load, add_quads, load_slots);
            if (LEADS_GROUP) gauge_loads[turn * gauges + gauge] = load;
            MEET();
        }
        if (LEADS_GROUP) {
            reports[turn].all = after_push(all, float_with_bits(*push));
            *push = 0;
            if (!passes_guard(&step, &guard, reports, turn)) HALT_BATCH();
        }
    }
}

// One item, for a batch that goes on with other matter before it asks whether the fluid may.
KERNEL guard_fluid(ITEMS, FluidStep step, FluidGuard guard, uint turn, WRITES(FluidReport) reports) {
    FOR_EACH_ITEM(only) {
        if (!passes_guard(&step, &guard, reports, turn)) HALT_BATCH();
    }
}

KERNELS_END
