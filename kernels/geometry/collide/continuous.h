// Rules out a contact between a vertex and a face, or two edges, over a span of time.
//
// The differences between their points form a flat polygon of three or four corners, each of which moves on a straight
// line. They touch when it holds the origin. Each test bounds a polynomial in time by its Bernstein coefficients.
#pragma once

#include "kernels/core/xyz.h"

KERNELS_BEGIN

ANY_PRECISION struct Passage {
    XYZ from[4];
    XYZ to[4];
    XYZ error;  // of a corner, with three roundings to spare
    uint corners;
};

// The points are a vertex and a face's three, or the ends of two edges.
GENERIC void set_differences(XYZ* corners, const XYZ* points, bool edges) {
    corners[0] = (edges ? points[2] : points[1]) - points[0];
    corners[1] = (edges ? points[3] : points[2]) - points[0];
    corners[2] = points[3] - (edges ? points[1] : points[0]);
    corners[3] = edges ? points[2] - points[1] : corners[0];
}

// Bit 0 where all coefficients are surely positive, and bit 1 where all are surely negative.
GENERIC uint common_sign(scalar least, scalar most, scalar error) {
    return (uint)(least > error) | (uint)(most < -error) << 1U;
}

GENERIC bool never_coplanar(const TYPED(Passage) * passage, XYZ pair_error) {
    const XYZ* from = passage->from;
    const XYZ* to = passage->to;
    const XYZ early = cross3(from[1], from[2]);
    const XYZ mixed = cross3(from[1], to[2]) + cross3(to[1], from[2]);
    const XYZ late = cross3(to[1], to[2]);
    const scalar first = 3 * dot3(from[0], early);
    const scalar second = dot3(to[0], early) + dot3(from[0], mixed);
    const scalar third = dot3(to[0], mixed) + dot3(from[0], late);
    const scalar fourth = 3 * dot3(to[0], late);
    return common_sign(smaller(smaller(first, second), smaller(third, fourth)),
                       larger(larger(first, second), larger(third, fourth)),
                       9 * (pair_error.x + pair_error.y + pair_error.z) / 2) != 0;
}

// Seen from any side, a polygon that holds the origin does not have edges that pass it both ways.
GENERIC bool never_inside(const TYPED(Passage) * passage, XYZ cross_error) {
    const XYZ* from = passage->from;
    const XYZ* to = passage->to;
    XYZ side = xyz(0, 0, 0);
    for (uint k = 0; k < passage->corners; ++k) {
        const XYZ other = cross3(from[k] + to[k], from[(k + 1) % 4] + to[(k + 1) % 4]);
        if (squared(other) > squared(side)) side = other;
    }
    const scalar error = dot3(larger3(side, -side), cross_error) + (scalar)(sizeof(scalar) == 4 ? 1e-35F : 0.0F);
    uint signs = 0;
    for (uint k = 0; k < passage->corners; ++k) {
        const uint next = (k + 1) % 4;
        const scalar first = dot3(side, cross3(from[k], from[next]));
        const scalar second = dot3(side, cross3(from[k], to[next]) + cross3(to[k], from[next])) / 2;
        const scalar third = dot3(side, cross3(to[k], to[next]));
        signs |= common_sign(smaller(first, smaller(second, third)), larger(first, larger(second, third)), error);
    }
    return signs == 3;
}

GENERIC bool may_touch(const TYPED(Passage) * passage) {
    XYZ low = passage->from[0];
    XYZ high = low;
    for (uint k = 0; k < 4; ++k) {
        low = smaller3(low, smaller3(passage->from[k], passage->to[k]));
        high = larger3(high, larger3(passage->from[k], passage->to[k]));
    }
    const XYZ error = passage->error;
    const XYZ gap = larger3(low, -high);
    if (gap.x > error.x || gap.y > error.y || gap.z > error.z) return false;
    const XYZ size = larger3(high, -low) + error;
    const XYZ cross_error = xyz(error.y * size.z + error.z * size.y, error.z * size.x + error.x * size.z,
                                error.x * size.y + error.y * size.x) *
                            (scalar)2;
    return !never_coplanar(passage, xyz(cross_error.x * size.x, cross_error.y * size.y, cross_error.z * size.z)) &&
           !never_inside(passage, cross_error);
}

KERNELS_END
