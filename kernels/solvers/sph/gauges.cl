// What probes measure in a fluid. Lengths are in spacings.
#pragma once

#include "kernels/solvers/sph/clusters.cl"
#include "kernels/solvers/sph/faces.h"
#include "kernels/solvers/sph/reduce.cl"
#include "kernels/world/samples.h"

KERNELS_BEGIN

#define PLACES_AT_GAUGE 4096U
#define FOR_EACH_AT_GAUGE(i, step, run) \
    FOR_EACH_IN_RUN(i, (run)*PLACES_AT_GAUGE, min((step).places, ((run) + 1) * PLACES_AT_GAUGE), 1)

// The stored velocities are half a step ahead, and have all of the next step's push from grains.
FUNCTION float present_velocity(const FluidStep* step, GLOBAL const FluidMotion* flows,
                                GLOBAL const Quad* accelerations, GLOBAL const Quad* mixes, size_t i, size_t axis) {
    const float ahead = 0.5F * (accelerations[i].at[axis] + step->gravity[axis]);
    return flows[i].velocity[axis] - (ahead + (step->has_grains ? mixes[i].at[axis] : 0.0F)) * step->next;
}

// `kinds` has one sample of each fluid.
KERNEL sample_fluid(ITEMS, FluidStep step, FineWorld fine, READS(ParticleSample) kinds, READS(FluidPosition) positions,
                    READS(uint) ids, READS(uint) ghosts, READS(FluidMotion) flows, READS(Quad) accelerations,
                    READS(Quad) mixes, WRITES(ParticleSample) samples) {
    FOR_EACH_ITEM(i) {
        ParticleSample sample = kinds[tag_of(positions + i) & FLUID_BITS];
        sample.point = fine_point(&fine, wrapped_round(&step.smoothing, positions[i]));
        for (size_t axis = 0; axis < 3; ++axis)
            sample.velocity[axis] = present_velocity(&step, flows, accelerations, mixes, i, axis);
        sample.id = (ghosts_from(&step, ghosts, i) & 1U) == 0 ? ids[i] : NONE;
        samples[i] = sample;
    }
}

// A short period brings several images of a particle within reach: so many on either side of the nearest.
typedef struct {
    int at[3];
    int images[3];
} GaugePoint;

FUNCTION XYZ way_from_gauge(const Smoothing* smoothing, const GaugePoint* gauge, GLOBAL const FluidPosition* position) {
    float way[3];
    for (int axis = 0; axis < 3; ++axis) {
        const int period = smoothing->period[axis];
        int quanta = position->at[axis] - gauge->at[axis];
        if (period != 0) quanta = (quanta % period + period + period / 2) % period - period / 2;
        way[axis] = (float)quanta * (smoothing->quantum / smoothing->spacing);
    }
    return xyz(way[0], way[1], way[2]);
}

FUNCTION int image_count(const GaugePoint* gauge) {
    return (2 * gauge->images[0] + 1) * (2 * gauge->images[1] + 1) * (2 * gauge->images[2] + 1);
}

FUNCTION XYZ shift_of_image(const Smoothing* smoothing, const GaugePoint* gauge, int image) {
    float shift[3];
    for (int axis = 0; axis < 3; ++axis) {
        const int count = 2 * gauge->images[axis] + 1;
        shift[axis] = (float)(image % count - gauge->images[axis]) * (float)smoothing->period[axis] *
                      (smoothing->quantum / smoothing->spacing);
        image /= count;
    }
    return xyz(shift[0], shift[1], shift[2]);
}

FUNCTION float kernel_at(const Smoothing* smoothing, XYZ way) {
    const float q = sqrt(squared(way)) / smoothing->support;
    const float rest = max(1.0F - q, 0.0F);
    return smoothing->peak * (rest * rest) * (rest * rest) * (1.0F + 4.0F * q);
}

typedef struct {
    float squared;
    uint place;
} NearestParticle;

FUNCTION NearestParticle no_particle() {
    const NearestParticle none = {FAR_AWAY, NONE};
    return none;
}

FUNCTION NearestParticle nearer_particle(NearestParticle a, NearestParticle b) {
    return b.squared < a.squared || (b.squared == a.squared && b.place < a.place) ? b : a;
}

