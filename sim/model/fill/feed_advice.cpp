#include "sim/model/fill/feed_advice.hpp"

#include <fmt/format.h>

#include "sim/core/suggestion.hpp"
#include "sim/core/words.hpp"
#include "sim/scene/clumps.hpp"

namespace talus {
namespace {

// A rehearsal has no collisions, so it has to manage this much more than the feed will be asked for.
constexpr double rehearsal_margin = 1.5;

double seconds_fed(const Scene& scene, const Feed& feed) {
    return feed.span.clamp(scene.time.end.value_or(HUGE_VAL)) - feed.span.from;
}

// The longest that a sphere in free flight stays in the region.
double clearing_time(const Scene& scene, const Feed& feed) {
    const Box box = bounds_of(feed.region);
    double least = HUGE_VAL;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double size = box.size()[axis];
        const double pull = scene.gravity_at(feed.span.from)[axis];
        const double speed = pull < 0 ? -feed.velocity[axis] : feed.velocity[axis];
        const double gain = 2 * std::abs(pull) * size;
        if (spans_period(scene.world, box, axis) || (speed == 0 && pull == 0)) continue;
        const bool outruns = speed < 0 && speed * speed > gain;
        least = std::min(
            least,
            2 * size / (outruns ? std::sqrt(speed * speed - gain) - speed : std::sqrt(speed * speed + gain) + speed));
    }
    return least;
}

bool passes_rehearsal(const Scene& real, Feed feed, double real_step, double margin) {
    constexpr double most_steps = 5000;
    const double seconds =
        std::min(std::max(8 * clearing_time(real, feed), 3 * feed.every.value_or(0)), seconds_fed(real, feed));
    if (!(seconds < HUGE_VAL)) return false;
    feed.rate *= margin;
    feed.rates = {};
    Scene scene;
    scene.world = real.world;
    scene.materials = real.materials;
    scene.walls = real.walls;
    scene.time = real.time;
    scene.feeds = {feed};
    const double step = std::max(real_step, seconds / most_steps);
    scene.time.step = step;
    const Vec3 gravity = real.gravity_at(feed.span.from);
    Feeder feeder(scene);
    std::vector<Sphere> flying;
    const std::int64_t first = steps_in(feed.span.from, step);
    const std::int64_t last = first + steps_in(seconds, step);
    for (std::int64_t now = first + 1, moved_at = first; now <= last; ++now) {
        const Box box = feeder.due_at(now);
        if (box.is_none()) continue;
        const double time = static_cast<double>(now - std::exchange(moved_at, now)) * step;
        for (Sphere& sphere : flying) {
            sphere.position = scene.world.wrap(sphere.position + (sphere.velocity + gravity * (time / 2)) * time);
            sphere.velocity = sphere.velocity + gravity * time;
        }
        std::erase_if(flying, [&](const Sphere& sphere) { return !reaches_into(box, scene.world, sphere); });
        const Obstacles walls(scene, poses_at(scene, static_cast<double>(now) * step), {scene.world, {}, {}});
        std::ranges::copy(feeder.insert(now, flying, walls), std::back_inserter(flying));
        if (feeder.find_behind(now, false)) return false;
    }
    return !feeder.find_behind(last, true);
}

// The speed at which a third of the region's section would carry its rate.
double speed_for_rate(const Scene& scene, const Feed& feed, const Vec3& way) {
    const Vec3 size = bounds_of(feed.region).size();
    const double depth = dot(size, {std::abs(way[0]), std::abs(way[1]), std::abs(way[2])});
    const double each =
        feed.by_mass ? 1 / scene.materials[feed.material].density.value_or(0) : feed.sizes.mean_volume();
    return 3 * feed.rate * each * depth / volume_of(feed.region, scene.world);
}

std::optional<Vec3> velocity_that_works(const Scene& scene, Feed feed, double step) {
    const Vec3 gravity = scene.gravity_at(feed.span.from);
    const Vec3 way = unit(length(feed.velocity) > 0 ? feed.velocity : length(gravity) > 0 ? gravity : Vec3{0, 0, -1});
    double speed = std::max(1.2 * length(feed.velocity), speed_for_rate(scene, feed, way));
    for (int tries = 0; tries < 12 && speed * step < 0.1 * feed.sizes.min; ++tries, speed *= 1.3) {
        for (std::size_t axis = 0; axis < 3; ++axis)
            feed.velocity[axis] =
                way[axis] == 0 ? 0 : std::copysign(cut_to_two_digits(std::abs(way[axis]) * speed), way[axis]);
        if (passes_rehearsal(scene, feed, step, rehearsal_margin)) return feed.velocity;
    }
    return std::nullopt;
}

std::optional<double> rate_that_works(const Scene& scene, Feed feed, double step) {
    for (int tries = 0; tries < 60; ++tries) {
        feed.rate = cut_to_two_digits(0.7 * feed.rate);
        if (passes_rehearsal(scene, feed, step, rehearsal_margin)) return feed.rate;
    }
    return std::nullopt;
}

std::string cures_for_slow_flow(const Scene& scene, const Feed& feed, double step) {
    std::string cures;
    if (const std::optional<Vec3> velocity = velocity_that_works(scene, feed, step))
        cures += fmt::format("give it velocity = [{:g}], or ", fmt::join(*velocity, ", "));
    if (const std::optional<double> rate = rate_that_works(scene, feed, step))
        cures += fmt::format("lower it to {} = {:g}, or ", feed.by_mass ? "mass_rate" : "count_rate", *rate);
    return cures + "widen its region across the flow";
}

std::string cannot_keep_rate(const Feed& feed) {
    return fmt::format("the feed{} cannot keep its rate of {:g} {}",
                       feed.name.empty() ? "" : fmt::format(" {}", in_quotes(feed.name)), feed.rate,
                       feed.by_mass ? "kg/s" : "spheres a second");
}

}  // namespace

