#include "sim/model/fill/fill.hpp"

#include <fmt/core.h>

#include "sim/core/suggestion.hpp"
#include "sim/model/fill/blocked_space.hpp"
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

FillPlan::FillPlan(const Scene& scene, std::size_t group)
    : group(group),
      fill(std::get<FilledSpheres>(scene.particles[group].source)),
      room(scene, fill, scene.particles[group].origin),
      count(static_cast<std::size_t>(fill.count)) {
    const double free = room.volume(fill.solid_fraction ? 1U << 18U : 1U << 12U);
    double volume = static_cast<double>(count) * fill.sizes.mean_volume();
    if (fill.mass || fill.solid_fraction) {
        const double density = scene.materials[scene.particles[group].material].density.value_or(0);
        volume = fill.mass ? *fill.mass / density : free * fill.solid_fraction.value_or(0);
        weighed = fill.sizes.weigh_out(volume);
        count = weighed.size();
    }
    if (count == 0 && fill.count > 0)
        throw BadInput(scene.particles[group].origin, "the walls leave too little of the fill for one sphere",
                       "enlarge it, or move it clear of them");
    share = count == 0 ? 0 : volume * std::pow(swell_of(fill.clump), 3) / std::max(free, 1e-4 * volume);
}

Filler::Filler(const Scene& scene, std::size_t count, bool is_frugal)
    : scene_(scene),
      is_frugal_(is_frugal),
      obstacles_(scene, poses_at_start(scene), SolidObstacles::at_start(scene)),
      placed_(scene.world, count) {}

bool Filler::push_all_apart() {
    std::vector<Ball> all(placed_.size());
    for (std::uint32_t id = 0; id < all.size(); ++id) all[id] = at(id);
    placed_ = SphereGrid(scene_.world, 0);
    if (!push_apart(scene_.world, obstacles_, generated_, all)) return false;
    placed_ = SphereGrid(scene_.world, all.size());
    for (std::uint32_t id = 0; id < all.size(); ++id) {
        if (all[id].radius > 0) add(id, all[id]);
    }
    return true;
}

Filler::Order Filler::place_apart(const FillPlan& plan, Order order, std::mt19937_64& random) {
    const FilledSpheres& fill = plan.fill;
    // Each sphere earns tries, and a limited stock of them is kept: a jam ends the search soon.
    constexpr std::int64_t tries_earned = 400;
    constexpr std::int64_t most_in_stock = 1'000'000;
    std::int64_t stock = most_in_stock;
    const Box box = bounds_of(fill.region);
    const Region* region = std::holds_alternative<Box>(fill.region) ? nullptr : &fill.region;
    BlockedSpace blocked(box, order.size() * (is_frugal_ ? 10 : 40));
    for (; !order.empty(); order = order.subspan(1)) {
        const auto [radius, id] = order.front();
        Vec3 tried{};
        // The margin keeps spheres apart after their radii have been rounded to single precision.
        do {
            if (--stock < 0) return order;
            for (std::size_t axis = 0; axis < 3; ++axis)
                tried[axis] = uniform(random, box.min[axis] + radius, box.max[axis] - radius);
        } while (blocked.is_blocked(tried) || placed_.find(scene_.world.wrap(tried), radius, any, 1 + 1e-6) ||
                 !obstacles_.admit(scene_.world.wrap(tried), radius, region) || !plan.room.admits(obstacles_, tried));
        blocked.add_ball(tried, radius + fill.sizes.min);
        add(id, {scene_.world.wrap(tried), radius});
        stock = std::min(stock + tries_earned, most_in_stock);
    }
    return order;
}