// Within the support.
RUN_KERNEL find_nearest_particle(ITEMS, FluidStep step, GaugePoint gauge, READS(FluidPosition) positions,
                                 WRITES(NearestParticle) parts) {
    GROUP_SLOTS(NearestParticle, slots);
    FOR_EACH_RUN(run) {
        NearestParticle nearest = no_particle();
        FOR_EACH_AT_GAUGE(i, step, run) {
            const NearestParticle own = {squared(way_from_gauge(&step.smoothing, &gauge, positions + i)), i};
            if (positions[i].volume > 0.0F && own.squared < step.smoothing.support * step.smoothing.support)
                nearest = nearer_particle(nearest, own);
        }
        JOIN_IN_GROUP(nearest, nearer_particle, slots);
        if (LEADS_GROUP) parts[run] = nearest;
    }
}

RUN_KERNEL join_nearest_particles JOINING(NearestParticle, no_particle(), nearer_particle);

// From the gauge to a point that is a spacing clear of the faces of that particle.
FUNCTION XYZ way_off_faces(const FluidStep* step, const GaugePoint* gauge, uint i,
                           GLOBAL const FluidPosition* positions, FACE_PARAMETERS(READS)) {
    XYZ off = xyz(0.0F, 0.0F, 0.0F);
    if (i == NONE) return off;
    const XYZ way = way_from_gauge(&step->smoothing, gauge, positions + i);
    const Bounding all = bounding_of(step, FACE_RANGES, i);
    for (uint k = 0; k < all.count; ++k) {
        GLOBAL const Faces* faces = FACES_AT(all, k);
        const XYZ normal = IN_LANE(faces->normal, i % CLUSTER);
        off = off + normal * min(max(1.0F - faces->distance[i % CLUSTER] - dot3(off - way, normal), 0.0F), 1.0F);
    }
    return off;
}

// Of the kernel about a point, by the faces of a particle that is `way` from it.
FUNCTION float open_share(const FluidStep* step, uint i, XYZ way, FACE_PARAMETERS(READS)) {
    const Bounding all = bounding_of(step, FACE_RANGES, i);
    float open = 1.0F;
    for (uint k = 0; k < all.count; ++k) {
        GLOBAL const Faces* faces = FACES_AT(all, k);
        const float distance = faces->distance[i % CLUSTER] - dot3(way, IN_LANE(faces->normal, i % CLUSTER));
        const RealLanes solid = {solid_at(&step->smoothing, splat(distance), 0.0F).share};
        open *= 1.0F - solid.at[0];
    }
    return open;
}

// Sums the weights, the pressures and the open shares about the gauge, or with `stands_off` about that point.
RUN_KERNEL sum_at_gauge(ITEMS, FluidStep step, GaugePoint gauge, uint stands_off, READS(NearestParticle) nearest,
                        READS(FluidMaterial) liquids, READS(FluidPosition) positions, READS(Quad) accelerations,
                        FACE_PARAMETERS(READS), WRITES(Quad) parts) {
    GROUP_SLOTS(Quad, slots);
    FOR_EACH_RUN(run) {
        const XYZ off = way_off_faces(&step, &gauge, stands_off ? nearest->place : NONE, positions, FACE_ARGUMENTS);
        const XYZ settling = xyz(step.settling[0], step.settling[1], step.settling[2]) * step.smoothing.spacing;
        const float reach = step.smoothing.support + sqrt(squared(off));
        Quad sums = no_quad();
        FOR_EACH_AT_GAUGE(i, step, run) {
            const XYZ nearest_way = way_from_gauge(&step.smoothing, &gauge, positions + i);
            if (!(squared(nearest_way) < reach * reach && positions[i].volume > 0.0F)) continue;
            for (int image = 0; image < image_count(&gauge); ++image) {
                const XYZ way = nearest_way + shift_of_image(&step.smoothing, &gauge, image);
                const float weight = positions[i].volume * kernel_at(&step.smoothing, way - off);
                // At a wall all the particles are to one side, so each one's pressure is carried to the point.
                const float pressure = accelerations[i].at[3];
                const float head = -liquids[tag_of(positions + i) & FLUID_BITS].density * dot3(settling, way);
                sums.at[0] += weight;
                sums.at[1] += weight * (pressure + min(max(head, -2.0F * fabs(pressure)), 4.0F * fabs(pressure)));
                sums.at[2] += weight * open_share(&step, i, way - off, FACE_ARGUMENTS);
            }
        }
        JOIN_IN_GROUP(sums, add_quads, slots);
        if (LEADS_GROUP) parts[run] = sums;
    }
}

