// A robot among its obstacles, as the checks see it, and its frames with a configuration in each lane.
#pragma once

#include "kernels/plan/arm/pieces.h"

KERNELS_BEGIN

#define MOST_ARM_VARIABLES 40U
#define MOST_ARM_FRAMES 65U
#define MOST_ARM_PARTS 257U
#define MOST_PART_BALLS 32U

// Frame 0 is the world's. Each other turns about its z axis, or slides along it.
typedef struct {
    TYPED(Rigid) offset;  // in its parent
    uint parent;
    uint variable;
    float multiplier;
    float shift;
    uint slides;
} ArmFrame;

// A part's balls, with their outer radii, cover its surface. With their inner ones they lie within it.
typedef struct {
    float at[3];
    float outer;
    float inner;
} ArmBall;

// The shapes of one link.
typedef struct {
    float at[3];
    float radius;  // of a sphere round it
    uint frame;
    uint first_ball;
    uint balls;
    uint piece;  // the root of its tree
    uint near;   // a bit for each root of the obstacles that it can reach
} ArmPart;

typedef struct {
    uint a, b;
} ArmPair;

// Its tests are numbered: each part against the obstacles, each pair of parts, and last the tilt.
typedef struct {
    uint variables;
    uint frames;
    uint parts;
    uint pairs;
    uint upright;  // the frame in which `axis` has to point up, or 0
    float axis[3];
    float most_tilt;      // as the chord between that and the z axis
    float blocking_tilt;  // from which a proof is given up
} ArmCounts;

typedef struct {
    ArmCounts counts;
    GLOBAL const ArmFrame* frames;
    GLOBAL const ArmPart* parts;
    GLOBAL const ArmBall* balls;
    GLOBAL const ArmPair* pairs;
    // For each test and each variable: the most that a unit of it can change the test's distance.
    GLOBAL const float* levers;
    GLOBAL const Piece* pieces;
    GLOBAL const float* hull_points;
    GLOBAL const Piece* obstacles;
} Arm;

typedef union {
    Vec columns[4];  // the axes and the origin
    float words[12][LANES];
} FrameLanes;

FUNCTION Vec turned_with(const FrameLanes* frame, float x, float y, float z) {
    return add_scaled(add_scaled(scale(frame->columns[0], splat(x)), frame->columns[1], splat(y)), frame->columns[2],
                      splat(z));
}

FUNCTION Vec placed_with(const FrameLanes* frame, GLOBAL const float* at) {
    return add_scaled(
        add_scaled(add_scaled(frame->columns[3], frame->columns[0], splat(at[0])), frame->columns[1], splat(at[1])),
        frame->columns[2], splat(at[2]));
}

FUNCTION TYPED(Rigid) frame_in_lane(const FrameLanes* frame, uint lane) {
    TYPED(Rigid) rigid;
    for (uint k = 0; k < 9; ++k) rigid.turn[k] = frame->words[k % 3 * 3 + k / 3][lane];
    for (uint k = 0; k < 3; ++k) rigid.shift[k] = frame->words[9 + k][lane];
    return rigid;
}

// To within 5e-7, from the series of half the angle.
FUNCTION void sine_and_cosine(real angle, real* sine, real* cosine) {
    const real turns = to_real(to_ints(angle * 0.15915494F + pick(angle < 0.0F, splat(-0.5F), splat(0.5F))));
    const real x = angle * 0.5F - turns * 3.14159265F;
    const real x2 = x * x;
    const real s =
        x * (1.0F + x2 * (-1.0F / 6 +
                          x2 * (1.0F / 120 + x2 * (-1.0F / 5040 + x2 * (1.0F / 362880 - x2 * (1.0F / 39916800.0F))))));
    const real c =
        1.0F +
        x2 * (-0.5F + x2 * (1.0F / 24 + x2 * (-1.0F / 720 + x2 * (1.0F / 40320 + x2 * (-1.0F / 3628800 +
                                                                                       x2 * (1.0F / 479001600.0F))))));
    *sine = 2.0F * s * c;
    *cosine = (c - s) * (c + s);
}

// At those shares of a motion.
FUNCTION void place_frames(const Arm* arm, const float* from, const float* way, real shares, FrameLanes* frames) {
    for (uint k = 0; k < 4; ++k)
        frames->columns[k] = splat_vec(k == 0 ? 1.0F : 0.0F, k == 1 ? 1.0F : 0.0F, k == 2 ? 1.0F : 0.0F);
    for (uint k = 1; k < arm->counts.frames; ++k) {
        GLOBAL const ArmFrame* own = arm->frames + k;
        GLOBAL const float* turn = own->offset.turn;
        const FrameLanes* parent = frames + own->parent;
        const real value =
            shares * (way[own->variable] * own->multiplier) + (from[own->variable] * own->multiplier + own->shift);
        const Vec x = turned_with(parent, turn[0], turn[3], turn[6]);
        const Vec y = turned_with(parent, turn[1], turn[4], turn[7]);
        const Vec z = turned_with(parent, turn[2], turn[5], turn[8]);
        const Vec origin = placed_with(parent, own->offset.shift);
        real sine = splat(0.0F);
        real cosine = splat(1.0F);
        if (!own->slides) sine_and_cosine(value, &sine, &cosine);
        frames[k].columns[0] = add_scaled(scale(x, cosine), y, sine);
        frames[k].columns[1] = add_scaled(scale(y, cosine), x, -sine);
        frames[k].columns[2] = z;
        frames[k].columns[3] = own->slides ? add_scaled(origin, z, value) : origin;
    }
}

KERNELS_END
