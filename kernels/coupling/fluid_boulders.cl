// Spheres that the fluid resolves. An item is a cluster near one of them, so work divides evenly however large they
// are.
#pragma once

#include "kernels/solvers/sph/faces.h"

KERNELS_BEGIN

typedef struct {
    FluidPosition positions[CLUSTER];
} ClusterPositions;

typedef struct {
    int at[3];     // of the image that the cluster is near
    float radius;  // in spacings
    float velocity[3];
    float spin[3];
    uint cluster;
    uint boulder;
    uint ghosts;  // a bit for each place of the cluster whose force another rank sums
} Wetting;

KERNEL touch_boulders(ITEMS, Smoothing smoothing, READS(Wetting) wettings, READS(ClusterPositions) clusters,
                      WRITES(Faces) all) {
    FOR_EACH_ITEM(item) {
        GLOBAL const Wetting* boulder = wettings + item;
        GLOBAL Faces* faces = all + item;
        for (uint first = 0; first < CLUSTER; first += LANES) {
            const FluidPositions at = load_fluid_positions(clusters[boulder->cluster].positions + first);
            const Vec way =
                scale(vec(to_real(as_ints(at.x - (uint)boulder->at[0])), to_real(as_ints(at.y - (uint)boulder->at[1])),
                          to_real(as_ints(at.z - (uint)boulder->at[2]))),
                      splat(smoothing.quantum / smoothing.spacing));
            const real distance = square_root(dot_product(way, way));
            const Vec normal = scale(way, 1.0F / (distance + 1.0e-20F));
            const Vec turning = cross_product(SPLAT_THREE(boulder->spin), normal);
            SET_FACE_VEC(faces->normal, first, normal);
            // Shells that are a spacing apart hold less than the ball that they stand for, by this much of its radius.
            SET_FACE_WORD(faces->distance, first, distance - boulder->radius - 1.0F / (12.0F * boulder->radius));
            SET_FACE_VEC(
                faces->velocity, first,
                add_scaled(SPLAT_THREE(boulder->velocity), turning, splat(boulder->radius * smoothing.spacing)));
            // Spheres do not overlap each other or walls.
            SET_FACE_WORD(faces->bare_slope, first, splat(1.0F));
            SET_FACE_WORD(faces->bare_share, first, splat(1.0F));
            SET_FACE_WORD(faces->less_slope, first, splat(0.0F));
            SET_FACE_WORD(faces->less_share, first, splat(0.0F));
            SET_FACE_WORD(faces->more_moment, first, splat(0.0F));
            SET_FACE_VEC(faces->unturning, first, zero_vec());
            SET_UINTS(faces->owner + first, splat_uint(boulder->boulder));
            weigh_faces(&smoothing, faces, first, 1.0F / boulder->radius);
        }
    }
}

// On the particles, and about the boulder's centre over its radius.
typedef struct {
    float force[3];
    float torque[3];
} FaceLoad;

KERNEL sum_boulder_faces(ITEMS, READS(Wetting) wettings, READS(Faces) all, WRITES(FaceLoad) loads) {
    FOR_EACH_ITEM(item) {
        GLOBAL const Faces* faces = all + item;
        for (int axis = 0; axis < 3; ++axis) {
            const int u = (axis + 1) % 3;
            const int v = (axis + 2) % 3;
            float force = 0.0F;
            float torque = 0.0F;
            for (uint lane = 0; lane < CLUSTER; ++lane) {
                if ((wettings[item].ghosts >> lane & 1U) != 0) continue;
                force += faces->force[axis][lane];
                torque +=
                    faces->normal[u][lane] * faces->force[v][lane] - faces->normal[v][lane] * faces->force[u][lane];
            }
            loads[item].force[axis] = force;
            loads[item].torque[axis] = torque;
        }
    }
}

// An item for each of the `clusters`. `impulses` has one for each lane of each face, on a cube of the spacing.
KERNEL push_at_boulders(ITEMS, READS(FluidMaterial) liquids, READS(uint) clusters, READS(FaceRange) ranges,
                        READS(Quad) impulses, READS(FluidPosition) positions, WRITES(FluidMotion) flows) {
    FOR_EACH_ITEM(item) {
        const FaceRange range = ranges[clusters[item]];
        for (uint lane = 0; lane < CLUSTER; ++lane) {
            const uint i = clusters[item] * CLUSTER + lane;
            if (!(positions[i].volume > 0.0F) || (tag_of(positions + i) & DRIVEN_BIT) != 0) continue;
            GLOBAL const FluidMaterial* own = liquids + (tag_of(positions + i) & FLUID_BITS);
            for (uint k = range.first; k < range.first + range.count; ++k) {
                for (int axis = 0; axis < 3; ++axis)
                    flows[i].velocity[axis] += impulses[k * CLUSTER + lane].at[axis] / (own->density * own->volume);
            }
        }
    }
}

KERNELS_END
