// The faces of spheres that the fluid resolves. An item is a cluster near one of them, so work divides evenly however
// large they are.
#pragma once

#include "kernels/coupling/wettings.cl"

KERNELS_BEGIN

typedef struct {
    FluidPosition positions[CLUSTER];
} ClusterPositions;

// Beside each Faces of a boulder.
typedef struct {
    float arm[3][CLUSTER];  // from its centre, m
    float volume[CLUSTER];  // of the particle
} WetPatches;

// A body with a shape is taken for a sphere, until the host has given it its own faces.
KERNEL touch_boulders(ITEMS, BoulderSearch search, READS(uint) taken, READS(ParticleSample) samples,
                      READS(BoulderShape) shapes, READS(Wetting) wettings, READS(uint) clusters,
                      READS(ClusterPositions) positions, WRITES(Faces) all, WRITES(WetPatches) patches) {
    FOR_EACH_ITEM(item) {
        if (item >= taken[0]) continue;
        const Smoothing smoothing = search.smoothing;
        const Wetting wetting = wettings[item];
        GLOBAL const ParticleSample* boulder = samples + wetting.boulder;
        const float radius = has_shape(&search, shapes, wetting.boulder) ? 1.0F : boulder->radius / smoothing.spacing;
        GLOBAL Faces* faces = all + item;
        for (uint first = 0; first < CLUSTER; first += LANES) {
            const FluidPositions at = load_fluid_positions(positions[clusters[item]].positions + first);
            const Vec way =
                scale(vec(to_real(as_ints(at.x - (uint)wetting.at[0])), to_real(as_ints(at.y - (uint)wetting.at[1])),
                          to_real(as_ints(at.z - (uint)wetting.at[2]))),
                      splat(smoothing.quantum / smoothing.spacing));
            const real distance = square_root(dot_product(way, way));
            const Vec normal = scale(way, 1.0F / (distance + 1.0e-20F));
            const Vec arm = scale(normal, splat(boulder->radius));
            SET_FACE_VEC(patches[item].arm, first, arm);
            SET_FACE_WORD(patches[item].volume, first, at.volume);
            SET_FACE_VEC(faces->normal, first, normal);
            // Shells that are a spacing apart hold less than the ball that they stand for, by this much of its radius.
            SET_FACE_WORD(faces->distance, first, distance - radius - 1.0F / (12.0F * radius));
            SET_FACE_VEC(faces->velocity, first,
                         add(SPLAT_THREE(boulder->velocity), cross_product(SPLAT_THREE(boulder->spin), arm)));
            // Spheres do not overlap each other or walls.
            SET_FACE_WORD(faces->bare_slope, first, splat(1.0F));
            SET_FACE_WORD(faces->bare_share, first, splat(1.0F));
            SET_FACE_WORD(faces->less_slope, first, splat(0.0F));
            SET_FACE_WORD(faces->less_share, first, splat(0.0F));
            SET_FACE_WORD(faces->more_moment, first, splat(0.0F));
            SET_FACE_VEC(faces->unturning, first, zero_vec());
            SET_UINTS(faces->owner + first, splat_uint(wetting.boulder));
            weigh_faces(&smoothing, faces, first, 1.0F / radius);
        }
    }
}

KERNELS_END
