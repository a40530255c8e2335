// What the kernels of exact bodies and their solver share. Walls count as bodies without mass, after the others.
#pragma once

#include "kernels/core/dialect.h"

KERNELS_BEGIN

// A body at the start of a step, in the world's axes. It is read in groups of four words.
typedef struct {
    float high[3];  // its centre is the sum of these two, which keeps differences precise far from the origin
    uint shape;
    float low[3];
    uint material;
    float moments[3];  // of the inverse inertia: xx, yy, zz
    float inverse_mass;
    float products[3];  // xy, xz, yz
    float margin;       // how far its turning may carry a point in the step, and a little more
    float velocity[3];
    float core;
    float belt[3];  // how fast a wall's surface runs
    float turn[9];  // row by row
    float spin[4];
} SolverBody;

// A body within the step. The fourth words are zero.
typedef struct {
    float velocity[4];
    float spin[4];
    float moved[4];
    float turned[4];
} BodyVelocity;

// Its velocity and spin.
typedef struct {
    float push[8];    // what gravity and other solvers add in a substep
    float before[8];  // without the constraints of this substep
} Kick;

typedef struct {
    uint a, b;
    uint piece;   // of a wall; between bodies, 1 for the second manifold of a concave pair
    uint before;  // its place in the last step's list
} BodyPair;

// On `before`: both are at rest, so the contacts are as they were.
#define RESTING 0x80000000U
#define NO_PAIR 0x7fffffffU

typedef struct {
    float at[3];  // from the centre of a
    float gap;
    float normal[4];   // towards b
    float impulse[4];  // on b, in a substep
} ContactPoint;

typedef struct {
    ContactPoint points[4];
} Manifold;

// The marks of a pair in a step. The lowest four bits are for its points that a seam hides.
#define HIDDEN_POINTS 0xfU
#define NEAR_PAIR 0x10U  // it has a point
#define TOUCHING_PAIR 0x20U
#define LOADED_PAIR 0x40U     // a point bore a load in the last step
#define CLOSING_PAIR 0x80U    // one that did not may close in this step
#define STRIKING_PAIR 0x100U  // fast enough to rebound
#define HARD_PAIR 0x200U      // fast enough to rebound within a heap
#define VIOLENT_PAIR 0x400U   // fast enough to take a body through something
#define CURVING_PAIR 0x800U   // a normal on something that cannot move has turned since the last step
#define SEAM_PAIR 0x1000U     // it may be at a seam
#define SWEPT_PAIR 0x2000U    // the host follows it through the step, and it has no rows
#define ASLEEP_PAIR 0x4000U

// What resists rolling and twisting, on b in a substep.
typedef struct {
    float impulse[3];
} Couple;

typedef struct {
    float radius;
    float rolls;  // 0 for a box, which tips instead, and else 1
} Curvature;

#define PLANE_PIECE 0U     // a point, and the normal
#define TRIANGLE_PIECE 1U  // its corners, and the normal
#define EDGE_PIECE 2U      // its ends, and the ways from it into the triangles on its sides

typedef struct {
    float at[4][3];
    uint kind;
} WallPiece;

typedef struct {
    float duration;
    float substep;
    float period[3];  // 0 along an axis that has none
    float gravity[3];
    float gain;            // of speed, by gravity in a step
    float thinnest;        // the least core of a moving body
    uint resists_rolling;  // whether any pair resists rolling or twisting, or coheres
    uint bodies;
    uint materials;
} RigidStep;

// Of a pair of materials.
typedef struct {
    float friction, restitution;
    float rolling, twisting;
    float pull_off;  // the force for each metre of the contact's radius
    float unused[3];
} SurfacePair;

KERNELS_END
