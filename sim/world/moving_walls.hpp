// The walls as solvers see them, and the forces that solvers put on them.
#pragma once

#include <functional>

#include "sim/scene/scene.hpp"
#include "sim/world/exchange.hpp"

namespace talus {

// What matter does to a wall, at one point.
struct WallForce {
    std::size_t wall;
    Vec3 point;
    Vec3 force;
    double pressing;  // its part along the normal
    double slip = 0;  // how fast it slides over the wall
    double stiffness = 0;
    double wetted_area = 0;      // unused, but checkpoints have it
    std::int64_t triangle = -1;  // where it is known; it counts on through the scene's meshes
};
TALUS_RECORD(WallForce, wall, point, force, pressing, slip, stiffness, wetted_area, triangle);

// How fast a contact with that force and that velocity against the wall slides: not at all while friction holds it.
inline double slip_of(const Vec3& force, const Vec3& normal, double friction, const Vec3& velocity) {
    const bool holds = length(cross(force, normal)) < 0.9 * friction * std::abs(dot(force, normal));
    return holds ? 0 : length(cross(velocity, normal));
}

using WallForceVisit = std::function<void(const WallForce&)>;
// Takes each force that has acted in a solver's own step, with the length of that step.
using WallImpulseVisit = std::function<void(const WallForce&, double duration)>;

inline bool has_mesh_walls(const Scene& scene) {
    return std::ranges::any_of(scene.walls,
                               [](const Wall& wall) { return std::holds_alternative<PlacedMesh>(wall.shape); });
}

// Whether probes, the fields of meshes or servos ask where each force on a wall acts.
inline bool measures_wall_forces(const Scene& scene) {
    return !wall_loads_among(scene.probes).empty() || has_mesh_walls(scene) ||
           std::ranges::any_of(scene.walls, has_stress_servo);
}

// A wall over a span of time.
struct WallSweep {
    bool present = false;
    Pose pose{};    // at the start
    Vec3 centre{};  // where the middle of its bounds then is
    Vec3 velocity{};
    Vec3 spin{};
    Vec3 belt{};
    Vec3 gravity{};

    bool moves() const { return velocity != Vec3{} || spin != Vec3{} || belt != Vec3{}; }
    Vec3 velocity_at(const Vec3& point) const { return velocity + cross(spin, point - centre); }
    // How its surface runs where it has that normal.
    Vec3 belt_at(const Vec3& normal) const;
};

// The point that a sweep's centre follows.
inline Vec3 middle_of(const Wall& wall, const World& world) {
    const auto* plane = std::get_if<Plane>(&wall.shape);
    const Vec3 middle = bounds_of(wall, world).centre();
    return plane == nullptr ? middle : middle - plane->normal * dot(middle - plane->point, plane->normal);
}

}  // namespace talus
