// The volume of a spherical cap.
#pragma once

#include "kernels/core/xyz.h"

KERNELS_BEGIN

// The share of a sphere that is in front of a plane, whose centre is that far in front. The radius may be 0.
GENERIC scalar share_in_front(scalar distance, scalar radius) {
    if (distance >= radius) return 1;
    if (distance <= -radius) return 0;
    const scalar depth = distance / radius;
    return (2 + depth * (3 - depth * depth)) / 4;
}

KERNELS_END
