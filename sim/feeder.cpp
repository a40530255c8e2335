#include "sim/feeder.hpp"

#include <fmt/core.h>

#include "sim/dem/materials.hpp"
#include "sim/scene/clumps.hpp"
#include "sim/search/sphere_grid.hpp"
#include "sim/words.hpp"

namespace talus {
namespace {

// A batch costs about ten steps, since the lists are rebuilt for it.
constexpr std::int64_t steps_between_batches = 200;
constexpr int tries_for_sphere = 200;

double mean_mass(const Feed& feed, const Scene& scene) {
    return feed.sizes.mean_volume() * scene.materials[feed.material].density.value_or(0);
}

}  // namespace

double expected_count(const Feed& feed, const Scene& scene) {
    const double each = mean_mass(feed, scene);
    const double seconds = feed.span.clamp(scene.time.end.value_or(feed.span.from + 1)) - feed.span.from;
    return std::min({feed.rate * seconds / (feed.by_mass ? each : 1), feed.mass.value_or(HUGE_VAL) / each,
                     static_cast<double>(feed.count.value_or(INT64_MAX))});
}

bool Feeder::has_batch(const Feed& feed, std::int64_t step) const {
    const std::int64_t first = steps_in(feed.span.from, duration());
    const std::int64_t last = steps_in(feed.span.until, duration());
    const std::int64_t every =
        feed.every ? std::max<std::int64_t>(steps_in(*feed.every, duration()), 1) : steps_between_batches;
    return step > first && step <= last && ((step - first) % every == 0 || step == last);
}

Sphere Feeder::next_of(const Feed& feed, const FeedTotal& total) const {
    return {
        .velocity = feed.velocity,
        .radius = feed.sizes.radius_of(static_cast<std::uint64_t>(total.count), static_cast<std::uint64_t>(feed.seed)),
        .density = scene_.materials[feed.material].density.value_or(0),
        .material = static_cast<std::uint16_t>(feed.material)};
}

// A sphere is owed once half of it is, so that the total is never over half a sphere off.
bool Feeder::is_owed(const Feed& feed, const FeedTotal& total, std::int64_t step) const {
    const double mass = total.mass + sphere_mass(next_of(feed, total)) / 2;
    const double due = feed.rate * static_cast<double>(step - steps_in(feed.span.from, duration())) * duration();
    return (feed.by_mass ? mass : static_cast<double>(total.count) + 0.5) <= due &&
           mass <= feed.mass.value_or(HUGE_VAL) && total.count < feed.count.value_or(INT64_MAX);
}

Box Feeder::due_at(std::int64_t step) const {
    Box box = Box::none();
    for (std::size_t index = 0; index < totals.size(); ++index) {
        const Feed& feed = scene_.feeds[index];
        if (!has_batch(feed, step) || !is_owed(feed, totals[index], step)) continue;
        box.include(bounds_of(feed.region).min);
        box.include(bounds_of(feed.region).max);
    }
    return box;
}

std::vector<Sphere> Feeder::insert(std::int64_t step, std::vector<Sphere> present, Obstacles obstacles, Notes& notes) {
    const auto before = static_cast<std::ptrdiff_t>(present.size());
    SphereGrid grid(scene_.world, present);
    for (std::uint32_t i = 0; i < present.size(); ++i) grid.add(i);
    for (std::size_t index = 0; index < totals.size(); ++index) {
        const Feed& feed = scene_.feeds[index];
        FeedTotal& total = totals[index];
        if (!has_batch(feed, step)) continue;
        const Box box = bounds_of(feed.region);
        const auto stream = static_cast<std::uint64_t>(random_share(feed.seed, step * most_feeds + index) * 0x1p53);
        std::uint64_t draws = 0;
        // A sphere that finds no room waits with those behind it, or the small would overtake the large.
        for (int tries = 0; tries < tries_for_sphere && is_owed(feed, total, step); ++tries) {
            Sphere sphere = next_of(feed, total);
            const double mass = sphere_mass(sphere);
            sphere.radius *= swell_of(feed.clump);
            if (feed.clump) sphere.clump = static_cast<std::uint32_t>(scene_.bodies.size() + index);
            for (std::size_t axis = 0; axis < 3; ++axis) {
                const double margin = spans_period(scene_.world, box, axis) ? 0 : sphere.radius;
                sphere.position[axis] =
                    std::lerp(box.min[axis] + margin, box.max[axis] - margin, random_share(stream, draws++));
            }
            sphere.position = scene_.world.wrap(sphere.position);
            const auto any = [](std::uint32_t) { return true; };
            if (grid.find(sphere.position, sphere.radius, any, 1 + 1e-6) ||
                !obstacles.admit(sphere.position, sphere.radius, &feed.region))
                continue;
            present.push_back(sphere);
            grid.append(present);
            ++total.count;
            total.mass += mass;
            tries = -1;
        }
        note_backlog(index, step, notes);
    }
    return {present.begin() + before, present.end()};
}

void Feeder::note_backlog(std::size_t index, std::int64_t step, Notes& notes) {
    const Feed& feed = scene_.feeds[index];
    FeedTotal& total = totals[index];
    total.waiting = 0;
    if (!is_owed(feed, total, step)) return;
    const double seconds = static_cast<double>(step - steps_in(feed.span.from, duration())) * duration();
    const double done = feed.by_mass ? total.mass : static_cast<double>(total.count);
    const double each = mean_mass(feed, scene_);
    const double waiting = std::min({(feed.rate * seconds - done) / (feed.by_mass ? each : 1),
                                     (feed.mass.value_or(HUGE_VAL) - total.mass) / each,
                                     static_cast<double>(feed.count.value_or(INT64_MAX / 2) - total.count)});
    total.waiting = std::max<std::int64_t>(std::llround(waiting), 1);
    // One that misses a single batch catches up in the next.
    const bool lags =
        waiting > 0.02 * static_cast<double>(total.count) || step == steps_in(feed.span.until, duration());
    if (!lags || std::exchange(total.has_lagged, 1) != 0) return;
    notes.push_back(
        fmt::format("{}: the feed{} cannot keep its rate of {:g} {}: at {:g} s its region is full, and {} spheres are "
                    "waiting; enlarge the "
                    "region, give the spheres a velocity that carries them out of it, or lower the rate",
                    feed.origin.text(), feed.name.empty() ? "" : fmt::format(" {}", in_quotes(feed.name)), feed.rate,
                    feed.by_mass ? "kg/s" : "spheres a second", static_cast<double>(step) * duration(), total.waiting));
}

}  // namespace talus
