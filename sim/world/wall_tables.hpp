// The scene's walls and outlets in the form that the kernels read.
#pragma once

#include "kernels/world/facets.h"
#include "kernels/world/outlets.h"
#include "sim/scene/scene.hpp"
#include "sim/world/space.hpp"

namespace talus {

struct WallTables {
    std::vector<kernels::WallShape> shapes;
    std::vector<std::uint32_t> starts;
    std::vector<std::uint32_t> listed;
    std::vector<kernels::Triangle> triangles;  // of all meshes, in the order of the scene
    std::uint32_t slots = 1;                   // the most contacts that a sphere can have with one wall
};

// A wall that moves has `poses_each` poses, and any other has one.
WallTables wall_tables(const Scene& scene, const Space& space, double step, std::uint32_t poses_each);

// A box or a cylinder, as an outlet that never opens.
kernels::Outlet kernel_region(const Region& region, const World& world, const Space& space);
std::vector<kernels::Outlet> outlet_table(const Scene& scene, const Space& space, double step);

// From what a kernel says that a particle has left by. None for a face of the world.
inline std::optional<std::size_t> outlet_of(std::uint32_t left_by) {
    return left_by >= FIRST_OUTLET ? std::optional<std::size_t>(left_by - FIRST_OUTLET) : std::nullopt;
}

// Their places among the scene's.
std::vector<std::uint32_t> walls_with_servos(const Scene& scene);

// Takes the frame of kernels/world/facets.h to where the scene puts the wall.
Pose frame_of(const Wall& wall, const World& world, const Space& space);

// With no velocities.
kernels::WallPose kernel_pose(const Pose& frame, const World& world, const Space& space);

// A torque is about the `centre`.
kernels::WallGauge kernel_gauge(const WallProbe& probe, const Vec3& centre, const World& world, const Space& space);

}  // namespace talus
