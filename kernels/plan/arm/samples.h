// Tests a configuration in each lane. Each stands for a stretch of a motion, over which no distance can shrink by more
// than a margin. Spheres settle most tests, and the true shapes the rest.
#pragma once

#include "kernels/plan/arm/arm.h"
#include "kernels/plan/arm/separate.h"

KERNELS_BEGIN

// Tests share the bits of a word.
#define BIT_OF_TEST(test) (1U << (test) % 32)

typedef struct {
    float clearance;  // that a free motion keeps everywhere
    float least;      // a sample that comes closer blocks it
} ArmCare;

typedef struct {
    FrameLanes frames[MOST_ARM_FRAMES];
    Vec centres[MOST_ARM_PARTS];
    float from[MOST_ARM_VARIABLES];
    float way[MOST_ARM_VARIABLES];
    float speeds[MOST_ARM_PARTS];    // the furthest that any point of a part goes in the whole motion
    float turning[MOST_ARM_FRAMES];  // and that a frame turns
    real paces[MOST_ARM_PARTS];      // the same for a part, at the rate that it has near each sample
    ArmCare care;
    real reach;       // to either side of each sample, as a share of the motion
    UintLanes open;   // the tests that are still to be settled there
    UintLanes tight;  // and those that this has not
    uint blocking_test;
    uint blocking_obstacle;
} ArmSamples;

FUNCTION float speed_of_test(const Arm* arm, const ArmSamples* s, uint test) {
    GLOBAL const float* levers = arm->levers + (size_t)test * arm->counts.variables;
    float speed = 0.0F;
    for (uint k = 0; k < arm->counts.variables; ++k) speed += levers[k] * fabs(s->way[k]);
    return speed;
}

FUNCTION uint lanes_within(real squared_gap, real reach) { return lane_bits(squared_gap < reach * reach); }
FUNCTION real squared_between(Vec a, Vec b) { return dot_product(subtract(a, b), subtract(a, b)); }

FUNCTION void mark_tight(ArmSamples* s, uint test, uint lanes) {
    s->tight.all |= (splat_uint(lanes) >> LANE_NUMBERS & 1U) << splat_uint(test % 32);
}

// One test, as it goes on.
typedef struct {
    RealLanes margin;
    uint lanes;  // in which nothing has yet been found within that
    bool is_blocked;
    XYZ way;
} ArmTest;

// Sets the true shapes against each other in those lanes. The second is an obstacle if it has no frame.
FUNCTION void settle_lanes(const Arm* arm, const ArmSamples* s, ArmTest* test, uint lanes, GLOBAL const ArmPart* part,
                           const FrameLanes* other_frame, GLOBAL const Piece* other_pieces, uint other) {
    for (; lanes != 0 && !test->is_blocked; lanes &= lanes - 1) {
        const uint lane = lowest_bit(lanes);
        const TYPED(Rigid) own = frame_in_lane(s->frames + part->frame, lane);
        const TYPED(Rigid) theirs = frame_in_lane(other_frame, lane);
        const TYPED(Rigid) into_own = undoing(&own);
        PieceTrees trees;
        trees.first = arm->pieces;
        trees.second = other_pieces;
        trees.points = arm->hull_points;
        trees.onto = composed(&into_own, &theirs);
        trees.back = undoing(&trees.onto);
        trees.margin = test->margin.at[lane];
        trees.least = s->care.least;
        trees.way = test->way;
        if (squared(trees.way) == 0.0F) {
            const XYZ way =
                xyz_at(part->at) - carried(&trees.onto, xyz_at(other_pieces[other].at)) + xyz(1e-9F, 0.0F, 0.0F);
            trees.way = way * (1.0F / sqrt(squared(way)));
        }
        const uint verdict = separate_trees(&trees, part->piece, other);
        test->way = trees.way;
        test->is_blocked = verdict == BLOCKED;
        if (verdict == TIGHT) test->lanes &= ~(1U << lane);
    }
}

// The balls among `chosen` that come within the margin of a piece. Where that is a leaf, this settles it.
FUNCTION uint meet_piece(const Arm* arm, const ArmSamples* s, ArmTest* test, GLOBAL const ArmPart* part,
                         const Vec* centres, uint chosen, uint index, uint* lanes) {
    GLOBAL const Piece* piece = arm->obstacles + index;
    GLOBAL const ArmBall* balls = arm->balls + part->first_ball;
    const real margin = test->margin.all + piece->radius;
    uint met = 0;
    uint near = 0;
    real depth = splat(FAR_AWAY);
    for (; chosen != 0; chosen &= chosen - 1) {
        const uint k = lowest_bit(chosen);
        const real gap = squared_gap_to(piece, centres[k]);
        const uint within = lanes_within(gap, margin + balls[k].outer) & *lanes;
        near |= within;
        met |= (within != 0 ? 1U : 0U) << k;
        depth = lesser(square_root(gap) - balls[k].inner, depth);
    }
    *lanes = near;
    if (piece->count > 0 || near == 0) return met;
    test->is_blocked = (lane_bits(depth < s->care.least + piece->radius) & near) != 0;
    test->lanes &= ~(lane_bits(depth < margin) & near);
    settle_lanes(arm, s, test, near & test->lanes, part, s->frames, arm->obstacles, index);
    return 0;
}

