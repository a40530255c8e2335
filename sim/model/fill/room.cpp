#include "sim/model/fill/room.hpp"

#include <fmt/core.h>

#include "sim/scene/clumps.hpp"

namespace talus {
namespace {

// Steps by the powers of one over the root of x^4 = x + 1, which covers a box more evenly than random points do.
Vec3 even_point(const Box& box, std::size_t number) {
    constexpr Vec3 step{0.8191725133961645, 0.6710436067037893, 0.5497004779019703};
    Vec3 point{};
    for (std::size_t axis = 0; axis < 3; ++axis)
        point[axis] = box.min[axis] + box.size()[axis] * std::fmod(0.5 + step[axis] * static_cast<double>(number), 1.0);
    return point;
}

// Spread over the time in which it feeds.
std::vector<double> sample_times(const Scene& scene, const Feed& feed) {
    constexpr int count = 16;
    const double from = feed.span.from;
    const double until =
        feed.span.until < HUGE_VAL ? feed.span.until : feed.span.clamp(scene.time.end.value_or(from + 1));
    std::vector<double> times(count);
    // Uneven, so that they do not all meet a turning part in one place.
    for (std::size_t k = 0; k < count; ++k)
        times[k] = std::lerp(from, until, (static_cast<double>(k) + random_share(1, k)) / count);
    return times;
}

// Where the walls and the region are at each.
struct RoomMoments {
    std::vector<WallPoses> walls;
    std::vector<Pose> region;
};

RoomMoments moments_of(const Scene& scene, const Feed& feed) {
    RoomMoments moments;
    for (const double time : sample_times(scene, feed)) {
        moments.walls.push_back(poses_at(scene, time));
        const Pose& pose = moments.region.emplace_back(pose_after(feed.motions, time));
        const Vec3 centre = scene.world.wrap(pose(bounds_of(feed.region).centre()));
        if (!feed.motions.empty() && !scene.world.box.contains(centre))
            throw BadInput(feed.origin,
                           fmt::format("the feed's motion has taken it out of the world at {:.3g} s", time),
                           "enlarge the world, or end the feed or its motion with until");
    }
    return moments;
}

FillSample spots_in(const Scene& scene, const Region& region, double radius, RoomMoments moments) {
    constexpr std::size_t points = 4096;
    constexpr std::size_t fewest_spots = 32;
    const Box bounds = bounds_of(region);
    FillSample sample{Box::none(), std::move(moments.walls)};
    for (const Pose& pose : moments.region) {
        for (unsigned corner = 0; corner < 8; ++corner) sample.bounds.include(pose(bounds.corner(corner)));
    }
    std::vector<Boundary> outside;
    // A narrow vessel has few places for a whole grain.
    for (const double clearance : {0.99 * radius, 0.0}) {
        if (sample.spots.size() >= fewest_spots) break;
        const Vec3 margin{clearance, clearance, clearance};
        const std::size_t count = sample.moments.size();
        for (std::size_t moment = 0; moment < count; ++moment) {
            Obstacles walls(scene, sample.moments[moment], {scene.world, {}, {}});
            for (std::size_t k = moment * points / count; k < (moment + 1) * points / count; ++k) {
                const Vec3 own = even_point({bounds.min + margin, bounds.max - margin}, k);
                const Vec3 point = moments.region[moment](own);
                outside.clear();
                find_boundaries(region, scene.world, scene.world.wrap(own), clearance * (1 - 1e-12), outside);
                if (outside.empty() && walls.admit(scene.world.wrap(point), clearance, nullptr))
                    sample.spots.push_back({point, moment});
            }
        }
    }
    return sample;
}

template <class Source>
Interiors interiors_for(const Scene& scene, const Source& source, RoomMoments moments, const Origin& origin,
                        const char* what) {
    const double swell = swell_of(source.clump);
    check_region(scene.world, source.region, {swell * source.sizes.min, swell * source.sizes.max}, origin, what);
    const FillSample sample = spots_in(scene, source.region, swell * source.sizes.min, std::move(moments));
    Interiors interiors(scene, sample, origin);
    const auto is_free = [&](const FillSample::FluidPosition& spot) {
        return interiors.admit(sample.moments[spot.moment], spot.point);
    };
    if (source.count != 0 && std::ranges::none_of(sample.spots, is_free))
        throw BadInput(origin,
                       fmt::format("all of the {} is behind a plane or within a solid part or the ground", what),
                       "move it, and check which way the planes face");
    return interiors;
}

}  // namespace

Room::Room(const Scene& scene, const FilledSpheres& fill, const Origin& origin)
    : scene_(scene),
      region_(fill.region),
      interiors_(interiors_for(scene, fill, {{poses_at_start(scene)}, {Pose{}}}, origin, "fill")) {}

Room::Room(const Scene& scene, const Feed& feed)
    : scene_(scene),
      region_(feed.region),
      interiors_(interiors_for(scene, feed, moments_of(scene, feed), feed.origin, "feed")) {}

double Room::volume(std::size_t points) const {
    const double whole = volume_of(region_, scene_.world);
    const Box box = bounds_of(region_);
    Obstacles walls = Obstacles::walls_at_start(scene_);
    bool is_cut = !interiors_.admit_all();
    for (unsigned corner = 0; corner < 8; ++corner) is_cut = is_cut || !walls.admit(box.corner(corner), 0, nullptr);
    if (!is_cut) return whole;
    double within = 0;
    double free = 0;
    for (std::size_t k = 0; k < points; ++k) {
        const Vec3 point = even_point(box, k);
        if (!contains(region_, scene_.world, point)) continue;
        ++within;
        if (walls.admit(point, 0, nullptr) && admits(walls, point)) ++free;
    }
    return free == within ? whole : whole * free / within;
}

}  // namespace talus
