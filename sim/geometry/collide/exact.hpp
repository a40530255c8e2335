// Geometric questions answered without rounding, for coordinates as they are given. Triangles may have no area.
#pragma once

#include "sim/core/pose.hpp"
#include "sim/geometry/shape/mesh.hpp"

namespace talus::collide {

// 1 if `d` is on the side from which the others run anticlockwise, -1 on the other, and 0 in their plane.
int orientation(const Vec3& a, const Vec3& b, const Vec3& c, const Vec3& d);
bool are_collinear(const Vec3& a, const Vec3& b, const Vec3& c);

bool segment_meets(const Vec3& p, const Vec3& q, const Corners& triangle);
bool triangles_meet(const Corners& a, const Corners& b);

// For two triangles of one mesh, with the indices of their vertices: whether they meet in more than those that they
// share and the edge between. A neighbour of no area never does.
using Triangle = std::array<std::uint32_t, 3>;
bool faces_cross(const Corners& a, const Triangle& of_a, const Corners& b, const Triangle& of_b);

// Rounds a vertex the same way in every triangle that has it.
Corners moved(const Pose& pose, const Corners& corners);

}  // namespace talus::collide
