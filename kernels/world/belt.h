// How the surface of a conveyor runs.
#pragma once

#include "kernels/core/vec.h"
#include "kernels/core/xyz.h"

KERNELS_BEGIN

// The velocity of a belt where its surface has that normal. It keeps its speed and its heading, and climbs or dips as
// the surface does, so the wings of a trough run with its middle. A face that stands upright takes the nearest way.
FUNCTION Vec belt_along(Vec belt, Vec normal, Vec gravity) {
    const Vec nearest = add_scaled(belt, normal, -dot_product(belt, normal));
    const Vec sideways = cross_product(belt, gravity);
    const Vec heading = cross_product(normal, sideways);
    const real squared = dot_product(heading, heading);
    const real upward = dot_product(normal, gravity);
    const ints lies = (upward * upward > 0.01F * dot_product(gravity, gravity)) & (squared > 0.0F);
    const real along = only_where(lies, dot_product(belt, heading) / squared);
    const Vec way = add_scaled(vec_where(!lies, nearest), heading, along);
    // It comes to rest on a face that is within three degrees of square to it.
    const real speed_squared = dot_product(belt, belt);
    const real share_squared = greater(dot_product(way, way), 0.0025F * speed_squared);
    return scale(way, only_where(speed_squared > 0.0F, square_root(speed_squared / share_squared)));
}

// For one contact.
FUNCTION XYZ belt_at_contact(XYZ belt, XYZ normal, XYZ gravity) {
    const Vec along = belt_along(splat_vec(belt.x, belt.y, belt.z), splat_vec(normal.x, normal.y, normal.z),
                                 splat_vec(gravity.x, gravity.y, gravity.z));
    const RealLanes parts[3] = {{along.x}, {along.y}, {along.z}};
    return xyz(parts[0].at[0], parts[1].at[0], parts[2].at[0]);
}

KERNELS_END
