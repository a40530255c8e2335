#include "sim/world/triangle_sums.hpp"

namespace talus {

TriangleSums::TriangleSums(const Scene& scene) : scene_(scene) {
    std::size_t count = 0;
    for (const Wall& wall : scene.walls) {
        firsts_.push_back(count);
        if (const auto* mesh = std::get_if<PlacedMesh>(&wall.shape)) count += mesh->surface->mesh().triangles.size();
    }
    values.resize(count);
}

void TriangleSums::add(const WallForce& force, const Pose& pose, double amount) {
    const auto* mesh = std::get_if<PlacedMesh>(&scene_.walls[force.wall].shape);
    if (mesh == nullptr) return;
    if (force.triangle >= 0) {
        values.at(static_cast<std::size_t>(force.triangle)) += amount;
        return;
    }
    const TriangleGrid& grid = *mesh->surface;
    const Vec3 middle = grid.bounds().centre();
    const Vec3 own = middle + pose.rotation.inverse()(scene_.world.separation(force.point, pose(middle)));
    std::uint32_t triangle = 0;
    for (int doublings = -2; doublings < 30; ++doublings) {
        if (!grid.nearest(own, std::ldexp(grid.cell_size(), doublings), &triangle)) continue;
        values[firsts_[force.wall] + triangle] += amount;
        return;
    }
}

}  // namespace talus
