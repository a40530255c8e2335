// The start of a fluid's step: the particles move, and their faces follow and get their weights.
#pragma once

#include "kernels/core/xyz.h"
#include "kernels/solvers/sph/faces.h"
#include "kernels/world/belt.h"
#include "kernels/world/facets.h"

KERNELS_BEGIN

// Where two faces meet, each is bare up to the crease. For a Gaussian kernel, the share of it that is bare is what a
// plane leaves of the kernel at the distance from the particle's foot to the crease; for Wendland's, nearly so.
// Shares that lagged behind the particles would pump them along the crease.
FUNCTION void cover_faces(const Smoothing* smoothing, GLOBAL Faces* all, uint count, uint first) {
    for (uint k = 0; k < count; ++k) {
        real bare_slope = splat(1.0F);
        real bare_share = splat(1.0F);
        for (uint other = 0; other < count; ++other) {
            if (other == k) continue;
            const real cosine = dot_product(FACE_VEC(all[k].normal, first), FACE_VEC(all[other].normal, first));
            const real sine = square_root(greater(1.0F - cosine * cosine, splat(1.0e-6F)));
            const real to_crease =
                (FACE_WORD(all[other].distance, first) - FACE_WORD(all[k].distance, first) * cosine) / sine;
            const real hidden = crowded_solid_at(smoothing, greater(to_crease, -to_crease), 0.0F).share;
            const real bare = pick(to_crease < 0.0F, hidden, 1.0F - hidden);
            bare_slope *= bare;
            bare_share *= bare + (1.0F - bare) * (1.0F - cosine) * 0.5F;
        }
        SET_FACE_WORD(all[k].bare_slope, first, bare_slope);
        SET_FACE_WORD(all[k].bare_share, first, bare_share);
    }
}

// Of a wall over the next step.
typedef struct {
    float centre[3];  // from the world's lower corner, m
    float velocity[3];
    float spin[3];
    float belt[3];
} WallSweep;

typedef struct {
    uint walls_move;
    float gravity[3];  // for belts to tell which way is up
} SweepPlan;

// To the foot of a particle on its face, from a point that is given from the world's lower corner, m.
FUNCTION void find_arm(const Smoothing* smoothing, GLOBAL const float* from, FluidPosition centre,
                       GLOBAL const Faces* faces, uint lane, float* arm) {
    for (int axis = 0; axis < 3; ++axis) {
        const float period = (float)smoothing->period[axis] * smoothing->quantum;
        const float way = (float)centre.at[axis] * smoothing->quantum - from[axis];
        arm[axis] = (2.0F * way > period    ? way - period
                     : 2.0F * way < -period ? way + period
                                            : way) -
                    faces->normal[axis][lane] * faces->distance[lane] * smoothing->spacing;
    }
}

FUNCTION void sweep_face(const Smoothing* smoothing, const SweepPlan* plan, GLOBAL const WallSweep* sweep,
                         FluidPosition centre, GLOBAL Faces* faces, uint lane) {
    float arm[3];
    find_arm(smoothing, sweep->centre, centre, faces, lane, arm);
    const float normal[3] = {faces->normal[0][lane], faces->normal[1][lane], faces->normal[2][lane]};
    for (int axis = 0; axis < 3; ++axis) {
        const int u = (axis + 1) % 3;
        const int v = (axis + 2) % 3;
        faces->velocity[axis][lane] = sweep->velocity[axis] + sweep->spin[u] * arm[v] - sweep->spin[v] * arm[u];
    }
    if (sweep->belt[0] == 0.0F && sweep->belt[1] == 0.0F && sweep->belt[2] == 0.0F) return;
    const XYZ belt = belt_at_contact(xyz_at(sweep->belt), xyz(normal[0], normal[1], normal[2]),
                                     xyz(plan->gravity[0], plan->gravity[1], plan->gravity[2]));
    faces->velocity[0][lane] += belt.x;
    faces->velocity[1][lane] += belt.y;
    faces->velocity[2][lane] += belt.z;
}

