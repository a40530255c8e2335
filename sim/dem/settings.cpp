#include "sim/dem/settings.hpp"

#include <fmt/core.h>

#include "sim/dem/time_step.hpp"

namespace talus {
namespace {

// The grid's cells fit the largest small sphere, so this bounds how many spheres a cell holds.
constexpr double widest_small_spread = 2.5;
constexpr double skin_per_radius = 0.35;
constexpr double most_radii_across_world = 1e9;

double radius_at(std::vector<double>& radii, std::size_t rank) {
    std::ranges::nth_element(radii, radii.begin() + static_cast<std::ptrdiff_t>(rank));
    return radii[rank];
}

// The largest sum of radii of a pair that can touch, or the largest radius.
double widest_pair(const std::vector<Sphere>& spheres) {
    const auto largest = std::ranges::max_element(spheres, {}, &Sphere::radius);
    double partner = 0;
    for (const Sphere& sphere : spheres) {
        if (&sphere != &*largest && !(sphere.fixed && largest->fixed)) partner = std::max(partner, sphere.radius);
    }
    return largest->radius + partner;
}

void check_world(const Scene& scene, const std::vector<Sphere>& spheres, const GranularSettings& settings) {
    const double shortest_period = 2 * widest_pair(spheres);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double size = scene.world.box.size()[axis];
        if (size > most_radii_across_world * settings.radius_min) {
            throw BadInput(
                scene.origin,
                fmt::format("the world is {:g} m along {}, over 1e9 times the smallest radius", size, axis_names[axis]),
                fmt::format("shrink it to {:g} m or less", most_radii_across_world * settings.radius_min));
        }
        if (scene.world.periodic[axis] && size < shortest_period * (1 - 1e-9)) {
            throw BadInput(
                scene.origin,
                fmt::format("the world repeats every {:g} m along {}, so a pair of spheres could touch on both sides",
                            size, axis_names[axis]),
                fmt::format("make it at least {:.6g} m, the two largest diameters together", shortest_period));
        }
    }
}

}  // namespace

void set_threshold(GranularSettings& settings, const Population& population, double large_radius) {
    settings.large_radius = large_radius;
    settings.large_count = 0;
    settings.small_radius_max = 0;
    settings.large_radius_min = settings.radius_max;
    for (const Sphere& sphere : population.spheres) {
        if (is_large(sphere.radius, large_radius)) {
            ++settings.large_count;
            settings.large_radius_min = std::min(settings.large_radius_min, sphere.radius);
        } else {
            settings.small_radius_max = std::max(settings.small_radius_max, sphere.radius);
        }
    }
}

GranularSettings choose_settings(const Scene& scene, const Population& population, Notes& notes) {
    if (population.spheres.empty())
        throw BadInput(scene.origin, "the scene has no spheres", "add a [[particles]] group");
    std::vector<double> radii(population.spheres.size());
    std::ranges::transform(population.spheres, radii.begin(), &Sphere::radius);
    const double typical = radius_at(radii, (radii.size() - 1) / 4);

    GranularSettings settings;
    settings.typical_radius = typical;
    settings.skin = scene.contact.skin.value_or(skin_per_radius * typical);
    settings.radius_min = std::ranges::min(radii);
    settings.radius_max = std::ranges::max(radii);
    set_threshold(settings, population, scene.contact.large_radius.value_or(widest_small_spread * typical));
    if (settings.skin < 0.01 * typical || settings.skin > 4 * typical) {
        throw BadInput(scene.contact.skin_origin,
                       fmt::format("contact.skin is {:g} m for spheres of radius {:g} m", settings.skin, typical),
                       fmt::format("use {:.3g} to {:.3g} m, or leave it out", 0.0101 * typical, 3.99 * typical));
    }
    if (settings.small_radius_max > 4 * widest_small_spread * typical && radii.size() > 1000) {
        notes.push_back(
            fmt::format("contact.large_radius counts spheres of {:.0f} times the common size as small, which is slow",
                        settings.small_radius_max / typical));
    }
    check_world(scene, population.spheres, settings);
    settings.step = choose_step(scene, population, notes);
    return settings;
}

}  // namespace talus
