#include "sim/scene/fill.hpp"

#include <fmt/core.h>

#include "sim/scene/blocked_space.hpp"
#include "sim/scene/clumps.hpp"

namespace talus {
namespace {

// The standard's distributions differ between libraries; its engine does not.
double uniform(std::mt19937_64& random, double low, double high) {
    return low + (high - low) * (static_cast<double>(random() >> 11U) * 0x1p-53);
}

bool any(std::uint32_t /*id*/) { return true; }

}  // namespace

bool has_room(const Scene& scene, Obstacles obstacles, std::span<const Sphere> spheres, const Sphere& sphere) {
    return scene.world.box.clamp(sphere.position) == sphere.position &&
           obstacles.admit(sphere.position, sphere.radius, nullptr) &&
           std::ranges::none_of(spheres, [&](const Sphere& other) {
               return length(scene.world.separation(other.position, sphere.position)) < other.radius + sphere.radius;
           });
}

Filler::Filler(const Scene& scene, std::span<Sphere> spheres)
    : scene_(scene), spheres_(spheres), obstacles_(scene, poses_at_start(scene), SolidObstacles::at_start(scene)) {
    index_spheres();
}

void Filler::index_spheres() {
    placed_.emplace(scene_.world, spheres_);
    for (std::uint32_t id = 0; id < spheres_.size(); ++id) {
        if (spheres_[id].radius > 0) placed_->add(id);
    }
}

void Filler::place(std::uint32_t id, double radius, const Vec3& position, const FilledSpheres& fill) {
    spheres_[id].radius = radius;
    spheres_[id].position = position;
    spheres_[id].velocity = fill.velocity;
    placed_->add(id);
}

Filler::Order Filler::place_apart(const FilledSpheres& fill, Order order, std::mt19937_64& random) {
    // Each sphere earns tries, and a limited stock of them is kept: a jam ends the search soon.
    constexpr std::int64_t tries_earned = 400;
    constexpr std::int64_t most_in_stock = 1'000'000;
    std::int64_t stock = most_in_stock;
    const Box box = bounds_of(fill.region);
    const Region* region = std::holds_alternative<Box>(fill.region) ? nullptr : &fill.region;
    BlockedSpace blocked(box, order.size());
    for (; !order.empty(); order = order.subspan(1)) {
        const auto [radius, id] = order.front();
        Vec3 tried{};
        // The margin keeps spheres apart after their radii have been rounded to single precision.
        do {
            if (--stock < 0) return order;
            for (std::size_t axis = 0; axis < 3; ++axis)
                tried[axis] = uniform(random, box.min[axis] + radius, box.max[axis] - radius);
        } while (blocked.is_blocked(tried) || placed_->find(scene_.world.wrap(tried), radius, any, 1 + 1e-6) ||
                 !obstacles_.admit(scene_.world.wrap(tried), radius, region));
        blocked.add_ball(tried, radius + fill.sizes.min);
        place(id, radius, scene_.world.wrap(tried), fill);
        stock = std::min(stock + tries_earned, most_in_stock);
    }
    return order;
}

// Each takes the first place where it overlaps little. An even start is what makes the packing quick.
bool Filler::place_crowded(const FilledSpheres& fill, Order order, std::mt19937_64& random) {
    constexpr int most_tries = 100'000;
    const Box box = bounds_of(fill.region);
    for (const auto& [radius, id] : order) {
        Vec3 tried{};
        double kept_apart = 0.9;
        for (int tries = 0;; ++tries) {
            if (tries == most_tries) return false;
            for (std::size_t axis = 0; axis < 3; ++axis) tried[axis] = uniform(random, box.min[axis], box.max[axis]);
            tried = scene_.world.wrap(tried);
            if (placed_->find(tried, radius, any, kept_apart)) {
                kept_apart *= 0.99;
            } else if (obstacles_.admit(tried, 0.8 * radius, &fill.region)) {
                break;
            }
        }
        place(id, radius, tried, fill);
    }
    return true;
}

void Filler::fill(std::size_t group, std::size_t first_id) {
    const Origin& origin = scene_.particles[group].origin;
    const auto& fill = std::get<FilledSpheres>(scene_.particles[group].source);
    const double swell = swell_of(fill.clump);
    check_region(scene_.world, fill.region, {swell * fill.sizes.min, swell * fill.sizes.max}, origin, "fill");
    const double each = swell * swell * swell * fill.sizes.mean_volume() / volume_of(fill.region, scene_.world);
    const double share = each * static_cast<double>(fill.count);
    const auto refuse = [&] {
        throw BadInput(
            origin,
            fmt::format("{} spheres{} would take {:.0f}% of the fill's volume, and do not fit", fill.count,
                        fill.clump ? " around the clumps" : "", 100 * share),
            fmt::format("lower count, mass or solid_fraction, or enlarge the fill, and check that walls and other "
                        "spheres leave room; "
                        "in a wide and empty region {:.0f} take 55%",
                        std::max(0.55 / each, 1.0)));
    };
    // Equal spheres jam at 38% of the volume when placed at random and at 64% when packed; a wide spread jams later.
    const bool narrow = fill.sizes.max < 1.3 * fill.sizes.min;
    if (fill.count > 8 && share > (narrow ? 0.66 : 0.85)) refuse();
    const auto seed = static_cast<std::uint64_t>(fill.seed);
    std::seed_seq seeds{seed, seed >> 32U, std::uint64_t{group}};
    std::mt19937_64 random(seeds);

    // The largest first, and of equals the lowest id.
    std::vector<std::pair<double, std::uint32_t>> order(static_cast<std::size_t>(fill.count));
    for (std::size_t k = 0; k < order.size(); ++k) {
        order[k] = {swell * (fill.sizes.law == Sizes::Law::uniform ? uniform(random, fill.sizes.min, fill.sizes.max)
                                                                   : fill.sizes.radius_of(k, seed)),
                    static_cast<std::uint32_t>(first_id + k)};
    }
    std::ranges::stable_sort(order, std::greater(), &std::pair<double, std::uint32_t>::first);
    generated_.push_back({first_id, order.size(), &fill.region});

    const bool crowded = fill.count > 8 && share > (narrow ? 0.42 : 0.75);
    const Order left = crowded ? Order(order) : place_apart(fill, order, random);
    if (left.empty()) return;
    if (!place_crowded(fill, left, random) || !push_apart(scene_.world, obstacles_, generated_, spheres_)) refuse();
    index_spheres();
}

}  // namespace talus
