#include "sim/model/breakage.hpp"

#include <fmt/core.h>

#include <numbers>

namespace talus {
namespace {

constexpr int tries_for_fragment = 60;
constexpr int pushes_in_try = 8;
// Positions are rounded, and that must not make two touch.
constexpr double fragment_clearance = 1 + 1e-5;

// King's curve through t10: the share of the mass that is finer than that share of the parent's size.
double share_passing(double t10, double size) { return 1 - std::pow(1 - t10, std::pow(9 * size / (1 - size), 0.75)); }

void check_breakage(const Scene& scene, const Population& population) {
    const auto refuse_clumps = [&](std::size_t index) {
        const Material& material = scene.materials[index];
        if (material.breakage)
            throw BadInput(material.origin,
                           fmt::format("materials.{} has breakage, and clumps cannot break", material.name),
                           "use spheres, or give the clumps a material without it");
    };
    for (const Clump& clump : population.clumps) refuse_clumps(clump.material);
    for (const Feed& feed : scene.feeds) {
        if (feed.clump) refuse_clumps(feed.material);
    }
    for (const BodyGroup& body : scene.bodies) {
        if (!body.is_particles())
            throw BadInput(body.origin,
                           "the scene has breakage, and the blows of an exact body do not count towards it",
                           "make it a wall, a sphere or a clump");
    }
}

}  // namespace

void expect_fragments(const Scene& scene, Population& population) {
    if (!scene.has_breakage()) return;
    check_breakage(scene, population);
    for (Sphere sphere : extremes_of(population)) {
        const std::optional<Breakage>& breakage = scene.materials[sphere.material].breakage;
        if (sphere.fixed || !breakage || !breakage->can_break(sphere.radius) || !population.ranks->is_first()) continue;
        sphere.radius = breakage->smallest_radius;
        population.expected.insert(population.expected.end(), 2, sphere);
    }
}

double fracture_energy_of(const Material& material, double radius, std::uint32_t id) {
    if (!material.breakage || !material.breakage->can_break(radius)) return 0;
    // Box and Muller's normal deviate.
    constexpr std::uint64_t seed = 1998;
    const double deviate = std::sqrt(-2 * std::log1p(-random_share(seed, 2 * std::uint64_t{id}))) *
                           std::cos(2 * std::numbers::pi * random_share(seed, 2 * std::uint64_t{id} + 1));
    return material.breakage->median_for(radius) * std::exp(material.breakage->deviation * deviate);
}

// Each fragment has the size at which the curve passes all that is left after it. Volumes are shares of the parent's.
std::vector<double> fragment_radii(const Breakage& breakage, double radius, double energy) {
    const double t10 = -breakage.t10_limit * std::expm1(-breakage.t10_rate * energy / breakage.median_for(radius));
    const double least = std::pow(breakage.smallest_radius / radius, 3);
    std::vector<double> radii;
    for (double left = 1;;) {
        double low = 0;
        double high = 1;
        for (int round = 0; round < 40; ++round) {
            const double size = (low + high) / 2;
            (size * size * size + share_passing(t10, size) < left ? low : high) = size;
        }
        const double volume = std::min(low * low * low, left - least);
        if (volume < least) {
            const double count = std::max(std::floor(left / least), radii.empty() ? 2.0 : 1.0);
            radii.insert(radii.end(), static_cast<std::size_t>(count), radius * std::cbrt(left / count));
            std::ranges::sort(radii, std::greater());
            return radii;
        }
        radii.push_back(radius * std::cbrt(volume));
        left -= volume;
    }
}

struct FragmentPlacer::Cluster {
    const Sphere& parent;
    std::uint64_t seed;
    bool is_near_walls;
    std::vector<Sphere> fragments;
    SphereGrid grid;
};

FragmentPlacer::FragmentPlacer(const World& world, Obstacles walls, std::vector<Sphere> near)
    : world_(world), walls_(std::move(walls)), all_(std::move(near)), gone_(all_.size()), grid_(world, all_) {
    for (std::uint32_t k = 0; k < all_.size(); ++k) grid_.add(k);
}

std::optional<Vec3> FragmentPlacer::way_out(const Cluster& cluster, const Sphere& fragment, bool with_siblings) {
    std::optional<Vec3> way;
    const auto avoid = [&](const Sphere& other) {
        const Vec3 apart = world_.separation(fragment.position, other.position);
        const double depth = 1.002 * (fragment.radius + other.radius) - length(apart);
        way = way.value_or(Vec3{}) + (length(apart) > 0 ? unit(apart) : Vec3{0, 0, 1}) * depth;
        return false;
    };
    grid_.find(
        fragment.position, fragment.radius, [&](std::uint32_t k) { return !gone_[k] && avoid(all_[k]); },
        fragment_clearance);
    if (with_siblings)
        cluster.grid.find(
            fragment.position, fragment.radius, [&](std::uint32_t k) { return avoid(cluster.fragments[k]); },
            fragment_clearance);
    if (!cluster.is_near_walls) return way;
    for (const auto& [distance, normal] : walls_.near(fragment.position, fragment_clearance * fragment.radius, nullptr))
        way = way.value_or(Vec3{}) + normal * (1.002 * fragment.radius - distance);
    return way;
}

// With no wall between it and the parent's centre.
bool FragmentPlacer::is_within_reach(const Cluster& cluster, const Sphere& fragment) {
    const Sphere& parent = cluster.parent;
    const Vec3 way = world_.separation(fragment.position, parent.position);
    if (length(way) + fragment.radius > fragments_reach * parent.radius ||
        world_.box.clamp(fragment.position) != fragment.position)
        return false;
    const int points = cluster.is_near_walls ? static_cast<int>(length(way) / fragment.radius) : 0;
    for (int k = 1; k <= points; ++k) {
        if (!walls_.admit(world_.wrap(parent.position + unit(way) * (k * fragment.radius)), fragment.radius / 2,
                          nullptr))
            return false;
    }
    return true;
}

// First within the parent, and then further and further out.
bool FragmentPlacer::find_place(const Cluster& cluster, Sphere& fragment) {
    const Sphere& parent = cluster.parent;
    const auto draw = [&] { return random_share(cluster.seed, draws_++); };
    for (int tries = 0; tries < tries_for_fragment; ++tries) {
        const double reach = parent.radius * (1 + 2.0 * tries / tries_for_fragment) - fragment.radius;
        const double height = 2 * draw() - 1;
        const double angle = 2 * std::numbers::pi * draw();
        const double across = std::sqrt(1 - height * height);
        fragment.position =
            world_.wrap(parent.position +
                        Vec3{across * std::cos(angle), across * std::sin(angle), height} * (reach * std::cbrt(draw())));
        for (int pushes = 0; pushes < pushes_in_try; ++pushes) {
            const std::optional<Vec3> way = way_out(cluster, fragment, true);
            if (!way && is_within_reach(cluster, fragment)) return true;
            if (!way) break;
            fragment.position = world_.wrap(fragment.position + *way);
        }
    }
    return false;
}

// If there is room for that.
void FragmentPlacer::keep_centre_of_mass(Cluster& cluster) {
    Vec3 shift{};
    for (const Sphere& fragment : cluster.fragments)
        shift = shift + world_.separation(cluster.parent.position, fragment.position) *
                            std::pow(fragment.radius / cluster.parent.radius, 3);
    std::vector<Sphere> moved = cluster.fragments;
    for (Sphere& fragment : moved) {
        fragment.position = world_.wrap(fragment.position + shift);
        if (way_out(cluster, fragment, false) || !is_within_reach(cluster, fragment)) return;
    }
    cluster.fragments = std::move(moved);
}

std::vector<Sphere> FragmentPlacer::replace(const Sphere& parent, std::vector<double> radii, double smallest_radius,
                                            std::uint64_t seed) {
    std::uint32_t own = 0;
    grid_.find(parent.position, 0, [&](std::uint32_t k) {
        return length(world_.separation(all_[own = k].position, parent.position)) < 1e-4 * parent.radius;
    });
    gone_[own] = true;
    draws_ = 0;
    Cluster cluster{
        parent, seed, !walls_.admit(parent.position, (fragments_reach + 1) * parent.radius, nullptr), {}, {world_, {}}};
    for (std::ranges::make_heap(radii); !radii.empty();) {
        std::ranges::pop_heap(radii);
        Sphere fragment = parent;
        fragment.radius = radii.back();
        radii.pop_back();
        if (find_place(cluster, fragment)) {
            cluster.fragments.push_back(fragment);
            cluster.grid.append(cluster.fragments);
            continue;
        }
        const double half = fragment.radius / std::cbrt(2.0);
        if (half < smallest_radius) {
            gone_[own] = false;
            return {};
        }
        for (int k = 0; k < 2; ++k) {
            radii.push_back(half);
            std::ranges::push_heap(radii);
        }
    }
    keep_centre_of_mass(cluster);
    for (const Sphere& fragment : cluster.fragments) {
        all_.push_back(fragment);
        gone_.push_back(false);
        grid_.append(all_);
    }
    return std::move(cluster.fragments);
}

}  // namespace talus
