// What a fluid sees of walls and boulders: for each particle, a few faces with solid behind them.
//
// A face stands for sheets of fluid behind it, half a spacing, one and a half, and so on, deep. Their sums have closed
// forms for a plane and for a sphere, so no surface is sampled with particles.
#pragma once

#include "kernels/core/xyz.h"
#include "kernels/solvers/sph/records.h"

KERNELS_BEGIN

// One face for each lane of a cluster. A lane without one has the owner NONE and the distance NO_FACE.
typedef struct {
    float normal[3][CLUSTER];
    float distance[CLUSTER];  // in spacings
    float velocity[3][CLUSTER];
    float slope[CLUSTER];   // the solid's share of the kernel's gradient, 1/m
    float share[CLUSTER];   // and of the kernel
    float moment[CLUSTER];  // the first moment of that gradient along the normal, less the share
    // The parts of the slope and the share that other faces do not cover.
    float bare_slope[CLUSTER];
    float bare_share[CLUSTER];
    // Where the solid is not flat: the parts of a plane's slope and share that it lacks, and what it adds to the
    // moment.
    float less_slope[CLUSTER];
    float less_share[CLUSTER];
    float more_moment[CLUSTER];
    float unturning[3][CLUSTER];  // from a wall's normal, where that is turned, to the way from its nearest point
    float force[3][CLUSTER];      // on the particle in this step, for a cube of the spacing
    uint owner[CLUSTER];
} Faces;

typedef struct {
    uint first;
    uint count;
} FaceRange;

#define NO_FACE 100.0F
// No particle comes nearer to a face, in spacings.
#define LEAST_DISTANCE 0.25F

// Of the particles from `first` on.
#define FACE_WORD(words, first) REAL_AT((words) + (first) % CLUSTER)
#define FACE_VEC(words, first) load_vec((words)[0] + (first) % CLUSTER, CLUSTER)
#define SET_FACE_WORD(words, first, value) SET_REAL((words) + (first) % CLUSTER, value)
#define SET_FACE_VEC(words, first, value) store_vec((words)[0] + (first) % CLUSTER, CLUSTER, value)

#define IN_LANE(words, lane) xyz((words)[0][lane], (words)[1][lane], (words)[2][lane])

// The way in which the distance grows.
#define FACE_AWAY(faces, first) add(FACE_VEC((faces)->normal, first), FACE_VEC((faces)->unturning, first))

typedef struct {
    real slope, share, moment;
} Solid;

// For a sphere, `per_radius` is in spacings; for a plane it is 0.
FUNCTION Solid solid_at(const Smoothing* smoothing, real distance, float per_radius) {
    const float per_support = 1.0F / smoothing->support;
    const real near = greater(distance, splat(0.0F));
    const real to_centre = 1.0F / (1.0F + near * per_radius);
    Solid solid = {splat(0.0F), splat(0.0F), splat(0.0F)};
    for (uint sheet = 0; (float)sheet + 0.5F < smoothing->support; ++sheet) {
        const float depth = (float)sheet + 0.5F;
        const real q = (near + depth) * per_support;
        const real rest = greater(1.0F - q, splat(0.0F));
        const real fourth = (rest * rest) * (rest * rest) * (to_centre * max(1.0F - depth * per_radius, 0.0F));
        // The kernel summed over a plane, and minus its derivative.
        const real across = fourth * rest * (1.0F + q * (5.0F + 8.0F * q)) * (1.5F * per_support);
        const real falling = fourth * q * (1.0F + 4.0F * q) * (21.0F * per_support * per_support);
        solid.share += across;
        solid.slope += falling + across * to_centre * per_radius;
        // What a sphere adds to the moment along the normal, it takes away across it.
        solid.moment += falling * (near + depth);
    }
    solid.share *= smoothing->sheet_peak;
    solid.moment = solid.moment * smoothing->sheet_slope - solid.share;
    solid.slope *= smoothing->sheet_slope / smoothing->spacing;
    return solid;
}

#define CROWDING 6.0F

// The sheets' push stops growing within half a spacing, which would let a fluid lose volume into its walls.
FUNCTION Solid crowded_solid_at(const Smoothing* smoothing, real distance, float per_radius) {
    Solid solid = solid_at(smoothing, distance, per_radius);
    const real crowding = clamped(0.5F - distance, 0.0F, 0.5F - LEAST_DISTANCE);
    solid.share += solid.slope * crowding * crowding * (0.5F * CROWDING * smoothing->spacing);
    solid.slope *= 1.0F + CROWDING * crowding;
    return solid;
}

// Of a solid that is not flat, over those of a plane at its distance.
typedef struct {
    XYZ slope;  // against the gradient of the share
    float share;
    float more_moment;  // than that of a plane with this slope
} FaceShape;

