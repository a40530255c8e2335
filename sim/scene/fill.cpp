#include "sim/scene/fill.hpp"

#include <fmt/core.h>

#include <numbers>
#include <random>

#include "sim/scene/blocked_space.hpp"

namespace talus {
namespace {

double distance_to(const World& /*world*/, const Plane& plane, const Vec3& position) {
    return dot(position - plane.point, plane.normal);
}

double distance_to(const World& world, const Tank& tank, const Vec3& position) {
    const Vec3 half = tank.box.size() * 0.5;
    const Vec3 offset = world.separation(position, tank.box.min + half);
    Vec3 beyond{};
    double side = HUGE_VAL;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (spans_period(world, tank, axis)) continue;
        beyond[axis] = std::max(std::abs(offset[axis]) - half[axis], 0.0);
        if (axis < 2) side = std::min(side, half[axis] - std::abs(offset[axis]));
    }
    const double floor = spans_period(world, tank, 2) ? HUGE_VAL : offset[2] + half[2];
    return side < 0 || floor < 0 ? length(beyond) : std::min(std::hypot(side, beyond[2]), floor);
}

bool is_clear_of_walls(const Scene& scene, const Vec3& position, double radius) {
    return std::ranges::all_of(scene.walls, [&](const Wall& wall) {
        return std::visit([&](const auto& shape) { return distance_to(scene.world, shape, position); }, wall.shape) >=
               radius * (1 - 1e-12);
    });
}

// The standard's distributions differ between libraries; its engine does not.
double uniform(std::mt19937_64& random, double low, double high) {
    return low + (high - low) * (static_cast<double>(random() >> 11U) * 0x1p-53);
}

void check_region(const World& world, const ParticleGroup& group, const FilledSpheres& fill) {
    const Vec3 size = fill.region.size();
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double slack = world.periodic[axis] ? HUGE_VAL : fill.radius_min;
        if (fill.region.min[axis] + slack < world.box.min[axis] ||
            fill.region.max[axis] - slack > world.box.max[axis]) {
            throw BadInput(group.origin, fmt::format("the fill reaches outside the world along {}", axis_names[axis]),
                           "shrink the fill or enlarge the world");
        }
        if (size[axis] < 2 * fill.radius_max * (1 - 1e-12)) {
            throw BadInput(group.origin,
                           fmt::format("the fill is {:g} m across along {}, too little for a radius of {:g} m",
                                       size[axis], axis_names[axis], fill.radius_max),
                           "enlarge the fill or lower the radius");
        }
    }
    // Random placing jams at 38% of the volume for equal spheres, and later for a wide spread.
    const double jam = fill.radius_max < 1.3 * fill.radius_min ? 0.42 : 0.75;
    const double a = fill.radius_min;
    const double b = fill.radius_max;
    const double each = std::numbers::pi / 3 * (a + b) * (a * a + b * b) / (size[0] * size[1] * size[2]);
    const double share = each * static_cast<double>(fill.count);
    if (fill.count > 8 && share > jam) {
        throw BadInput(
            group.origin,
            fmt::format("{} spheres would take {:.0f}% of the fill's volume, and do not fit", fill.count, 100 * share),
            fmt::format("lower count to about {:.0f}, or enlarge the fill", std::max(0.3 / each, 1.0)));
    }
}

}  // namespace

bool has_room(const Scene& scene, std::span<const Sphere> spheres, const Sphere& sphere) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (sphere.position[axis] < scene.world.box.min[axis] || sphere.position[axis] > scene.world.box.max[axis])
            return false;
    }
    return is_clear_of_walls(scene, sphere.position, sphere.radius) &&
           std::ranges::none_of(spheres, [&](const Sphere& other) {
               return length(scene.world.separation(other.position, sphere.position)) < other.radius + sphere.radius;
           });
}

Filler::Filler(const Scene& scene, std::span<Sphere> spheres)
    : scene_(scene), spheres_(spheres), placed_(scene.world, spheres) {
    for (std::uint32_t id = 0; id < spheres.size(); ++id) {
        if (spheres[id].radius > 0) placed_.add(id);
    }
}

bool Filler::is_free(const Vec3& position, double radius) const {
    // The margin keeps spheres apart after their radii have been rounded to single precision.
    return is_clear_of_walls(scene_, position, radius) &&
           !placed_.find(
               position, radius, [](std::uint32_t) { return true; }, 1 + 1e-6);
}

void Filler::fill(std::size_t group, std::size_t first_id) {
    const auto& fill = std::get<FilledSpheres>(scene_.particles[group].source);
    check_region(scene_.world, scene_.particles[group], fill);
    const auto seed = static_cast<std::uint64_t>(fill.seed);
    std::seed_seq seeds{seed, seed >> 32U, std::uint64_t{group}};
    std::mt19937_64 random(seeds);

    // The largest first, and of equals the lowest id.
    std::vector<std::pair<double, std::uint32_t>> order(static_cast<std::size_t>(fill.count));
    for (std::size_t k = 0; k < order.size(); ++k)
        order[k] = {uniform(random, fill.radius_min, fill.radius_max), static_cast<std::uint32_t>(first_id + k)};
    std::ranges::stable_sort(order, std::greater(), &std::pair<double, std::uint32_t>::first);

    // Each sphere earns tries, and a limited stock of them is kept: a jam ends the search soon.
    constexpr std::int64_t tries_earned = 400;
    constexpr std::int64_t most_in_stock = 1'000'000;
    std::int64_t stock = most_in_stock;
    std::size_t placed = 0;
    BlockedSpace blocked(fill.region, order.size());
    for (const auto& [radius, id] : order) {
        Vec3 tried{};
        do {
            if (--stock < 0) {
                throw BadInput(
                    scene_.particles[group].origin,
                    fmt::format("only {} of the {} spheres fit in the fill without overlap", placed, fill.count),
                    "lower count, or enlarge the fill, and check that walls do not cover it; random placing reaches "
                    "about a third of the free volume");
            }
            for (std::size_t axis = 0; axis < 3; ++axis) {
                tried[axis] = uniform(random, fill.region.min[axis] + radius, fill.region.max[axis] - radius);
            }
        } while (blocked.is_blocked(tried) || !is_free(scene_.world.wrap(tried), radius));
        blocked.add_ball(tried, radius + fill.radius_min);
        Sphere& sphere = spheres_[id];
        sphere.radius = radius;
        sphere.position = scene_.world.wrap(tried);
        sphere.velocity = fill.velocity;
        placed_.add(id);
        stock = std::min(stock + tries_earned, most_in_stock);
        ++placed;
    }
}

}  // namespace talus
