#include "sim/geometry/search/sphere_grid.hpp"

#include <bit>
#include <utility>

namespace talus {

SphereGrid::SphereGrid(const World& world, std::span<const Sphere> spheres)
    : world_(world), spheres_(spheres), nodes_(spheres.size()), radii_(spheres.size()) {}

SphereGrid::SphereGrid(const World& world, std::size_t count) : world_(world), nodes_(count), radii_(count) {}

SphereGrid::Cell SphereGrid::cell_of(const Level& level, const Vec3& position) const {
    Cell cell{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double place = std::floor((position[axis] - world_.box.min[axis]) * level.per_cell[axis]);
        cell[axis] = static_cast<std::int64_t>(std::clamp(place, -1e18, 1e18));
    }
    return cell;
}

void SphereGrid::link(Level& level, std::uint32_t id) {
    nodes_[id].next = std::exchange(level.heads[bin_of(level, cell_of(level, nodes_[id].position))], id);
}

void SphereGrid::put(std::uint32_t id, const Ball& ball) {
    radii_[id] = ball.radius;
    nodes_[id] = {ball.centre, static_cast<float>(ball.radius * (1 + 1e-6)), no_sphere};
    Level& level = levels_[std::ilogb(ball.radius)];
    level.largest_radius = std::max(level.largest_radius, ball.radius);
    level.ids.push_back(id);
    if (level.ids.size() <= level.heads.size()) {
        link(level, id);
        return;
    }
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double cells = std::clamp(std::floor(world_.box.size()[axis] / (3 * level.largest_radius)), 1.0, 1e15);
        level.cells[axis] = static_cast<std::int64_t>(cells);
        level.per_cell[axis] = cells / world_.box.size()[axis];
    }
    level.heads.assign(std::bit_ceil(2 * level.ids.size()), no_sphere);
    for (const std::uint32_t each : level.ids) link(level, each);
}

}  // namespace talus
