// What the fluid's kernels and its solver share.
//
// Particles lie in clusters of eight that are close together. Positions are 32-bit counts of quanta from the world's
// lower corner, and volumes and masses are given for a cube of the spacing, which keeps them near 1 and the density.
#pragma once

#include "kernels/core/transpose.h"
#include "kernels/core/vec.h"

KERNELS_BEGIN

#define CLUSTER 8U

// The lowest bits of the volume are a tag. A volume of 0 marks padding.
typedef struct FOUR_WORDS {
    int at[3];
    float volume;
} FluidPosition;

#define FLUID_BITS 31U  // its place among the scene's fluids
#define DRIVEN_BIT 32U  // it is still within its inlet, and keeps that velocity
#define TAG_BITS 63U

// The velocity belongs to the half step after the position.
typedef struct FOUR_WORDS {
    float velocity[3];
    float pressure;
} FluidMotion;

// Any other four words of a particle.
typedef struct FOUR_WORDS {
    float at[4];
} Quad;

typedef struct {
    float density;
    float volume;  // at rest
    float viscosity;
    float damping;  // the artificial viscosity's share of the pressure, for a velocity over a distance in quanta
    float tension;
    uint substance;  // the first fluid that is like it; there is no surface between the two
    int inlet[3];
    float velocity[3];
    // Of a rheology; else 0.
    float shear_modulus;
    float yield_stress;
    float log_consistency;
    float index;
} FluidMaterial;

// The Wendland C2 kernel, with q the distance over the support. Its constants make sums over a cubic lattice exact:
//   W = peak (1 - q)^4 (1 + 4 q)        gradient of W = -slope (1 - q)^3 times the way from the other particle
typedef struct {
    int period[3];      // 0 along an axis that has none
    float quantum;      // m
    float per_support;  // in quanta
    float spacing;      // m
    float support;      // in spacings
    float peak;
    float slope;  // 1/m^2
    // What make a wall's sheets equal the layers of the lattice that it stands for: see faces.h.
    float sheet_peak;
    float sheet_slope;
} Smoothing;

// Whether the flow is plane, with that axis across it.
FUNCTION bool is_thin(const Smoothing* smoothing, int axis) {
    return smoothing->period[axis] != 0 && (float)smoothing->period[axis] * smoothing->per_support < 1.0F;
}

// Of all particles.
typedef struct {
    float squared;   // the largest
    float range[3];  // of each component
} FluidSpeeds;

// No two particles are faster against each other.
FUNCTION float spread_of(FluidSpeeds speeds) {
    const float* range = speeds.range;
    return min(2.0F * sqrt(speeds.squared), sqrt(range[0] * range[0] + range[1] * range[1] + range[2] * range[2]));
}

typedef struct {
    Smoothing smoothing;
    float gravity[3];
    float settling[3];  // its part that pressure can balance: none along a periodic axis
    float drift;        // s: the step that led to these positions
    float next;         // the one that follows
    float kick;         // their mean, over which forces act
    float modulus;      // of compression, Pa
    float per_modulus;  // 0 for an incompressible fluid
    float diffusion;    // m^2/s
    float lead;         // s: the pressure acts as it will be this much later, which damps sound
    // The eddy viscosity of pairs.cl has this factor, and at most this damping for a unit of density.
    float eddy_factor;
    float most_damping;
    float damping_at_walls;  // the share of the fixed artificial viscosity that shears along walls
    float restoring;         // 1/s: how fast a drift of the volume is undone
    float fresh_share;       // of this step in the pressure that is shown
    float top_speed;
    float suction;         // Pa: the most that a sealed particle bears
    float lacking_layer;   // m: see creases.h; 0 where there is only one wall
    float stopping_share;  // of a particle's way into a continuum that a step takes away, since that gives way too
    float ordering;        // 1 while the particles in pores are shifted into order, and else 0
    FluidSpeeds speeds;    // after the last step, if the host has seen that
    uint places;           // particles and padding
    uint liquids;
    uint has_bodies;    // whether there are faces of boulders
    uint has_continua;  // likewise
    uint has_grains;    // whether there are mixes
    uint has_ghosts;
    uint has_finishes;  // whether any wall is rough or slips
} FluidStep;

typedef struct {
    uints x, y, z;
    real volume;
} FluidPositions;

FUNCTION FluidPositions load_fluid_positions(GLOBAL const FluidPosition* first) {
    const Four four = load_four(first, 1);
    const FluidPositions positions = {as_uints(four.a), as_uints(four.b), as_uints(four.c), four.d};
    return positions;
}

FUNCTION void store_fluid_positions(GLOBAL FluidPosition* first, FluidPositions positions) {
    const Four four = {as_real(positions.x), as_real(positions.y), as_real(positions.z), positions.volume};
    store_four(first, 1, four);
}

// A vector and a number: a FluidMotion, or a Quad that is laid out like one.
typedef struct {
    Vec vector;
    real number;
} Pack;

FUNCTION Pack load_pack(GLOBAL const void* first) {
    const Four four = load_four(first, 1);
    const Pack pack = {vec(four.a, four.b, four.c), four.d};
    return pack;
}

FUNCTION void store_pack(GLOBAL void* first, Vec vector, real number) {
    const Four four = {vector.x, vector.y, vector.z, number};
    store_four(first, 1, four);
}

FUNCTION uint tag_of(GLOBAL const FluidPosition* centre) { return bits_of_float(centre->volume) & TAG_BITS; }

// With the tag of the old volume. Padding stays padding.
FUNCTION real tagged_like(real volume, real old) {
    return only_where(old > 0.0F, as_real((as_uints(volume) & ~TAG_BITS) | (as_uints(old) & TAG_BITS)));
}

// The values of the FluidMaterial in each lane.
typedef struct {
    real density, volume, viscosity, damping, tension;
    uints substance;
} FluidMaterials;

FUNCTION FluidMaterials liquids_of(GLOBAL const FluidMaterial* all, uint count, real volumes) {
    const uints places = as_uints(volumes) & FLUID_BITS;
    FluidMaterials own = {splat(all->density), splat(all->volume),  splat(all->viscosity),
                          splat(all->damping), splat(all->tension), splat_uint(0U)};
    for (uint k = 1; k < count; ++k) {
        const ints is_it = places == k;
        own.density = pick(is_it, splat(all[k].density), own.density);
        own.volume = pick(is_it, splat(all[k].volume), own.volume);
        own.viscosity = pick(is_it, splat(all[k].viscosity), own.viscosity);
        own.damping = pick(is_it, splat(all[k].damping), own.damping);
        own.tension = pick(is_it, splat(all[k].tension), own.tension);
        own.substance = pick(is_it, splat_uint(all[k].substance), own.substance);
    }
    return own;
}

// What turns a force on a unit of volume into an acceleration.
FUNCTION real volume_per_mass(const FluidMaterials* own, real volume) { return volume / (own->density * own->volume); }

FUNCTION real clamped(real x, float low, float high) { return lesser(greater(x, splat(low)), splat(high)); }

KERNELS_END
