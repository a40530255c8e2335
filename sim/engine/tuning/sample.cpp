#include "sim/engine/tuning/sample.hpp"

#include <algorithm>

namespace talus {

Population sample_of(const Population& population, const World& world, std::size_t most) {
    const std::vector<Sphere>& spheres = population.spheres;
    if (spheres.size() <= most) return population;
    std::vector<float> values(spheres.size());
    const auto value_at = [&](std::size_t rank, const auto& measure) {
        std::ranges::transform(spheres, values.begin(), measure);
        std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(rank));
        return values[rank];
    };
    Vec3 middle{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        middle[axis] = world.box.min[axis] + value_at(spheres.size() / 2, [&](const Sphere& sphere) {
                           return static_cast<float>(sphere.position[axis] - world.box.min[axis]);
                       });
    }
    const auto down = static_cast<std::size_t>(
        std::ranges::max_element(world.gravity, {}, [](double g) { return std::abs(g); }) - world.gravity.begin());
    const auto distance = [&](const Sphere& sphere) {
        const Vec3 way = sphere.position - middle;
        // A little of the way down counts too, for a pipe that is all column.
        return static_cast<float>(
            std::max({std::abs(way[(down + 1) % 3]), std::abs(way[(down + 2) % 3]), 0.1 * std::abs(way[down])}));
    };
    const float reach = value_at(most - 1, distance);
    Population sample{{}, {}, {}, population.step, {}};
    sample.walls = population.walls;
    sample.bonds = population.bonds;
    for (std::size_t i = 0; i < spheres.size() && sample.ids.size() < most; ++i) {
        if (distance(spheres[i]) > reach) continue;
        sample.spheres.push_back(spheres[i]);
        sample.ids.push_back(population.ids[i]);
    }
    return sample;
}

}  // namespace talus
