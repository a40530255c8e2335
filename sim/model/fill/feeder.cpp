#include "sim/model/fill/feeder.hpp"

#include "sim/geometry/search/sphere_grid.hpp"
#include "sim/model/materials.hpp"
#include "sim/scene/clumps.hpp"

namespace talus {
namespace {

// A batch costs about ten steps, since the lists are rebuilt for it.
constexpr std::int64_t most_steps_between_batches = 200;
constexpr std::int64_t fewest_steps_between_batches = 25;
constexpr int tries_for_sphere = 2000;

double density_of(const Feed& feed, const Scene& scene) { return scene.materials[feed.material].density.value_or(0); }

// The axis along which its spheres leave its region, with the sign of their way; zero if they do not.
Vec3 outflow_of(const Feed& feed, const World& world) {
    const Box box = bounds_of(feed.region);
    Vec3 speeds{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double gain =
            std::copysign(std::sqrt(std::abs(world.gravity[axis]) * box.size()[axis]), world.gravity[axis]);
        speeds[axis] = spans_period(world, box, axis) ? 0 : feed.velocity[axis] + gain;
    }
    const double fastest = std::abs(std::ranges::max(speeds, {}, [](double speed) { return std::abs(speed); }));
    for (double& speed : speeds) speed = fastest > 0 ? std::trunc(speed / fastest) : 0;
    return speeds;
}

// Finds places for the spheres of one feed at one step.
class BatchPlacer {
public:
    BatchPlacer(const World& world, const Feed& feed, const Room& room, Obstacles& obstacles, const SphereGrid& present,
                std::uint64_t stream, const Pose& pose)
        : world_(world),
          pose_(pose),
          room_(room),
          obstacles_(obstacles),
          present_(present),
          stream_(stream),
          outflow_(outflow_of(feed, world)),
          fine_radius_(swell_of(feed.clump) * feed.sizes.max / 2) {}

    // As many of the first as it can. One that finds no room waits with those behind it, or the small would overtake
    // the large.
    std::vector<Sphere> place(std::span<const Sphere> owed) {
        std::vector<Sphere> in_turn = place_in_turn(owed);
        const auto [least, most] = std::ranges::minmax(owed, {}, &Sphere::radius);
        // Small spheres that are strewn first leave no gap for a large one.
        for (std::size_t more = owed.size() - in_turn.size(); more > 0 && most.radius > 1.3 * least.radius; more /= 2) {
            std::vector<Sphere> by_size(owed.begin(),
                                        owed.begin() + static_cast<std::ptrdiff_t>(in_turn.size() + more));
            std::ranges::stable_sort(by_size, std::greater(), &Sphere::radius);
            if (std::vector<Sphere> placed = place_in_turn(by_size); placed.size() == by_size.size()) return placed;
        }
        return in_turn;
    }

private:
    std::vector<Sphere> place_in_turn(std::span<const Sphere> spheres) {
        std::vector<Sphere> placed(spheres.begin(), spheres.end());
        SphereGrid grid(world_, placed);
        std::uint32_t count = 0;
        for (; count < placed.size() && find_place(placed[count], grid); ++count) grid.add(count);
        placed.resize(count);
        return placed;
    }

    bool find_place(Sphere& sphere, const SphereGrid& placed) {
        const Box box = bounds_of(room_.region());
        const auto any = [](std::uint32_t) { return true; };
        for (int tries = 0; tries < tries_for_sphere; ++tries) {
            // Fines start as near to the way out as there is room, which keeps the rest of the region open for stones.
            const double depth = sphere.radius < fine_radius_ ? std::min((tries + 1) / 100.0, 1.0) : 1;
            Vec3& at = sphere.position;
            for (std::size_t axis = 0; axis < 3; ++axis) {
                const double margin = spans_period(world_, box, axis) ? 0 : sphere.radius;
                double share = random_share(stream_, draws_++);
                if (outflow_[axis] != 0) share = share * depth + (outflow_[axis] > 0 ? 1 - depth : 0);
                at[axis] = std::lerp(box.min[axis] + margin, box.max[axis] - margin, share);
            }
            outside_.clear();
            find_boundaries(room_.region(), world_, world_.wrap(at), sphere.radius * (1 - 1e-12), outside_);
            at = world_.wrap(pose_(at));
            if (outside_.empty() && world_.box.contains(at) && !present_.find(at, sphere.radius, any, 1 + 1e-6) &&
                !placed.find(at, sphere.radius, any, 1 + 1e-6) && obstacles_.admit(at, sphere.radius, nullptr) &&
                room_.admits(obstacles_, at))
                return true;
        }
        return false;
    }