FUNCTION void weigh_own_faces(const Smoothing* smoothing, uint first, const SweepPlan* plan,
                              GLOBAL const WallSweep* sweeps, GLOBAL const FluidPosition* positions,
                              GLOBAL const FaceRange* ranges, GLOBAL Faces* all) {
    const FaceRange range = ranges[first / CLUSTER];
    cover_faces(smoothing, all + range.first, range.count, first);
    for (GLOBAL Faces* faces = all + range.first; faces != all + range.first + range.count; ++faces) {
        weigh_faces(smoothing, faces, first, 0.0F);
        SET_FACE_VEC(faces->velocity, first, zero_vec());
        for (uint i = first; plan->walls_move && i < first + LANES; ++i) {
            const uint wall = faces->owner[i % CLUSTER];
            if (wall != NONE) sweep_face(smoothing, plan, sweeps + wall, positions[i], faces, i % CLUSTER);
        }
    }
}

// Moves the particles, and their faces with their walls, over the step that the velocities are ready for.
FUNCTION void drift_particles(const FluidStep* step, uint first, uint walls_move, GLOBAL const FluidMaterial* liquids,
                              GLOBAL const WallSweep* sweeps, GLOBAL FluidMotion* flows, GLOBAL const Quad* shifts,
                              GLOBAL const FaceRange* ranges, GLOBAL FluidPosition* positions, GLOBAL Faces* all) {
    const Smoothing* smoothing = &step->smoothing;
    const Pack flow = load_pack(flows + first);
    const Pack shift = load_pack(shifts + first);
    store_pack(flows + first, flow.vector, flow.number + shift.number * step->next);
    const Vec velocity = add(flow.vector, shift.vector);
    const Vec way = scale(velocity, splat(step->next / smoothing->quantum));
    FluidPositions at = load_fluid_positions(positions + first);
    at.x += as_uints(to_ints(way.x + pick(way.x < 0.0F, splat(-0.5F), splat(0.5F))));
    at.y += as_uints(to_ints(way.y + pick(way.y < 0.0F, splat(-0.5F), splat(0.5F))));
    at.z += as_uints(to_ints(way.z + pick(way.z < 0.0F, splat(-0.5F), splat(0.5F))));
    store_fluid_positions(positions + first, at);
    for (uint lanes = lane_bits(has_bit(as_uints(at.volume), DRIVEN_BIT)); lanes != 0; lanes &= lanes - 1) {
        GLOBAL FluidPosition* centre = positions + first + lowest_bit(lanes);
        GLOBAL const FluidMaterial* liquid = liquids + (tag_of(centre) & FLUID_BITS);
        float ahead = 0.0F;
        float squared = 0.0F;
        for (int axis = 0; axis < 3; ++axis) {
            ahead += (float)(centre->at[axis] - liquid->inlet[axis]) * liquid->velocity[axis];
            squared += liquid->velocity[axis] * liquid->velocity[axis];
        }
        if (fabs(ahead) * smoothing->per_support > sqrt(squared))
            centre->volume = float_with_bits(bits_of_float(centre->volume) & ~DRIVEN_BIT);
    }
    const FaceRange range = ranges[first / CLUSTER];
    for (GLOBAL Faces* faces = all + range.first; faces != all + range.first + range.count; ++faces) {
        const real leaving = dot_product(subtract(velocity, FACE_VEC(faces->velocity, first)), FACE_AWAY(faces, first));
        SET_FACE_WORD(faces->distance, first,
                      FACE_WORD(faces->distance, first) + leaving * (step->next / smoothing->spacing));
        for (uint lane = first % CLUSTER; walls_move && lane < first % CLUSTER + LANES; ++lane) {
            if (faces->owner[lane] == NONE) continue;
            GLOBAL const float* spin = sweeps[faces->owner[lane]].spin;
            const XYZ n = xyz(faces->normal[0][lane], faces->normal[1][lane], faces->normal[2][lane]);
            const XYZ turn = cross3(xyz_at(spin), n);
            const XYZ turned = way_of(n + turn * step->next, n).normal;
            faces->normal[0][lane] = turned.x;
            faces->normal[1][lane] = turned.y;
            faces->normal[2][lane] = turned.z;
        }
    }
}

KERNELS_END
