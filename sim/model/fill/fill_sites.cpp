#include "sim/model/fill/fill_sites.hpp"

#include "sim/model/fill/fluid_fill.hpp"
#include "sim/model/fill/interiors.hpp"

namespace talus {
namespace {

// In spacings. A site of a lattice that fits its walls is half of one from them.
constexpr double clearance = 0.35;
// Nearer sites are dropped. Dropping all within the clearance would lose their volume along every curved wall.
constexpr double least_gap = 0.02;

}  // namespace

FillSites::Index FillSites::counts_for(const Box& box, double spacing) {
    Index counts{};
    for (std::size_t axis = 0; axis < 3; ++axis) counts[axis] = std::llround(std::max(box.size()[axis] / spacing, 0.0));
    return counts;
}

FillSites::FillSites(const Scene& scene, const Box& box, double spacing, const Index& counts)
    : scene_(scene),
      box_(box),
      spacing_(spacing),
      counts_(counts),
      taken_(static_cast<std::size_t>(counts_[0] * counts_[1] * counts_[2]), 1) {
    for (std::size_t axis = 0; axis < 3; ++axis)
        pitch_[axis] = box.size()[axis] / static_cast<double>(std::max<std::int64_t>(counts_[axis], 1));
}

FillSites::Index FillSites::index_of(std::size_t site) const {
    const auto number = static_cast<std::int64_t>(site);
    return {number / counts_[2] % counts_[0], number / counts_[2] / counts_[0], number % counts_[2]};
}

Vec3 FillSites::position_of(const Index& index) const {
    Vec3 position = box_.min;
    for (std::size_t axis = 0; axis < 3; ++axis)
        position[axis] += (static_cast<double>(index[axis]) + 0.5) * pitch_[axis];
    return position;
}

Vec3 FillSites::place_of(const Vec3& point) const {
    Vec3 place = box_.size() * 0.5 + scene_.world.separation(point, box_.centre());
    for (std::size_t axis = 0; axis < 3; ++axis) place[axis] = place[axis] / pitch_[axis] - 0.5;
    return place;
}

std::optional<std::size_t> FillSites::site_at(Index index) const {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (index[axis] >= 0 && index[axis] < counts_[axis]) continue;
        if (!spans_period(scene_.world, box_, axis)) return std::nullopt;
        index[axis] = (index[axis] % counts_[axis] + counts_[axis]) % counts_[axis];
    }
    return static_cast<std::size_t>((index[1] * counts_[0] + index[0]) * counts_[2] + index[2]);
}

std::vector<std::uint8_t> FillSites::inside_of(const Wall& wall) {
    const Shells shells(wall, scene_.world);
    if (wall.from > 0 || shells.size() == 0) return {};
    const Pose pose = pose_at(wall, 0);
    std::vector<std::uint8_t> inside(taken_.size());
    for_each_taken([&](std::size_t site, const Vec3& point) { inside[site] = shells.around(pose, point).size() % 2; });
    return inside;
}

void FillSites::keep_held_by(std::size_t vessel) {
    enum State : std::uint8_t { held, at_wall, spilt };
    Obstacles obstacles = Obstacles::walls_at_start(scene_);
    // No way from a site to the next crosses a wall without one of the two being this near.
    const double near = 0.501 * std::ranges::max(pitch_);
    std::vector<State> states(taken_.size(), held);
    for_each_taken([&](std::size_t site, const Vec3& point) {
        states[site] = obstacles.near(point, near, nullptr).empty() ? held : at_wall;
    });
    const auto for_each_side = [&](std::size_t site, const auto& visit) {
        for (std::size_t side = 0; side < 6; ++side) {
            Index next = index_of(site);
            next[side / 2] += side % 2 == 0 ? -1 : 1;
            if (side < 5 || next[2] < counts_[2]) visit(site_at(next));
        }
    };
    std::vector<std::size_t> front;
    const auto spill = [&](std::optional<std::size_t> site) {
        if (!site || states[*site] != held) return;
        states[*site] = spilt;
        front.push_back(*site);
    };
    for (std::size_t site = 0; site < states.size(); ++site)
        for_each_side(site, [&](std::optional<std::size_t> next) { spill(next ? std::nullopt : std::optional(site)); });
    while (!front.empty()) {
        const std::size_t site = front.back();
        front.pop_back();
        for_each_side(site, spill);
    }
    // A vessel with thick walls is a closed mesh, and holds its own inside too.
    const std::vector<std::uint8_t> inside = inside_of(scene_.walls[vessel]);
    bool thick = false;
    for (std::size_t site = 0; site < inside.size(); ++site)
        thick = thick || (states[site] == held && inside[site] == 0);
    for (std::size_t site = 0; thick && site < inside.size(); ++site)
        states[site] = inside[site] != 0 ? spilt : states[site];
    for_each_taken([&](std::size_t site, const Vec3& point) {
        // One at a wall goes with the first free site that is reached by stepping away from the walls.
        std::optional<std::size_t> from = site;
        Vec3 at = point;
        for (int tries = 0; from && states[*from] == at_wall && tries < 6; ++tries) {
            for (const Boundary& part : obstacles.near(at, 2 * near, nullptr)) at = at + part.normal * (0.4 * spacing_);
            const Vec3 place = place_of(at);
            from = site_at({std::llround(place[0]), std::llround(place[1]),
                            std::min<std::int64_t>(std::llround(place[2]), counts_[2] - 1)});
        }
        if (!from || states[*from] != held) drop(site);
    });
}

