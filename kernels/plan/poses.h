// Random poses, and the nearest among many.
//
// A pose is a point of twelve dimensions: where it takes the robot's centre, and its three spreads. The distance
// between two is the rms of how far they move its surface apart, so position and rotation need no weights.
#pragma once

#include "kernels/plan/course.h"

KERNELS_BEGIN

#define POSE_WORDS 12U
#define MOST_NEIGHBOURS 12U

// From 0 up to 1. Each stream starts from any number, so no item depends on another.
FUNCTION float next_random(ulong* state) {
    ulong bits = *state += 0x9e3779b97f4a7c15UL;
    bits = (bits ^ bits >> 30U) * 0xbf58476d1ce4e5b9UL;
    bits = (bits ^ bits >> 27U) * 0x94d049bb133111ebUL;
    return (float)(uint)(bits >> 40U) * (1.0F / 16777216);
}

FUNCTION ulong stream_for(ulong seed, ulong item) {
    const ulong mixed = (seed + 1) * 0xd1342543de82ef95UL;
    return ((mixed ^ mixed >> 29U) + item) * 0xda942042e4dd58b5UL;
}

FUNCTION XYZ random_in_cube(ulong* state) {
    const float x = next_random(state);
    const float y = next_random(state);
    return xyz(x, y, next_random(state)) * 2.0F - xyz(1.0F, 1.0F, 1.0F);
}

FUNCTION XYZ kept_in_bounds(const Robot* robot, XYZ at) {
    return smaller3(larger3(at, three_at(robot->low)), three_at(robot->high));
}

FUNCTION Placing random_placing(const Robot* robot, ulong* state) {
    const XYZ share = random_in_cube(state) * 0.5F + xyz(0.5F, 0.5F, 0.5F);
    const XYZ size = three_at(robot->high) - three_at(robot->low);
    const XYZ at = three_at(robot->low) + xyz(share.x * size.x, share.y * size.y, share.z * size.z);
    for (;;) {
        const XYZ v = random_in_cube(state);
        const float w = next_random(state);
        const float whole = w * w + squared(v);
        if (whole <= 1.0F && whole > 0.01F) return placing_from(kept_in_bounds(robot, at), w, v);
    }
}

// Shifted by up to about `way`, and turned by as much at the robot's reach.
FUNCTION Placing placing_near(const Robot* robot, Placing from, float way, ulong* state) {
    const XYZ at = kept_in_bounds(robot, three_at(from.at) + random_in_cube(state) * way);
    const XYZ v = random_in_cube(state) * (0.5F * way / robot->reach);
    return placing_from(at, from.w - dot3(v, three_at(from.v)),
                        three_at(from.v) + v * from.w + cross3(v, three_at(from.v)));
}

typedef struct {
    float word[POSE_WORDS];
} PosePoint;

FUNCTION PosePoint point_of_pose(const Robot* robot, Placing placing) {
    PosePoint point;
    for (uint k = 0; k < 4; ++k) {
        const XYZ part = k < 3 ? turned_by(&placing, three_at(robot->spreads[k]))
                               : three_at(placing.at) + turned_by(&placing, three_at(robot->centre));
        point.word[3 * k] = part.x;
        point.word[3 * k + 1] = part.y;
        point.word[3 * k + 2] = part.z;
    }
    return point;
}

typedef struct {
    uint index[MOST_NEIGHBOURS];  // the nearest first; NONE past the last
    float squared[MOST_NEIGHBOURS];
} NearPoses;

// Among the first `count` of tiled points. In twelve dimensions a scan in lanes keeps up with a tree.
FUNCTION NearPoses nearest_poses(GLOBAL const float* points, uint count, PosePoint to, uint wanted) {
    NearPoses found;
    for (uint k = 0; k < MOST_NEIGHBOURS; ++k) {
        found.index[k] = NONE;
        found.squared[k] = FAR_AWAY;
    }
    for (uint first = 0; first < count; first += LANES) {
        GLOBAL const float* at = points + tiled(first, POSE_WORDS);
        RealLanes sum = {splat(0.0F)};
        for (size_t word = 0; word < POSE_WORDS; ++word) {
            const real way = REAL_AT(at + word * TILE) - to.word[word];
            sum.all += way * way;
        }
        for (uint nearer = lane_bits(sum.all < found.squared[wanted - 1]); nearer != 0; nearer &= nearer - 1) {
            const uint lane = lowest_bit(nearer);
            if (first + lane >= count || sum.at[lane] >= found.squared[wanted - 1]) continue;
            uint place = wanted - 1;
            for (; place > 0 && found.squared[place - 1] > sum.at[lane]; --place) {
                found.index[place] = found.index[place - 1];
                found.squared[place] = found.squared[place - 1];
            }
            found.index[place] = first + lane;
            found.squared[place] = sum.at[lane];
        }
    }
    return found;
}

KERNELS_END
