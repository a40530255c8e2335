#include "sim/scene/fill.hpp"

#include <fmt/core.h>

#include <bit>
#include <numbers>
#include <numeric>
#include <random>
#include <utility>

namespace talus {
namespace {

constexpr std::uint32_t no_sphere = UINT32_MAX;
// Keeps spheres apart after their radii have been rounded to single precision.
constexpr double clearance = 1 + 1e-6;

std::size_t hash_cell(const std::array<std::int64_t, 3>& cell) {
    const auto row = static_cast<std::uint64_t>(cell[1]) * 0x9e3779b97f4a7c15U +
                     static_cast<std::uint64_t>(cell[2]) * 0xc2b2ae3d27d4eb4fU;
    return (row >> 24U) + static_cast<std::uint64_t>(cell[0]);
}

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

Occupancy::Occupancy(const World& world, std::span<const Sphere> spheres)
    : world_(world), spheres_(spheres), next_(spheres.size()) {}

std::int64_t Occupancy::cell_along(const Level& level, std::size_t axis, double coordinate) const {
    return static_cast<std::int64_t>(std::floor((coordinate - world_.box.min[axis]) * level.per_cell[axis]));
}

void Occupancy::link(Level& level, std::uint32_t id) {
    Cell cell{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        cell[axis] =
            std::clamp<std::int64_t>(cell_along(level, axis, spheres_[id].position[axis]), 0, level.cells[axis] - 1);
    }
    next_[id] = std::exchange(level.heads[hash_cell(cell) & (level.heads.size() - 1)], id);
}

void Occupancy::add(std::uint32_t id) {
    const int octave = std::ilogb(spheres_[id].radius);
    Level& level = levels_[octave];
    level.largest_radius = std::max(level.largest_radius, spheres_[id].radius);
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

bool Occupancy::touches(std::uint32_t id, const Vec3& position, double radius) const {
    const double reach = (spheres_[id].radius + radius) * clearance;
    double squared = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        double way = std::abs(spheres_[id].position[axis] - position[axis]);
        if (world_.periodic[axis]) way = std::min(way, world_.box.max[axis] - world_.box.min[axis] - way);
        squared += way * way;
    }
    return squared < reach * reach;
}

bool Occupancy::overlaps_in(const Level& level, const Vec3& position, double radius) const {
    const double reach = (radius + level.largest_radius) * clearance;
    Cell low{};
    Cell high{};
    double cells = 1;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        low[axis] = cell_along(level, axis, position[axis] - reach);
        high[axis] = cell_along(level, axis, position[axis] + reach);
        cells *= static_cast<double>(high[axis] - low[axis] + 1);
    }
    if (cells > static_cast<double>(level.ids.size())) {
        return std::ranges::any_of(level.ids, [&](std::uint32_t id) { return touches(id, position, radius); });
    }
    // Wrapping along an axis that is not periodic only adds candidates.
    const auto wrapped = [&](std::size_t axis, std::int64_t cell) {
        const std::int64_t count = level.cells[axis];
        return cell >= 0 && cell < count ? cell : (cell % count + count) % count;
    };
    for (std::int64_t z = low[2]; z <= high[2]; ++z) {
        for (std::int64_t y = low[1]; y <= high[1]; ++y) {
            for (std::int64_t x = low[0]; x <= high[0]; ++x) {
                const std::size_t bin =
                    hash_cell({wrapped(0, x), wrapped(1, y), wrapped(2, z)}) & (level.heads.size() - 1);
                for (std::uint32_t id = level.heads[bin]; id != no_sphere; id = next_[id]) {
                    if (touches(id, position, radius)) return true;
                }
            }
        }
    }
    return false;
}

bool Occupancy::overlaps(const Vec3& position, double radius) const {
    return std::ranges::any_of(levels_, [&](const auto& level) { return overlaps_in(level.second, position, radius); });
}

Filler::Filler(const Scene& scene, std::span<Sphere> spheres)
    : scene_(scene), spheres_(spheres), occupancy_(scene.world, spheres) {
    for (std::uint32_t id = 0; id < spheres.size(); ++id) {
        if (spheres[id].radius > 0) occupancy_.add(id);
    }
}

bool Filler::is_free(const Vec3& position, double radius) const {
    const auto is_clear = [&](const Wall& wall) {
        return std::visit([&](const auto& shape) { return distance_to(scene_.world, shape, position); }, wall.shape) >=
               radius * (1 - 1e-12);
    };
    return std::ranges::all_of(scene_.walls, is_clear) && !occupancy_.overlaps(position, radius);
}

void Filler::fill(std::size_t group, std::size_t first_id) {
    const auto& fill = std::get<FilledSpheres>(scene_.particles[group].source);
    check_region(scene_.world, scene_.particles[group], fill);
    const auto seed = static_cast<std::uint64_t>(fill.seed);
    std::seed_seq seeds{seed, seed >> 32U, std::uint64_t{group}};
    std::mt19937_64 random(seeds);

    std::vector<std::uint32_t> order(static_cast<std::size_t>(fill.count));
    std::iota(order.begin(), order.end(), static_cast<std::uint32_t>(first_id));
    for (const std::uint32_t id : order) spheres_[id].radius = uniform(random, fill.radius_min, fill.radius_max);
    std::ranges::stable_sort(order, std::greater(), [&](std::uint32_t id) { return spheres_[id].radius; });

    // Each sphere earns tries, and a limited stock of them is kept: a jam ends the search soon.
    constexpr std::int64_t tries_earned = 400;
    constexpr std::int64_t most_in_stock = 1'000'000;
    std::int64_t stock = most_in_stock;
    std::size_t placed = 0;
    for (const std::uint32_t id : order) {
        Sphere& sphere = spheres_[id];
        do {
            if (--stock < 0) {
                throw BadInput(
                    scene_.particles[group].origin,
                    fmt::format("only {} of the {} spheres fit in the fill without overlap", placed, fill.count),
                    "lower count, or enlarge the fill; random placing reaches about a third of the free volume");
            }
            for (std::size_t axis = 0; axis < 3; ++axis) {
                sphere.position[axis] =
                    uniform(random, fill.region.min[axis] + sphere.radius, fill.region.max[axis] - sphere.radius);
            }
            sphere.position = scene_.world.wrap(sphere.position);
        } while (!is_free(sphere.position, sphere.radius));
        sphere.velocity = fill.velocity;
        occupancy_.add(id);
        stock = std::min(stock + tries_earned, most_in_stock);
        ++placed;
    }
}

}  // namespace talus