    const World& world_;
    Pose pose_;  // of the region
    const Room& room_;
    Obstacles& obstacles_;
    const SphereGrid& present_;
    std::uint64_t stream_;
    Vec3 outflow_;
    double fine_radius_;
    std::uint64_t draws_ = 0;
    std::vector<Boundary> outside_;
};

// With the velocity that the feed has at that point.
Vec3 velocity_from(const Feed& feed, const World& world, const Vec3& point, double time, double span) {
    if (feed.motions.empty()) return feed.velocity;
    const Pose pose = pose_after(feed.motions, time);
    const Vec3 centre = pose(bounds_of(feed.region).centre());
    const Vec3 at = centre + world.separation(point, centre);
    return pose.rotation(feed.velocity) + (pose_after(feed.motions, time + span)(pose.inverse()(at)) - at) * (1 / span);
}

}  // namespace

double expected_count(const Feed& feed, const Scene& scene) {
    const double each = feed.sizes.mean_volume() * density_of(feed, scene);
    const double seconds = feed.seconds_fed(feed.span.clamp(scene.time.end.value_or(feed.span.from + 1)));
    return std::min({feed.rate * seconds / (feed.by_mass ? each : 1), feed.mass.value_or(HUGE_VAL) / each,
                     static_cast<double>(feed.count.value_or(INT64_MAX))});
}

Feeder::Feeder(const Scene& scene) : totals(scene.feeds.size()), scene_(scene) {
    for (const Feed& feed : scene.feeds) {
        rooms_.emplace_back(scene, feed);
        mean_volumes_.push_back(feed.sizes.mean_volume());
    }
}

// By default they come closer at first, so that wherever a run ends, under 1% of what is due has yet to come.
std::int64_t Feeder::last_batch(const Feed& feed, std::int64_t step) const {
    const std::int64_t first = steps_in(feed.span.from);
    if (step <= first || step >= steps_in(feed.span.until)) return std::clamp(step, first, steps_in(feed.span.until));
    std::int64_t every = feed.every ? std::max<std::int64_t>(steps_in(*feed.every), 1) : most_steps_between_batches;
    while (!feed.every && every > fewest_steps_between_batches && 100 * every > step - first) every /= 2;
    return step - (step - first) % every;
}

// What a batch leaves waiting does not wait for the next.
bool Feeder::inserts_at(std::size_t index, std::int64_t step) const {
    const Feed& feed = scene_.feeds[index];
    const std::int64_t batch = last_batch(feed, step);
    const bool retries = totals[index].waiting > 0 && (step - batch) % fewest_steps_between_batches == 0;
    return (step == batch || retries) && is_owed(feed, totals[index], batch);
}

Sphere Feeder::next_of(const Feed& feed, const FeedTotal& total) const {
    return {
        .velocity = feed.velocity,
        .radius = feed.sizes.radius_of(static_cast<std::uint64_t>(total.count), static_cast<std::uint64_t>(feed.seed)),
        .density = density_of(feed, scene_),
        .material = static_cast<std::uint16_t>(feed.material)};
}

// By its rate alone, in spheres or kg.
double Feeder::due_by(const Feed& feed, std::int64_t step) const {
    const FeedPace pace = pace_of(static_cast<std::size_t>(&feed - scene_.feeds.data()));
    if (!feed.rates.empty()) return pace.rate * feed.seconds_fed(seconds_at(step)) + pace.lead;
    return pace.rate * static_cast<double>(step - steps_in(feed.span.from)) * scene_.time.step.value_or(0) + pace.lead;
}

void Feeder::set_rate(std::size_t index, double rate, std::int64_t step) {
    for (std::size_t k = paces.size(); k < scene_.feeds.size(); ++k) paces.push_back({scene_.feeds[k].rate});
    const Feed& feed = scene_.feeds[index];
    const std::int64_t now = std::clamp(step, steps_in(feed.span.from), steps_in(feed.span.until));
    const double due = due_by(feed, now);
    paces[index] = {rate};
    paces[index].lead = due - due_by(feed, now);
}

// A sphere is owed once half of it is, so that the total is never over half a sphere off.
bool Feeder::is_owed(const Feed& feed, const FeedTotal& total, std::int64_t step) const {
    const double mass = total.mass + sphere_mass(next_of(feed, total)) / 2;
    return (feed.by_mass ? mass : static_cast<double>(total.count) + 0.5) <= due_by(feed, step) &&
           mass <= feed.mass.value_or(HUGE_VAL) && total.count < feed.count.value_or(INT64_MAX);
}

// No more than its region could hold.
std::vector<Sphere> Feeder::owed_by(std::size_t index, std::int64_t step) const {
    const Feed& feed = scene_.feeds[index];
    const double most_mass = totals[index].mass + 0.6 * bounds_of(feed.region).volume() * density_of(feed, scene_);
    std::vector<Sphere> owed;
    for (FeedTotal total = totals[index]; is_owed(feed, total, step) && (owed.empty() || total.mass < most_mass);
         ++total.count) {
        Sphere& sphere = owed.emplace_back(next_of(feed, total));
        total.mass += sphere_mass(sphere);
        sphere.temperature = static_cast<float>(feed.temperature.value_or(0));
        sphere.radius *= swell_of(feed.clump);
        if (feed.clump) sphere.clump = static_cast<std::uint32_t>(scene_.bodies.size() + index);
    }
    return owed;
}

// In spheres of the mean size.
double Feeder::count_owed(std::size_t index, std::int64_t step) const {
    const Feed& feed = scene_.feeds[index];
    const FeedTotal& total = totals[index];
    if (!is_owed(feed, total, step)) return 0;
    const double each = mean_volumes_[index] * density_of(feed, scene_);
    const double due = due_by(feed, step);
    return std::clamp(std::min({feed.by_mass ? (due - total.mass) / each : due - static_cast<double>(total.count),
                                (feed.mass.value_or(HUGE_VAL) - total.mass) / each,
                                static_cast<double>(feed.count.value_or(INT64_MAX) - total.count)}),
                      1.0, 1e18);
}

bool Feeder::is_idle_until(std::int64_t step) const {
    for (std::size_t index = 0; index < totals.size(); ++index) {
        if (is_owed(scene_.feeds[index], totals[index], last_batch(scene_.feeds[index], step))) return false;
    }
    return true;
}

Box Feeder::due_at(std::int64_t step) const {
    Box box = Box::none();
    for (std::size_t index = 0; index < totals.size(); ++index) {
        if (!inserts_at(index, step)) continue;
        const Feed& feed = scene_.feeds[index];
        const Pose pose = pose_after(feed.motions, seconds_at(step));
        for (unsigned corner = 0; corner < 8; ++corner) box.include(pose(bounds_of(feed.region).corner(corner)));
    }
    return box;
}

std::vector<Sphere> Feeder::insert(std::int64_t step, std::span<const Sphere> present, Obstacles obstacles) {
    std::vector<Sphere> all(present.begin(), present.end());
    SphereGrid grid(scene_.world, all);
    for (std::uint32_t i = 0; i < all.size(); ++i) grid.add(i);
    for (std::size_t index = 0; index < totals.size(); ++index) {
        if (!inserts_at(index, step)) continue;
        const Feed& feed = scene_.feeds[index];
        FeedTotal& total = totals[index];
        const std::int64_t batch = last_batch(feed, step);
        const auto stream = static_cast<std::uint64_t>(random_share(feed.seed, step * most_feeds + index) * 0x1p53);
        BatchPlacer placer(scene_.world, feed, rooms_[index], obstacles, grid, stream,
                           pose_after(feed.motions, seconds_at(step)));
        for (Sphere& sphere : placer.place(owed_by(index, batch))) {
            sphere.velocity = velocity_from(feed, scene_.world, sphere.position, seconds_at(step), seconds_at(1));
            all.push_back(sphere);
            grid.append(all);
            total.mass += sphere_mass(next_of(feed, total));
            ++total.count;
        }
        total.waiting = std::llround(count_owed(index, batch));
        if (total.waiting == 0) total.on_time_at = step;
    }
    return {all.begin() + std::ssize(present), all.end()};
}

bool Feeder::is_behind(std::size_t index, std::int64_t step, bool run_ends) const {
    const Feed& feed = scene_.feeds[index];
    const FeedTotal& total = totals[index];
    const std::int64_t batch = last_batch(feed, step);
    const double each = mean_volumes_[index] * density_of(feed, scene_);
    const double fed = feed.by_mass ? total.mass / each : static_cast<double>(total.count);
    if (run_ends) {
        const double owed = count_owed(index, batch);
        const bool has_amount = (feed.count || feed.mass) && owed >= count_owed(index, INT64_MAX / 2);
        return owed > (has_amount ? 0 : std::max(0.01 * fed, 1.0));
    }
    // After its end it still has a while for what is waiting.
    const std::int64_t last = steps_in(feed.span.until);
    const std::int64_t grace = std::max(
        {(last - steps_in(feed.span.from)) / 20, most_steps_between_batches, steps_in(feed.every.value_or(0))});
    if (step - last > grace) return true;
    // A stone or a paddle may hold it up for as long as its region takes to clear.
    const double regionful =
        0.3 * volume_of(feed.region, scene_.world) / (mean_volumes_[index] * std::pow(swell_of(feed.clump), 3));
    return count_owed(index, last_batch(feed, batch - 1)) > 0.02 * fed + std::max(regionful, 1.0);
}

std::optional<std::size_t> Feeder::find_behind(std::int64_t step, bool run_ends) const {
    for (std::size_t index = 0; index < totals.size(); ++index) {
        if (totals[index].waiting > 0 && is_behind(index, step, run_ends)) return index;
    }
    return std::nullopt;
}

}  // namespace talus
