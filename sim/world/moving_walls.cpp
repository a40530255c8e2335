#include "sim/world/moving_walls.hpp"

#include "kernels/world/belt.h"

namespace talus {

Vec3 WallSweep::belt_at(const Vec3& normal) const {
    if (belt == Vec3{}) return {};
    const auto in_lanes = [](const Vec3& v) { return kernels::SPLAT_THREE(narrowed(v)); };
    const kernels::Vec along = kernels::belt_along(in_lanes(belt), in_lanes(normal), in_lanes(gravity));
    return {along.x[0], along.y[0], along.z[0]};
}

std::vector<WallSweep> sweep_walls(const Scene& scene, const WallPoseAt& pose_at, double time, double span) {
    std::vector<WallSweep> sweeps(scene.walls.size());
    for (std::size_t k = 0; k < sweeps.size(); ++k) {
        const Wall& wall = scene.walls[k];
        const Vec3 middle = middle_of(wall, scene.world);
        const Pose from = pose_at(k, time);
        sweeps[k] = {time + span / 2 >= wall.from && time + span / 2 < wall.until.value_or(HUGE_VAL), from,
                     from(middle)};
        if (wall.motions.empty()) continue;
        const Pose to = pose_at(k, time + span);
        sweeps[k].velocity = (to(middle) - from(middle)) * (1 / span);
        sweeps[k].spin = (to.rotation * from.rotation.inverse()).turn() * (1 / span);
        sweeps[k].belt = from.rotation(belt_velocity_at(wall, time + span / 2));
        sweeps[k].gravity = scene.gravity_at(time);
    }
    return sweeps;
}

}  // namespace talus
