// What the host needs of a step of material points, and whether the next may follow without it.
#pragma once

#include "kernels/core/group.h"
#include "kernels/solvers/mpm/wall_contacts.cl"

KERNELS_BEGIN

#define TOUCHES_IN_RUN 1024U

// On the points, over the unit of mass.
typedef struct {
    float load[3];
    float stiffness;
} GaugeLoad;

FUNCTION GaugeLoad add_gauge_loads(GaugeLoad a, GaugeLoad b) {
    for (int axis = 0; axis < 3; ++axis) a.load[axis] += b.load[axis];
    a.stiffness += b.stiffness;
    return a;
}

// Each run's part of the load on each of the `count` gauges from the `first`.
RUN_KERNEL gauge_wall_touches(ITEMS, Lattice lattice, uint all_touches, uint first, uint count, READS(WallGauge) gauges,
                              READS(PointTouch) touches, READS(WallPush) pushes, WRITES(GaugeLoad) parts) {
    GROUP_SLOTS(GaugeLoad, slots);
    FOR_EACH_RUN(run) {
        const uint end = min(all_touches, (run + 1) * TOUCHES_IN_RUN);
        for (uint k = 0; k < count; ++k) {
            GLOBAL const WallGauge* gauge = gauges + first + k;
            GaugeLoad sum = {{0.0F, 0.0F, 0.0F}, 0.0F};
            FOR_EACH_IN_RUN(i, run * TOUCHES_IN_RUN, end, 1) {
                if (touches[i].wall != gauge->wall) continue;
                XYZ load = xyz_at(touches[i].force);
                if (gauge->is_torque) load = cross3(metres_between(&lattice, pushes[i].at, gauge->centre), load);
                const GaugeLoad more = {{load.x, load.y, load.z}, pushes[i].stiffness};
                sum = add_gauge_loads(sum, more);
            }
            JOIN_IN_GROUP(sum, add_gauge_loads, slots);
            if (LEADS_GROUP) parts[run * count + k] = sum;
            MEET();
        }
    }
}

// Of one turn of a batch.
typedef struct {
    float speed;  // squared, as the wave is
    float wave;
    uint stale;
    uint is_torn;
    uint departed;  // since the rows were listed
    float travel;   // of the fastest point, since the batch began
} PointReport;

// Within these bounds, the host would plan the next step as it has assumed. They are a little tight, so the host, which
// follows in double precision, never finds that they were passed.
typedef struct {
    float least_speed;
    float most_speed;
    float least_wave;
    float most_wave;
    float most_travel;  // with the speed for that many seconds more
    float seconds_more;
} PointGuard;

// A little under the last, so that the bounds can fall.
FUNCTION KnownSpeeds known_after(float speed, float wave, float least_wave) {
    const KnownSpeeds known = {0.9F * speed, max(0.9F * wave, least_wave)};
    return known;
}

FUNCTION PointReduction join_point_reductions(PointReduction a, PointReduction b) {
    a.speed = max(a.speed, b.speed);
    a.wave = max(a.wave, b.wave);
    a.stale |= b.stale;
    a.is_torn |= b.is_torn;
    return a;
}

typedef struct {
    PointGuard guard;
    float least_wave;
    uint turn;
    uint gauges;
    uint gauge_runs;
} PointStepEnd;

// One item. It leaves the reductions clear.
RUN_KERNEL report_points(ITEMS, PointStep step, PointStepEnd end, READS(uint) departed_count, READS(GaugeLoad) parts,
                         WRITES(PointReduction) reductions, WRITES(KnownSpeeds) known, WRITES(PointReport) reports,
                         WRITES(GaugeLoad) loads) {
    GROUP_SLOTS(PointReduction, slots);
    GROUP_SLOTS(GaugeLoad, load_slots);
    FOR_EACH_RUN(only) {
        const PointReduction none = {0U, 0U, 0U, 0U, {0U, 0U, 0U, 0U}};
        PointReduction all = none;
        FOR_EACH_IN_RUN(slot, 0, REDUCTION_SLOTS, 1) {
            all = join_point_reductions(all, reductions[slot]);
            reductions[slot] = none;
        }
        JOIN_IN_GROUP(all, join_point_reductions, slots);
        for (uint gauge = 0; gauge < end.gauges; ++gauge) {
            GaugeLoad load = {{0.0F, 0.0F, 0.0F}, 0.0F};
            FOR_EACH_IN_RUN(run, 0, end.gauge_runs, 1) load = add_gauge_loads(load, parts[run * end.gauges + gauge]);
            JOIN_IN_GROUP(load, add_gauge_loads, load_slots);
            if (LEADS_GROUP) loads[end.turn * end.gauges + gauge] = load;
            MEET();
        }
        if (LEADS_GROUP) {
            const float squared_speed = float_with_bits(max(all.speed, bits_of_float(known->speed)));
            const float wave = float_with_bits(max(all.wave, bits_of_float(known->wave)));
            const float speed = sqrt(squared_speed);
            const float travel = (end.turn > 0 ? reports[end.turn - 1].travel : 0.0F) + speed * step.duration;
            const PointReport report = {squared_speed, wave, all.stale, all.is_torn, *departed_count, travel};
            reports[end.turn] = report;
            *known = known_after(squared_speed, wave, end.least_wave);
            const bool holds = speed >= end.guard.least_speed && speed <= end.guard.most_speed &&
                               wave >= end.guard.least_wave && wave <= end.guard.most_wave &&
                               travel + speed * end.guard.seconds_more <= end.guard.most_travel;
            if (!holds || all.stale != 0 || all.is_torn != 0) HALT_BATCH();
        }
    }
}

KERNELS_END
