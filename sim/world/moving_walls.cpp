#include "sim/world/moving_walls.hpp"

#include "kernels/world/belt.h"
#include "sim/geometry/shape/closest_point.hpp"

namespace talus {

Vec3 WallSweep::belt_at(const Vec3& normal) const {
    if (belt == Vec3{}) return {};
    return vec_of(kernels::belt_at_contact(xyz_of<float>(belt), xyz_of<float>(normal), xyz_of<float>(gravity)));
}

}  // namespace talus
