// Vectors in the kernels' form, and the kernels' closest point of a triangle for the host.
#pragma once

#include "kernels/geometry/collide/triangles.h"
#include "sim/geometry/shape/mesh.hpp"

namespace talus {

template <class scalar = double>
kernels::Xyz<scalar> xyz_of(const Vec3& v) {
    return {static_cast<scalar>(v[0]), static_cast<scalar>(v[1]), static_cast<scalar>(v[2])};
}

template <class scalar>
Vec3 vec_of(const kernels::Xyz<scalar>& v) {
    return {v.x, v.y, v.z};
}

inline kernels::Tri<double> tri_of(const Corners& at) { return {{xyz_of(at[0]), xyz_of(at[1]), xyz_of(at[2])}}; }

// The barycentric coordinates of nearest_point().
inline Vec3 nearest_weights(const Corners& at, const Vec3& point) {
    const kernels::Tri<double> tri = tri_of(at);
    return vec_of(kernels::nearest_weights(&tri, xyz_of(point)));
}

}  // namespace talus