Vec3 FillSites::start_of(std::size_t site) const {
    const auto nudge = nudges_.find(site);
    return position_of(index_of(site)) + (nudge == nudges_.end() ? Vec3{} : nudge->second);
}

bool FillSites::is_taken_at(const Vec3& point) const {
    const Vec3 place = place_of(point);
    const auto site = site_at({std::llround(place[0]), std::llround(place[1]), std::llround(place[2])});
    return site && taken_[*site] != 0;
}

void FillSites::keep_clear(std::size_t site, const Boundary& surface) {
    if (surface.distance < least_gap * spacing_) return drop(site);
    Vec3& nudge = nudges_[site];
    const double missing = clearance * spacing_ - surface.distance - dot(nudge, surface.normal);
    // In a narrow gap, one surface would push it at the other.
    if (dot(nudge, surface.normal) < -least_gap * spacing_) return drop(site);
    nudge = nudge + surface.normal * std::max(missing, 0.0);
}

void FillSites::leave_out_walls(const Origin& origin) {
    Obstacles obstacles = Obstacles::walls_at_start(scene_);
    for_each_taken([&](std::size_t site, const Vec3& point) {
        for (const Boundary& surface : obstacles.near(point, clearance * spacing_, nullptr)) keep_clear(site, surface);
        if (!obstacles.admit(start_of(site), 0.5 * clearance * spacing_, nullptr)) drop(site);
    });
    const double kept = 4096 / static_cast<double>(std::max<std::size_t>(count(), 1));
    FillSample sample{box_, {obstacles.poses()}};
    for_each_taken([&](std::size_t site, const Vec3& point) {
        if (random_share(1, site) < kept) sample.spots.push_back({point});
    });
    const Interiors interiors(scene_, sample, origin);
    for_each_taken([&](std::size_t site, const Vec3& point) {
        if (!interiors.admit(obstacles.poses(), point)) drop(site);
    });
}

void FillSites::leave_out_solids(const SolidObstacles& solids) {
    if (solids.empty()) return;
    std::vector<Boundary> found;
    for_each_taken([&](std::size_t site, const Vec3& point) {
        found.clear();
        solids.find_boundaries(scene_.world.wrap(point), clearance * spacing_, found);
        for (const Boundary& surface : found) keep_clear(site, surface);
    });
}

void FillSites::leave_out_boulder(const Sphere& boulder) {
    const double reach = boulder.radius + clearance * spacing_;
    const Vec3 place = place_of(boulder.position);
    Index from{};
    Index to{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        // Along a periodic axis its other image may be in the box too.
        const bool wraps =
            scene_.world.periodic[axis] &&
            (place[axis] * pitch_[axis] < reach || place[axis] * pitch_[axis] + reach + spacing_ > box_.size()[axis]);
        from[axis] = wraps ? 0 : std::max<std::int64_t>(std::llround(place[axis] - reach / pitch_[axis]), 0);
        to[axis] = wraps ? counts_[axis]
                         : std::min<std::int64_t>(std::llround(place[axis] + reach / pitch_[axis]) + 1, counts_[axis]);
    }
    for (Index at = from; at[1] < to[1]; ++at[1]) {
        for (at[0] = from[0]; at[0] < to[0]; ++at[0]) {
            for (at[2] = from[2]; at[2] < to[2]; ++at[2]) {
                const Vec3 way = scene_.world.separation(position_of(at), boulder.position);
                if (length(way) < reach) keep_clear(site_at(at).value_or(0), {length(way) - boulder.radius, unit(way)});
            }
        }
    }
}

void FillSites::leave_out_spheres(std::span<const Sphere> spheres, Ranks& ranks) {
    if (taken_.empty() || !ranks.any(!spheres.empty())) return;
    std::vector<float> solid(taken_.size());
    const auto add = [&](const Sphere& sphere) {
        if (is_resolved(sphere.radius, spacing_)) return leave_out_boulder(sphere);
        const Vec3 place = place_of(sphere.position);
        for (unsigned corner = 0; corner < 8; ++corner) {
            double share = 4 * std::numbers::pi / 3 * std::pow(sphere.radius, 3) / (pitch_[0] * pitch_[1] * pitch_[2]);
            Index at{};
            for (std::size_t axis = 0; axis < 3; ++axis) {
                at[axis] = std::llround(std::floor(place[axis])) + ((corner >> axis) & 1U);
                share *= 1 - std::abs(place[axis] - static_cast<double>(at[axis]));
                const bool within = place[axis] > -0.5 && place[axis] < static_cast<double>(counts_[axis]) - 0.5;
                if (within && !spans_period(scene_.world, box_, axis))
                    at[axis] = std::clamp<std::int64_t>(at[axis], 0, counts_[axis] - 1);
            }
            if (const auto site = site_at(at)) solid[*site] += static_cast<float>(share);
        }
    };
    ranks.in_turn(spheres, [&](std::span<const Sphere> part) { std::ranges::for_each(part, add); });
    // Each column drops a site when its grains add up to one. They start out of step, so that no layer goes whole.
    double owed = 0;
    for (std::size_t site = 0; site < taken_.size(); ++site) {
        const Index at = index_of(site);
        if (at[2] == 0)
            owed = std::fmod(
                0.5 + 0.7548776662 * static_cast<double>(at[0]) + 0.5698402910 * static_cast<double>(at[1]), 1.0);
        owed += solid[site];
        if (owed < 1 || taken_[site] == 0) continue;
        drop(site);
        --owed;
    }
}

}  // namespace talus