FUNCTION void test_obstacles(const Arm* arm, ArmSamples* s, ArmTest* test, uint index) {
    GLOBAL const ArmPart* part = arm->parts + index;
    const real reach = test->margin.all + part->radius;
    // Each is a piece, the part's balls that may meet it, and the lanes in which they may.
    uint waiting[MOST_WAITING_PIECES][3];
    uint count = 0;
    for (uint roots = part->near; roots != 0; roots &= roots - 1) {
        GLOBAL const Piece* piece = arm->obstacles + (waiting[count][0] = lowest_bit(roots));
        waiting[count][1] = NONE >> (32 - part->balls);
        waiting[count][2] = lanes_within(squared_gap_to(piece, s->centres[index]), reach + piece->radius) & test->lanes;
        count += waiting[count][2] != 0 ? 1 : 0;
    }
    if (count == 0) return;
    Vec centres[MOST_PART_BALLS];
    for (uint k = 0; k < part->balls; ++k)
        centres[k] = placed_with(s->frames + part->frame, arm->balls[part->first_ball + k].at);
    while (count > 0 && !test->is_blocked) {
        GLOBAL const Piece* piece = arm->obstacles + (s->blocking_obstacle = waiting[--count][0]);
        uint balls = waiting[count][1];
        uint lanes = waiting[count][2] & test->lanes;
        if (lanes != 0 && (piece->count == 0 || piece->size < 2.0F * part->radius))
            balls = meet_piece(arm, s, test, part, centres, balls, s->blocking_obstacle, &lanes);
        for (uint child = piece->first; balls != 0 && lanes != 0 && child < piece->first + piece->count; ++child) {
            waiting[count][0] = child;
            waiting[count][1] = balls;
            waiting[count][2] = lanes_within(squared_gap_to(arm->obstacles + child, s->centres[index]),
                                             reach + arm->obstacles[child].radius) &
                                lanes;
            count += waiting[count][2] != 0 ? 1 : 0;
        }
    }
}

typedef struct {
    Vec centres[MOST_PART_BALLS];
    float outer[MOST_PART_BALLS];
    float inner[MOST_PART_BALLS];
    uint count;
} NearBalls;

// Those of a part that come within the margin of the sphere round another.
FUNCTION void list_near_balls(const Arm* arm, const ArmSamples* s, const ArmTest* test, uint index, uint other,
                              NearBalls* near) {
    GLOBAL const ArmPart* part = arm->parts + index;
    const real reach = test->margin.all + arm->parts[other].radius;
    uint count = 0;
    for (GLOBAL const ArmBall* ball = arm->balls + part->first_ball; ball < arm->balls + part->first_ball + part->balls;
         ++ball) {
        const Vec centre = near->centres[count] = placed_with(s->frames + part->frame, ball->at);
        near->outer[count] = ball->outer;
        near->inner[count] = ball->inner;
        count +=
            (lanes_within(squared_between(centre, s->centres[other]), reach + ball->outer) & test->lanes) != 0 ? 1 : 0;
    }
    near->count = count;
}

FUNCTION void test_pair(const Arm* arm, const ArmSamples* s, ArmTest* test, ArmPair pair) {
    NearBalls a;
    NearBalls b;
    list_near_balls(arm, s, test, pair.b, pair.a, &b);
    if (b.count == 0) return;
    list_near_balls(arm, s, test, pair.a, pair.b, &a);
    real outer = splat(FAR_AWAY);
    real inner = splat(FAR_AWAY);
    for (uint i = 0; i < a.count; ++i) {
        for (uint j = 0; j < b.count; ++j) {
            const real apart = square_root(squared_between(a.centres[i], b.centres[j]));
            outer = lesser(apart - (a.outer[i] + b.outer[j]), outer);
            inner = lesser(apart - (a.inner[i] + b.inner[j]), inner);
        }
    }
    const uint near = lane_bits(outer < test->margin.all) & test->lanes;
    test->is_blocked = (lane_bits(inner < s->care.least) & near) != 0;
    test->lanes &= ~(lane_bits(inner < test->margin.all) & near);
    GLOBAL const ArmPart* other = arm->parts + pair.b;
    settle_lanes(arm, s, test, near & test->lanes, arm->parts + pair.a, s->frames + other->frame, arm->pieces,
                 other->piece);
}

