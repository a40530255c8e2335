// What a fluid's particles read of continua before each step, and how they push back after it. The pushes are for a
// cube of the spacing.
#pragma once

#include "kernels/solvers/mpm/volume_grid.h"
#include "kernels/solvers/sph/pores.cl"

KERNELS_BEGIN

// `has_sides` is whether any wall is thin enough to have matter behind it.
#define WET_POINT_PARAMETERS                                                                               \
    GRID_PARAMETERS, READS(VolumeKind) kinds, READS(uint) words, READS(VolumeProbe) probes, float spacing, \
        uint has_sides, READS(FaceRange) wall_ranges, READS(Faces) wall_faces

// The part of a reading that is on its particle's side of the walls.
FUNCTION float part_in_sight(const VolumeReading* reading, float width, float spacing, FaceRange range,
                             GLOBAL const Faces* wall_faces, uint lane) {
    float seen = 1.0F;
    for (GLOBAL const Faces* wall = wall_faces + range.first; range.count > 0; ++wall, --range.count) {
        const float hidden =
            1.0F - share_in_sight(reading, width, IN_LANE(wall->normal, lane), wall->distance[lane] * spacing);
        seen *= 1.0F - hidden * within_ends(1.0F - wall->less_slope[lane], 0.0F, 1.0F);
    }
    return seen;
}

// Declares `reading` and `seen`, which is 0 where there is nothing.
#define READ_CONTINUA_AT(i)                                                                                             \
    const VolumeReading reading = reading_of(&grid, slots, bricks, kinds, words, probes + (i), LEAST_SHARE);            \
    const float seen = reading.share == 0.0F ? 0.0F                                                                     \
                       : has_sides           ? part_in_sight(&reading, grid.width, spacing, wall_ranges[(i) / CLUSTER], \
                                                             wall_faces, (i) % CLUSTER)                                 \
                                             : 1.0F

FUNCTION void clear_continuum_faces(GLOBAL ContinuumFaces* all) {
    for (uint word = 0; word < sizeof(ContinuumFaces) / sizeof(float); word += LANES)
        SET_REAL((GLOBAL float*)all + word, splat(0.0F));
    for (uint lane = 0; lane < CLUSTER; ++lane) all->faces.distance[lane] = NO_FACE;
}

// An item is a cluster, whose faces are at its own place if it has any.
KERNEL find_continuum_faces(ITEMS, WET_POINT_PARAMETERS, WRITES(FaceRange) ranges, WRITES(ContinuumFaces) all) {
    FOR_EACH_ITEM(cluster) {
        FaceRange range = {cluster, 0U};
        for (uint lane = 0; lane < CLUSTER; ++lane) {
            READ_CONTINUA_AT(cluster * CLUSTER + lane);
            if (!(seen > 0.0F)) continue;
            if (range.count == 0U) clear_continuum_faces(all + cluster);
            range.count = 1U;
            GLOBAL Faces* faces = &all[cluster].faces;
            const float slope = sqrt(squared(xyz(reading.gradient[0], reading.gradient[1], reading.gradient[2])));
            for (int axis = 0; axis < 3; ++axis) {
                faces->normal[axis][lane] = -reading.gradient[axis] / (slope + 1e-30F);
                faces->velocity[axis][lane] = reading.velocity[axis];
            }
            faces->distance[lane] = distance_for_share(reading.share * seen, grid.width) / spacing;
            faces->slope[lane] = seen * slope;
            faces->share[lane] = seen * reading.share;
            faces->moment[lane] = seen * grid.width * grid.width * reading.curvature;
            all[cluster].squeezing[lane] = seen * reading.squeezing;
            all[cluster].seen[lane] = seen;
        }
        ranges[cluster] = range;
    }
}

// The pressure goes back by the gradient, which also parts two sides that it is between.
KERNEL push_on_continuum_faces(ITEMS, READS(FaceRange) ranges, READS(ContinuumFaces) all,
                               READS(FluidPosition) positions, READS(FluidMotion) flows, WRITES(VolumePush) pushes) {
    FOR_EACH_ITEM(i) {
        const uint lane = i % CLUSTER;
        const float seen = ranges[i / CLUSTER].count > 0U ? all[i / CLUSTER].seen[lane] : 0.0F;
        VolumePush push = {{0.0F, 0.0F, 0.0F}, 0.0F};
        if (seen > 0.0F) {
            GLOBAL const Faces* faces = &all[i / CLUSTER].faces;
            const float pressing = 2.0F * max(flows[i].pressure, 0.0F) * positions[i].volume;
            const float per_share = seen / faces->share[lane];
            for (int axis = 0; axis < 3; ++axis)
                push.along_value[axis] =
                    (faces->normal[axis][lane] * faces->slope[lane] * pressing - faces->force[axis][lane]) * per_share;
            push.along_gradient = pressing * seen;
        }
        pushes[i] = push;
    }
}

// A kind has the last three amounts of a Skeleton.
KERNEL find_skeletons(ITEMS, WET_POINT_PARAMETERS, WRITES(Skeleton) skeletons) {
    FOR_EACH_ITEM(i) {
        READ_CONTINUA_AT(i);
        const float solid = seen * reading.share;
        const Skeleton skeleton = {{reading.velocity[0], reading.velocity[1], reading.velocity[2]},
                                   solid,
                                   solid * reading.mean[0],
                                   solid * reading.mean[1],
                                   solid * reading.mean[2],
                                   seen > 0.0F ? 1.0F / reading.share : 0.0F};
        skeletons[i] = skeleton;
    }
}

KERNEL push_on_skeletons(ITEMS, READS(Skeleton) skeletons, READS(Quad) forces, WRITES(VolumePush) pushes) {
    FOR_EACH_ITEM(i) {
        const float per_share = skeletons[i].per_share;
        VolumePush push = {{0.0F, 0.0F, 0.0F}, 0.0F};
        for (int axis = 0; per_share > 0.0F && axis < 3; ++axis)
            push.along_value[axis] = forces[i].at[axis] * per_share;
        pushes[i] = push;
    }
}

// An item is a cluster. A ghost's push is its owner's to give.
KERNEL clear_ghost_pushes(ITEMS, READS(uint) ghost_lanes, WRITES(VolumePush) pushes) {
    FOR_EACH_ITEM(cluster) {
        const VolumePush none = {{0.0F, 0.0F, 0.0F}, 0.0F};
        for (uint left = ghost_lanes[cluster]; left != 0U; left &= left - 1U)
            pushes[cluster * CLUSTER + lowest_bit(left)] = none;
    }
}

KERNELS_END
