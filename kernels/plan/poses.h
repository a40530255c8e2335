// Random poses, and the distance between two.
//
// A pose is a point of twelve dimensions: where it takes the robot's centre, and its three spreads. The distance
// between two is the rms of how far they move its surface apart, so position and rotation need no weights.
#pragma once

#include "kernels/plan/course.h"
#include "kernels/plan/random.h"

KERNELS_BEGIN

#define POSE_WORDS 12U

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

KERNELS_END