// Turns a face the way that the solid pushes, as long as that still leads away from its nearest point.
FUNCTION void shape_face(GLOBAL Faces* faces, uint lane, XYZ from_nearest, FaceShape shape) {
    const float least = 0.5F * sqrt(squared(shape.slope)) + 0.05F;
    XYZ normal = shape.slope + from_nearest * max(least - dot3(shape.slope, from_nearest), 0.0F);
    normal = normal * (1.0F / sqrt(squared(normal)));
    faces->normal[0][lane] = normal.x;
    faces->normal[1][lane] = normal.y;
    faces->normal[2][lane] = normal.z;
    faces->less_slope[lane] = 1.0F - max(dot3(shape.slope, normal), 0.0F);
    faces->less_share[lane] = 1.0F - shape.share;
    faces->more_moment[lane] = shape.more_moment;
}

// Starts a step: the weights follow from the distance, and the force from nothing.
FUNCTION void weigh_faces(const Smoothing* smoothing, GLOBAL Faces* faces, uint first, float per_radius) {
    const Solid solid = crowded_solid_at(smoothing, FACE_WORD(faces->distance, first), per_radius);
    const real bare = FACE_WORD(faces->bare_slope, first) * (1.0F - FACE_WORD(faces->less_slope, first));
    SET_FACE_WORD(faces->slope, first, solid.slope * bare);
    SET_FACE_WORD(faces->share, first,
                  solid.share * FACE_WORD(faces->bare_share, first) * (1.0F - FACE_WORD(faces->less_share, first)));
    SET_FACE_WORD(faces->moment, first, solid.moment * bare + FACE_WORD(faces->more_moment, first));
    SET_FACE_VEC(faces->force, first, zero_vec());
}

// Those of continua, which are one for each particle, whatever their shape.
typedef struct {
    Faces faces;
    float squeezing[CLUSTER];  // how fast their own strain adds to the share, 1/s
    float seen[CLUSTER];       // the part of them that no wall hides; 0 for a lane without a face
} ContinuumFaces;

// A cluster's faces of walls, of boulders and of continua, which are in three buffers, as one sequence.
typedef struct {
    FaceRange walls;
    FaceRange bodies;
    FaceRange continua;
    uint count;
} Bounding;

FUNCTION Bounding bounding_of(const FluidStep* step, GLOBAL const FaceRange* walls, GLOBAL const FaceRange* bodies,
                              GLOBAL const FaceRange* continua, uint first) {
    Bounding all = {walls[first / CLUSTER], {0, 0}, {0, 0}, 0};
    if (step->has_bodies) all.bodies = bodies[first / CLUSTER];
    if (step->has_continua) all.continua = continua[first / CLUSTER];
    all.count = all.walls.count + all.bodies.count + all.continua.count;
    return all;
}

// The parameters and arguments that pass all faces on, and the face at a place in that sequence among them.
#define FACE_PARAMETERS(ACCESS)                                                                    \
    READS(FaceRange) wall_ranges, READS(FaceRange) body_ranges, READS(FaceRange) continuum_ranges, \
        ACCESS(Faces) wall_faces, ACCESS(Faces) body_faces, ACCESS(ContinuumFaces) continuum_faces
#define FACE_RANGES wall_ranges, body_ranges, continuum_ranges
#define FACE_ARGUMENTS FACE_RANGES, wall_faces, body_faces, continuum_faces
#define FACES_AT(all, k)                                                                                          \
    ((k) < (all).walls.count                        ? wall_faces + ((all).walls.first + (k))                      \
     : (k) < (all).walls.count + (all).bodies.count ? body_faces + ((all).bodies.first + (k) - (all).walls.count) \
                                                    : &continuum_faces[(all).continua.first].faces)

typedef struct {
    real share;    // of the kernel that is solid
    real closing;  // how fast that grows, 1/s
    Vec slope;     // against its gradient
} Closeness;

FUNCTION Closeness closeness_of(const FluidStep* step, FACE_PARAMETERS(READS), uint first, Vec velocity) {
    const Bounding all = bounding_of(step, FACE_RANGES, first);
    Closeness sum = {splat(0.0F), splat(0.0F), zero_vec()};
    for (uint k = 0; k < all.count; ++k) {
        GLOBAL const Faces* faces = FACES_AT(all, k);
        const Vec relative = subtract(velocity, FACE_VEC(faces->velocity, first));
        sum.share += FACE_WORD(faces->share, first);
        sum.slope = add_scaled(sum.slope, FACE_VEC(faces->normal, first), FACE_WORD(faces->slope, first));
        sum.closing -= FACE_WORD(faces->slope, first) * dot_product(relative, FACE_VEC(faces->normal, first));
    }
    if (all.continua.count > 0) sum.closing += FACE_WORD(continuum_faces[all.continua.first].squeezing, first);
    return sum;
}

FUNCTION void add_face_force(GLOBAL Faces* faces, uint first, Vec force) {
    SET_FACE_VEC(faces->force, first, add(FACE_VEC(faces->force, first), force));
}

// Inlets may lie in walls, so what they drive feels none.
FUNCTION ints is_free(real volume) { return (volume > 0.0F) & !has_bit(as_uints(volume), DRIVEN_BIT); }

KERNELS_END
