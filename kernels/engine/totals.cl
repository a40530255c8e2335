// What the particles in a region add up to.
#pragma once

#include "kernels/core/group.h"
#include "kernels/geometry/shape/spherical_cap.h"
#include "kernels/world/outlets.h"
#include "kernels/world/samples.h"

KERNELS_BEGIN

#ifndef __OPENCL_VERSION__
using std::fma;
#endif

#define SAMPLES_IN_RUN 2048U

// The sum of the two has 48 bits, which devices without double precision need for millions of terms.
typedef struct {
    float high;
    float low;
} LongSum;

// Knuth's two-sum.
FUNCTION LongSum add_long(LongSum a, float high, float low) {
    const float sum = a.high + high;
    const float taken = sum - a.high;
    const float rest = ((a.high - (sum - taken)) + (high - taken)) + (a.low + low);
    const float whole = sum + rest;
    const LongSum both = {whole, rest - (whole - sum)};
    return both;
}

#define TOTAL_COUNT 0
#define TOTAL_MASS 1
#define TOTAL_VOLUME 2
#define TOTAL_MOMENTUM 3
#define TOTAL_MOMENT 6  // of the mass about the world's lower corner, with lengths in quanta
#define TOTAL_KINETIC 9
#define TOTAL_ROTATIONAL 10
#define TOTALS 11

typedef struct {
    LongSum of[TOTALS];
} SampleTotals;

FUNCTION SampleTotals no_totals() {
    const SampleTotals none = {{{0.0F, 0.0F}}};
    return none;
}

FUNCTION SampleTotals join_totals(SampleTotals a, SampleTotals b) {
    for (int k = 0; k < TOTALS; ++k) a.of[k] = add_long(a.of[k], b.of[k].high, b.of[k].low);
    return a;
}

// Which samples a probe sees, and as what.
typedef struct {
    Lattice lattice;
    uint count;
    uint material;  // or NONE for all
    uint are_cubes;
    uint by_volume;
} SampleView;

FUNCTION bool is_seen(const SampleView* view, GLOBAL const ParticleSample* sample) {
    return sample->id != NONE && (view->material == NONE || sample->material == view->material);
}

FUNCTION float volume_of_sample(const SampleView* view, GLOBAL const ParticleSample* sample) {
    return (view->are_cubes ? 8.0F : 4.18879020F) * sample->radius * sample->radius * sample->radius;
}

FUNCTION XYZ in_metres(const Lattice* lattice, const long* way) {
    return xyz((float)way[0] * lattice->quantum[0], (float)way[1] * lattice->quantum[1],
               (float)way[2] * lattice->quantum[2]);
}

// Of a sphere, as share_inside() of sim/geometry/shape/region.hpp has it, in a region that is wider by `margin`.
FUNCTION float share_in_region(const Lattice* lattice, const Outlet* region, Point centre, float radius, float margin) {
    long quanta[3];
    for (int axis = 0; axis < 3; ++axis)
        quanta[axis] = shortest_way(lattice, axis, centre.at[axis], region->centre[axis]);
    const XYZ way = in_metres(lattice, quanta);
    const XYZ extent = xyz(region->extent[0], region->extent[1], region->extent[2]);
    const float along = dot3(way, extent);
    const bool is_box = region->radius == 0.0F;
    const float offsets[3] = {is_box ? way.x : along, way.y, way.z};
    float share = is_box ? 1.0F : share_in_front(region->radius + margin - sqrt(squared(way - extent * along)), radius);
    for (int axis = 0; axis < (is_box ? 3 : 1); ++axis) {
        const float half_width = (is_box ? region->extent[axis] : region->half_length) + margin;
        share *=
            share_in_front(half_width - offsets[axis], radius) * share_in_front(half_width + offsets[axis], radius);
    }
    return share;
}

// With that share of its volume.
FUNCTION void add_sample(SampleTotals* totals, const SampleView* view, GLOBAL const ParticleSample* sample,
                         float share) {
    LongSum* of = totals->of;
    const float mass = sample->mass;
    of[TOTAL_COUNT] = add_long(of[TOTAL_COUNT], 1.0F, 0.0F);
    of[TOTAL_MASS] = add_long(of[TOTAL_MASS], mass, 0.0F);
    of[TOTAL_VOLUME] = add_long(of[TOTAL_VOLUME], share * volume_of_sample(view, sample), 0.0F);
    for (int axis = 0; axis < 3; ++axis) {
        of[TOTAL_MOMENTUM + axis] = add_long(of[TOTAL_MOMENTUM + axis], mass * sample->velocity[axis], 0.0F);
        // A change of height may be far under the rounding of the height.
        const float place = (float)sample->point.at[axis];
        const float moment = mass * place;
        const float rest = fma(mass, place, -moment) + mass * (float)(sample->point.at[axis] - (long)place);
        of[TOTAL_MOMENT + axis] = add_long(of[TOTAL_MOMENT + axis], moment, rest);
    }
    const float turning = squared(xyz_at(sample->spin) * sample->radius);
    of[TOTAL_KINETIC] = add_long(of[TOTAL_KINETIC], 0.5F * mass * squared(xyz_at(sample->velocity)), 0.0F);
    of[TOTAL_ROTATIONAL] = add_long(of[TOTAL_ROTATIONAL], 0.2F * mass * turning, 0.0F);
}

#define FOR_EACH_SAMPLE(i, view, run) \
    FOR_EACH_IN_RUN(i, (run)*SAMPLES_IN_RUN, min((view).count, ((run) + 1) * SAMPLES_IN_RUN), 1)

RUN_KERNEL total_in_region(ITEMS, SampleView view, Outlet region, READS(ParticleSample) samples,
                           WRITES(SampleTotals) parts) {
    GROUP_SLOTS(SampleTotals, slots);
    FOR_EACH_RUN(run) {
        SampleTotals totals = no_totals();
        FOR_EACH_SAMPLE(i, view, run) {
            if (!is_seen(&view, samples + i)) continue;
            const float share = share_in_region(&view.lattice, &region, samples[i].point,
                                                view.by_volume ? samples[i].radius : 0.0F, 0.0F);
            if (share > 0.0F) add_sample(&totals, &view, samples + i, share);
        }
        JOIN_IN_GROUP(totals, join_totals, slots);
        if (LEADS_GROUP) parts[run] = totals;
    }
}

RUN_KERNEL join_sample_totals JOINING(SampleTotals, no_totals(), join_totals);

KERNELS_END