// Each takes the first place where it overlaps little. An even start is what makes the packing quick.
bool Filler::place_crowded(const FillPlan& plan, Order order, std::mt19937_64& random) {
    const FilledSpheres& fill = plan.fill;
    constexpr int most_tries = 100'000;
    const Box box = bounds_of(fill.region);
    for (const auto& [radius, id] : order) {
        Vec3 tried{};
        double kept_apart = 0.9;
        for (int tries = 0;; ++tries) {
            if (tries == most_tries) return false;
            for (std::size_t axis = 0; axis < 3; ++axis) tried[axis] = uniform(random, box.min[axis], box.max[axis]);
            tried = scene_.world.wrap(tried);
            if (placed_.find(tried, radius, any, kept_apart)) {
                kept_apart *= 0.99;
            } else if (obstacles_.admit(tried, 0.8 * radius, &fill.region) && plan.room.admits(obstacles_, tried)) {
                break;
            }
        }
        add(id, {tried, radius});
    }
    return true;
}

bool Filler::fill(const FillPlan& plan, std::size_t first_id) {
    const FilledSpheres& fill = plan.fill;
    // Equal spheres jam at 38% of the volume when placed at random and at 64% when packed; a wide spread jams later.
    const bool narrow = fill.sizes.max < 1.3 * fill.sizes.min;
    if (plan.count > 8 && plan.share > (narrow ? 0.66 : 0.85)) return false;
    const auto seed = static_cast<std::uint64_t>(fill.seed);
    std::seed_seq seeds{seed, seed >> 32U, std::uint64_t{plan.group}};
    std::mt19937_64 random(seeds);

    // The largest first, and of equals the lowest id.
    std::vector<std::pair<double, std::uint32_t>> order(plan.count);
    for (std::size_t k = 0; k < order.size(); ++k) {
        const double radius = !plan.weighed.empty()                   ? plan.weighed[k]
                              : fill.sizes.law == Sizes::Law::uniform ? uniform(random, fill.sizes.min, fill.sizes.max)
                                                                      : fill.sizes.radius_of(k, seed);
        order[k] = {swell_of(fill.clump) * radius, static_cast<std::uint32_t>(first_id + k)};
    }
    std::ranges::stable_sort(order, std::greater(), &std::pair<double, std::uint32_t>::first);
    generated_.push_back({first_id, order.size(), &plan.room});

    const bool crowded = plan.count > 8 && plan.share > (narrow ? 0.42 : 0.75);
    const Order left = crowded ? Order(order) : place_apart(plan, order, random);
    return left.empty() || (place_crowded(plan, left, random) && push_all_apart());
}

void refuse_fill(const Scene& scene, const FillPlan& plan, const std::function<bool(const Scene&)>& fits) {
    constexpr double most_packed_on_trial = 20'000;  // more would take many seconds
    const Origin& origin = scene.particles[plan.group].origin;
    const std::string cause = fmt::format("{} spheres{} would take {:.0f}% of the fill's volume, and do not fit",
                                          plan.count, plan.fill.clump ? " around the clumps" : "", 100 * plan.share);
    Scene trial = scene;
    auto& fill = std::get<FilledSpheres>(trial.particles[plan.group].source);
    const char* key = fill.mass ? "mass" : fill.solid_fraction ? "solid_fraction" : "count";
    const double stated = fill.mass.value_or(fill.solid_fraction.value_or(static_cast<double>(fill.count)));
    std::string denser;
    for (double share = std::min(0.56, 0.93 * plan.share); share > 1e-3 * std::min(plan.share, 1.0);
         share *= share > 0.3 ? 0.88 : 0.7) {
        const double count = static_cast<double>(plan.count) * share / plan.share;
        if (count < 1) break;
        if (share > 0.3 && count > most_packed_on_trial) {
            denser = "; a wide and empty region takes up to about 55%";
            continue;
        }
        double amount = cut_to_two_digits(stated * share / plan.share);
        if (fill.mass) {
            fill.mass = amount;
        } else if (fill.solid_fraction) {
            fill.solid_fraction = amount;
        } else {
            amount = std::floor(amount);
            fill.count = std::llround(amount);
        }
        if (fits(trial))
            throw BadInput(origin, cause,
                           fmt::format("lower {0}, or enlarge the fill: {0} = {1} fits{2}", key, amount, denser));
    }
    throw BadInput(origin, cause, "enlarge the fill, or move it clear of the walls, the bodies and the other spheres");
}

}  // namespace talus
