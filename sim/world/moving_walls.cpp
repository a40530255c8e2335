#include "sim/world/moving_walls.hpp"

#include "kernels/world/belt.h"

namespace talus {

Vec3 WallSweep::belt_at(const Vec3& normal) const {
    if (belt == Vec3{}) return {};
    const auto in_lanes = [](const Vec3& v) { return kernels::SPLAT_THREE(narrowed(v)); };
    const kernels::Vec along = kernels::belt_along(in_lanes(belt), in_lanes(normal), in_lanes(gravity));
    return {along.x[0], along.y[0], along.z[0]};
}

}  // namespace talus