FUNCTION bool keeps_upright(const Arm* arm, ArmSamples* s) {
    const uint test = s->blocking_test = arm->counts.parts + arm->counts.pairs;
    const float* axis = arm->counts.axis;
    const real tilt = square_root(squared_between(
        turned_with(s->frames + arm->counts.upright, axis[0], axis[1], axis[2]), splat_vec(0.0F, 0.0F, 1.0F)));
    const uint lanes = lane_bits(has_bit(s->open.all, BIT_OF_TEST(test)));
    mark_tight(s, test, lane_bits(tilt + s->reach * speed_of_test(arm, s, test) > arm->counts.most_tilt) & lanes);
    return (lane_bits(tilt > arm->counts.blocking_tilt) & lanes) == 0;
}

// The levers hold for any configuration, and as if all joints drove a part the same way. Its true speed at a sample is
// about a third of that. No point accelerates by more than twice that bound times the rate of turning.
FUNCTION void measure_paces(const Arm* arm, ArmSamples* s) {
    Vec spins[MOST_ARM_FRAMES];
    Vec drifts[MOST_ARM_FRAMES];  // of each frame's point at the world's origin
    spins[0] = drifts[0] = zero_vec();
    for (uint k = 1; k < arm->counts.frames; ++k) {
        GLOBAL const ArmFrame* own = arm->frames + k;
        const Vec rate = scale(s->frames[k].columns[2], splat(s->way[own->variable] * own->multiplier));
        spins[k] = own->slides ? spins[own->parent] : add(spins[own->parent], rate);
        drifts[k] = add(drifts[own->parent], own->slides ? rate : cross_product(s->frames[k].columns[3], rate));
    }
    for (uint k = 0; k < arm->counts.parts; ++k) {
        const uint frame = arm->parts[k].frame;
        const Vec velocity = add(drifts[frame], cross_product(spins[frame], s->centres[k]));
        const real now = square_root(dot_product(velocity, velocity)) +
                         square_root(dot_product(spins[frame], spins[frame])) * arm->parts[k].radius;
        s->paces[k] = lesser(now + (s->reach * s->turning[frame] + 1e-3F) * s->speeds[k], splat(s->speeds[k]));
    }
}

// False if one of them blocks the motion.
FUNCTION bool test_samples(const Arm* arm, ArmSamples* s, real shares) {
    place_frames(arm, s->from, s->way, shares, s->frames);
    s->tight.all = splat_uint(0);
    if (arm->counts.upright != 0 && !keeps_upright(arm, s)) return false;
    const uint parts = arm->counts.parts;
    for (uint k = 0; k < parts; ++k) s->centres[k] = placed_with(s->frames + arm->parts[k].frame, arm->parts[k].at);
    const bool is_proof = any_lane(s->reach > 0.0F);
    if (is_proof) measure_paces(arm, s);
    for (uint k = 0; k < parts && !is_proof; ++k) s->paces[k] = s->reach;
    // The outermost parts come first, since they block most.
    for (uint k = 0; k < parts + arm->counts.pairs; ++k) {
        uint lanes = lane_bits(has_bit(s->open.all, BIT_OF_TEST(k)));
        if (lanes == 0) continue;
        ArmTest test = {{s->reach}, lanes, false, xyz(0.0F, 0.0F, 0.0F)};
        if (k < parts) {
            test.margin.all = s->reach * s->paces[k] + s->care.clearance;
            test_obstacles(arm, s, &test, k);
        } else {
            const ArmPair pair = arm->pairs[k - parts];
            const real apart = squared_between(s->centres[pair.a], s->centres[pair.b]);
            const float radii = arm->parts[pair.a].radius + arm->parts[pair.b].radius;
            if ((lanes_within(apart, s->reach * (s->paces[pair.a] + s->paces[pair.b]) + (s->care.clearance + radii)) &
                 lanes) == 0)
                continue;
            test.margin.all = s->reach * lesser(s->paces[pair.a] + s->paces[pair.b], splat(speed_of_test(arm, s, k))) +
                              s->care.clearance;
            test.lanes = lanes &= lanes_within(apart, test.margin.all + radii);
            if (lanes != 0) test_pair(arm, s, &test, pair);
        }
        s->blocking_test = k;
        if (test.is_blocked) return false;
        mark_tight(s, k, lanes & ~test.lanes);
    }
    return true;
}

KERNELS_END
