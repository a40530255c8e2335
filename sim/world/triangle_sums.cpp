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

void TriangleSums::add(std::size_t wall, const Pose& pose, const Vec3& point, double amount) {
    const auto* mesh = std::get_if<PlacedMesh>(&scene_.walls[wall].shape);
    if (mesh == nullptr) return;
    const TriangleGrid& grid = *mesh->surface;
    const Vec3 middle = grid.bounds().centre();
    const Vec3 own = middle + pose.rotation.inverse()(scene_.world.separation(point, pose(middle)));
    std::uint32_t triangle = 0;
    for (int doublings = -2; doublings < 30; ++doublings) {
        if (!grid.nearest(own, std::ldexp(grid.cell_size(), doublings), &triangle)) continue;
        values[firsts_[wall] + triangle] += amount;
        return;
    }
}

}  // namespace talus
