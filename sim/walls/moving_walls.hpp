// The walls as solvers see them that take their poses from the one that moves them.
#pragma once

#include <functional>

#include "sim/scene/scene.hpp"

namespace talus {

using WallPoseAt = std::function<Pose(std::size_t wall, double time)>;
// Takes what acts on a wall: where, the force, and its stiffness.
using WallForceVisit = std::function<void(std::size_t wall, const Vec3& point, const Vec3& force, double stiffness)>;

// A wall over a span of time.
struct WallSweep {
    bool present = false;
    Pose pose{};    // at the start
    Vec3 centre{};  // where the middle of its bounds then is
    Vec3 velocity{};
    Vec3 spin{};
    Vec3 belt{};

    bool moves() const { return velocity != Vec3{} || spin != Vec3{} || belt != Vec3{}; }
    Vec3 velocity_at(const Vec3& point) const { return velocity + cross(spin, point - centre); }
};

// The point that a sweep's centre follows.
inline Vec3 middle_of(const Wall& wall, const World& world) {
    const auto* plane = std::get_if<Plane>(&wall.shape);
    const Vec3 middle = bounds_of(wall, world).centre();
    return plane == nullptr ? middle : middle - plane->normal * dot(middle - plane->point, plane->normal);
}

inline std::vector<WallSweep> sweep_walls(const Scene& scene, const WallPoseAt& pose_at, double time, double span) {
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
    }
    return sweeps;
}

}  // namespace talus