// A level gauge is a vertical wire from its point up, with this many marks in a spacing.
#define MARKS_IN_SPACING 4.0F
#define FULLY_WET 16777216.0F

typedef struct {
    uint wet;     // the kernel's sum, in whole numbers so that its order does not matter
    uint stands;  // whether a particle there rests on a face, or is in pores
} WireMark;

KERNEL wet_wire(ITEMS, FluidStep step, GaugePoint gauge, uint marks, READS(FluidPosition) positions, READS(uint) ghosts,
                uint has_pores, READS(Quad) pores, FACE_PARAMETERS(READS), WRITES(WireMark) wire) {
    FOR_EACH_ITEM(i) {
        const Smoothing* smoothing = &step.smoothing;
        const float widest = smoothing->support * smoothing->support;
        const XYZ nearest = way_from_gauge(smoothing, &gauge, positions + i);
        if (nearest.x * nearest.x + nearest.y * nearest.y >= widest || !(positions[i].volume > 0.0F) ||
            (ghosts_from(&step, ghosts, i) & 1U) != 0)
            continue;
        const float height = (float)(positions[i].at[2] - gauge.at[2]) * (smoothing->quantum / smoothing->spacing);
        const float to_round = height * MARKS_IN_SPACING + 0.5F;
        const int middle = (int)to_round;
        const int reach = (int)(smoothing->support * MARKS_IN_SPACING) + 1;
        if (middle < reach || middle + reach >= (int)marks) continue;
        for (int image = 0; image < image_count(&gauge); ++image) {
            XYZ way = nearest + shift_of_image(smoothing, &gauge, image);
            for (int k = middle - reach; k <= middle + reach; ++k) {
                way.z = height - (float)k / MARKS_IN_SPACING;
                const float wet = positions[i].volume * kernel_at(smoothing, way) * FULLY_WET + 0.5F;
                atomic_add(&wire[k].wet, (uint)wet);
            }
        }
        if (has_pores && pores[i].at[3] < 0.995F) atomic_max(&wire[middle].stands, 1U);
        const Bounding all = bounding_of(&step, FACE_RANGES, i);
        for (uint k = 0; k < all.count; ++k) {
            if (FACES_AT(all, k)->normal[2][i % CLUSTER] > 0.3F) atomic_max(&wire[middle].stands, 1U);
        }
    }
}

// In marks.
typedef struct {
    float level;  // of the fluid that stands on something; negative if there is none
    float aloft;  // the thickness of what is above that
} WireReading;

// One item. With `all_stands` there are no walls to stand on.
KERNEL read_wire(ITEMS, float support, uint all_stands, uint marks, READS(WireMark) wire,
                 WRITES(WireReading) readings) {
    FOR_EACH_ITEM(only) {
        // Half of the most, and not of 1, serves a gauge at a wall too.
        float surface = 0.11F;
        for (uint k = 0; k < marks; ++k) surface = max(surface, 0.5F * min((float)wire[k].wet / FULLY_WET, 1.0F));
        WireReading reading = {-1.0F, 0.0F};
        bool stands = false;
        float below = 0.0F;
        for (uint k = 0; k < marks; ++k) {
            const float wet = (float)wire[k].wet / FULLY_WET;
            stands = stands || wire[k].stands != 0 || all_stands != 0;
            if (stands && below >= surface && wet < surface) {
                reading.level = (float)k - (surface - wet) / (below - wet);
                reading.aloft = 0.0F;
            }
            if (reading.level < 0.0F || (float)k > reading.level + support * MARKS_IN_SPACING) reading.aloft += wet;
            if (wet < surface && wet <= below) stands = false;
            below = wet;
        }
        readings[only] = reading;
    }
}

KERNELS_END