void check_feed_rates(const Scene& scene, double step) {
    // Any of these may sweep the region faster than its spheres would fall.
    if (!scene.fluids.empty() || scene.has_solids() || !scene.continua.empty() || !scene.gravity_table.empty() ||
        std::ranges::any_of(scene.walls, [](const Wall& wall) { return !wall.motions.empty(); }))
        return;
    for (const Feed& feed : scene.feeds) {
        if (!scene.time.end || !feed.motions.empty()) continue;
        const Box box = bounds_of(feed.region);
        double swept = box.volume();
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const double size = box.size()[axis];
            const double speed =
                std::sqrt(std::pow(feed.velocity[axis], 2) + 2 * std::abs(scene.world.gravity[axis]) * size);
            swept += box.volume() / size * speed * seconds_fed(scene, feed);
        }
        if (expected_count(feed, scene) * feed.sizes.mean_volume() <= 0.74 * swept) continue;
        throw BadInput(feed.origin, cannot_keep_rate(feed) + ": its spheres would leave its region too slowly",
                       cures_for_slow_flow(scene, feed, step));
    }
}

std::string describe_lag(const Scene& scene, const Feed& feed, const FeedTotal& total, std::int64_t step) {
    const double duration = scene.time.step.value_or(0);
    const std::string state =
        fmt::format("{}: {}: at {:g} s it has fed {} spheres of {:.4g} kg, and {} are waiting", feed.origin.text(),
                    cannot_keep_rate(feed), time_at(step, duration), total.count, total.mass, total.waiting);
    const double kept_for = static_cast<double>(total.on_time_at) * duration - feed.span.from;
    const bool was_steady = kept_for > 3 * clearing_time(scene, feed);
    const bool is_ample = passes_rehearsal(scene, feed, duration, rehearsal_margin);
    if (!is_ample && !(was_steady && passes_rehearsal(scene, feed, duration, 1)))
        return state + ", since they leave its region too slowly; " + cures_for_slow_flow(scene, feed, duration);
    const std::string stop = kept_for > 0 ? fmt::format("stop it with until = {:.9g}, or ",
                                                        feed.span.from + cut_to_two_digits(0.9 * kept_for))
                                          : "";
    return fmt::format(
        "{}, since grains, a wall or a fluid keep its region from clearing; {}move the region clear of them{}", state,
        stop, is_ample ? "" : "; if nothing is in its way, " + cures_for_slow_flow(scene, feed, duration));
}

}  // namespace talus
