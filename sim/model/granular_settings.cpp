#include "sim/model/granular_settings.hpp"

#include <fmt/core.h>

#include "kernels/solvers/dem/rolling_cohesion.h"
#include "sim/core/words.hpp"
#include "sim/model/bonds.hpp"
#include "sim/model/materials.hpp"
#include "sim/model/time_step.hpp"
#include "sim/scene/clumps.hpp"

namespace talus {
namespace {

// The grid's cells fit the largest small sphere, so this bounds how many spheres a cell holds.
constexpr double widest_small_spread = 2.5;
constexpr double skin_per_radius = 0.35;

// The largest sum of radii of a pair that can touch, or the largest radius.
double widest_pair(std::span<const Sphere> extremes) {
    const Sphere& largest = *std::ranges::max_element(extremes, {}, &Sphere::radius);
    double partner = 0;
    for (const Sphere& sphere : extremes) {
        if (&sphere != &largest && !(sphere.fixed && largest.fixed)) partner = std::max(partner, sphere.radius);
    }
    return largest.radius + partner;
}

void check_walls(const Scene& scene, const GranularSettings& settings) {
    for (const Wall& wall : scene.walls) {
        if (std::holds_alternative<Plane>(wall.shape) || std::holds_alternative<Tank>(wall.shape)) continue;
        const double size = length(bounds_of(wall, scene.world).size());
        if (size > most_radii_across * settings.radius_min)
            throw BadInput(wall.origin,
                           fmt::format("the wall is {:g} m across, over 1e9 times the smallest radius", size),
                           "check its units");
    }
}

void check_cohesion(const Scene& scene, const GranularSettings& settings) {
    const double gap = widest_cohesive_gap(scene, settings.radius_min);
    if (gap < 0.2 * settings.radius_min && settings.contact_range < 4 * settings.typical_radius) return;
    throw BadInput(scene.origin,
                   fmt::format("the surface energy would hold spheres of radius {:g} m together across {:.3g} m",
                               settings.radius_min, gap),
                   "JKR theory is for small deformations: lower surface_energy, or raise young");
}

// Both would need the one word in which a contact remembers that it clings.
void check_laws_go_together(const Scene& scene, const Population& population) {
    if (widest_cohesive_gap(scene, 1) == 0) return;
    for (const auto& [a, b] : meeting_materials(scene, extremes_of(population))) {
        const PairProperties pair = pair_properties(scene, a, b);
        if (pair.surface_energy == 0 || !(pair.is_wet() || pair.is_plastic())) continue;
        throw BadInput(scene.materials[a].origin,
                       fmt::format("the contacts of {} with {} have both a surface_energy and {}",
                                   in_quotes(scene.materials[a].name), in_quotes(scene.materials[b].name),
                                   pair.is_wet() ? "a liquid" : "plasticity"),
                       "each is a whole law of cohesion, so remove one, or set it to 0 in [[pairs]]");
    }
}

// Longer bridges between a few large spheres would lengthen the lists of all.
double range_of_bridges(const Scene& scene, const GranularSettings& settings) {
    const double longest =
        longest_bridge(scene, std::min(settings.radius_max, widest_small_spread * settings.typical_radius));
    if (longest < 3 * settings.typical_radius) return longest;
    throw BadInput(scene.origin,
                   fmt::format("a liquid's bridges would be {:.3g} m long, between spheres of radius {:g} m", longest,
                               settings.typical_radius),
                   "check that bridge_volume is in m^3, or give the liquid's content");
}

void check_world(const Scene& scene, const Population& population, const GranularSettings& settings) {
    const double shortest_period = 2 * widest_pair(extremes_of(population));
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double size = scene.world.box.size()[axis];
        if (size > most_radii_across * settings.radius_min) {
            throw BadInput(
                scene.origin,
                fmt::format("the world is {:g} m along {}, over 1e9 times the smallest radius", size, axis_names[axis]),
                fmt::format("shrink it to {:g} m or less", most_radii_across * settings.radius_min));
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

// Has overlaps integrated where positions would not resolve them. The distance between two centres is a float, and the
// unit of positions follows the largest radius. Directions in walls have 30 bits.
void choose_resolution(const Scene& scene, const Population& population, GranularSettings& settings) {
    double largest = settings.radius_max;
    for (const BodyGroup& body : scene.bodies) largest = std::max<double>(largest, body.form->shape.reach);
    double turning = 0;
    for (const Wall& wall : scene.walls) {
        if (std::holds_alternative<Cylinder>(wall.shape) ||
            (std::holds_alternative<PlacedMesh>(wall.shape) && !wall.motions.empty()))
            turning = std::max(turning, length(bounds_of(wall, scene.world).size()));
    }
    if (std::max(1.2e-7 * largest, 5e-10 * turning) <= least_resolved_length(scene, population)) return;
    // A plastic contact has its peak force in the place of an integrated overlap.
    if (has_pair(scene, &PairProperties::is_plastic))
        throw BadInput(scene.origin,
                       "the scene has plasticity, and its slowest impacts are too shallow to be resolved beside its "
                       "largest sphere or wall",
                       "lower young or contact.stiffness, or use a plane for what is nearly flat");
    settings.resolution =
        1e-7 * (settings.radius_max + 4 * settings.typical_radius + settings.contact_range) + 4e-9 * turning;
    const double gap = 3 * (settings.resolution + DISTANCE_ROUNDING * 2 * largest);
    if (gap > 0.5 * settings.radius_min)
        throw BadInput(scene.origin,
                       fmt::format("spheres of radius {:g} m are too small beside something {:.3g} m across: their "
                                   "contacts would not be resolved",
                                   settings.radius_min, 2 * largest > 0.01 * turning ? 2 * largest : turning),
                       "check the units, and use a plane for what is nearly flat");
    settings.contact_range += gap;
}

// Where spheres break, the fragments soon outnumber them.
double typical_radius_of(const Scene& scene, const Population& population, std::size_t count) {
    double typical = radius_with_rank(population, (count - 1) / 4);
    for (const Sphere& sphere : scene.has_breakage() ? extremes_of(population) : std::vector<Sphere>{}) {
        const std::optional<Breakage>& breakage = scene.materials[sphere.material].breakage;
        if (breakage && !sphere.fixed && breakage->can_break(sphere.radius))
            typical = std::min(typical, 1.6 * breakage->smallest_radius);
    }
    return typical;
}

// Servos set their speed by the finest thing in the scene, as if that were a sphere.
GranularSettings without_spheres(const Scene& scene) {
    double radius = scene.fluids.empty() ? HUGE_VAL : scene.fluids[0].spacing / 2;
    for (const BodyGroup& body : scene.bodies) radius = std::min<double>(radius, body.form->shape.core);
    for (const Cloth& cloth : scene.cloths) radius = std::min(radius, cloth.thickness);
    for (const Continuum& continuum : scene.continua) radius = std::min(radius, continuum.cell / 4);
    radius = std::max(radius, std::ranges::max(scene.world.box.size()) / most_radii_across);
    GranularSettings settings{scene.time.step.value_or(HUGE_VAL), widest_small_spread * radius, radius};
    settings.typical_radius = settings.radius_min = settings.radius_max = settings.small_radius_max =
        settings.large_radius_min = radius;
    check_walls(scene, settings);
    return settings;
}

}  // namespace

void set_threshold(GranularSettings& settings, const Population& population, double large_radius) {
    settings.large_radius = large_radius = radius_between_bonds(population, large_radius);
    settings.large_count = static_cast<std::size_t>(std::ranges::count_if(
        population.spheres, [&](const Sphere& sphere) { return is_large(sphere.radius, large_radius); }));
    settings.small_radius_max = 0;
    settings.large_radius_min = settings.radius_max;
    population.for_each_present_or_expected([&](const Sphere& sphere) {
        if (is_large(sphere.radius, large_radius)) {
            settings.large_radius_min = std::min(settings.large_radius_min, sphere.radius);
        } else {
            settings.small_radius_max = std::max(settings.small_radius_max, sphere.radius);
        }
    });
    settings.large_count = population.ranks->total(settings.large_count);
    settings.small_radius_max = population.ranks->most(settings.small_radius_max);
    settings.large_radius_min = population.ranks->least(settings.large_radius_min);
}

GranularSettings choose_settings(const Scene& scene, const Population& population, Notes& notes) {
    const std::size_t count = population.ranks->total(population.spheres.size() + population.expected.size());
    if (count == 0 && (!scene.fluids.empty() || scene.has_solids() || !scene.continua.empty()))
        return without_spheres(scene);
    if (count == 0)
        throw BadInput(scene.origin, "the scene has no spheres, fluids, bodies, cloths or continua",
                       "add a [[particles]] group, a feed, [[fluids]], [[bodies]], [[cloths]] or [[continua]]");
    const double typical = typical_radius_of(scene, population, count);

    GranularSettings settings;
    settings.typical_radius = typical;
    settings.skin = scene.contact.skin.value_or(skin_per_radius * typical);
    settings.radius_min = radius_with_rank(population, 0);
    settings.radius_max = radius_with_rank(population, count - 1);
    set_threshold(settings, population, scene.contact.large_radius.value_or(widest_small_spread * typical));
    if (settings.skin < 0.01 * typical || settings.skin > 4 * typical) {
        throw BadInput(scene.contact.skin_origin,
                       fmt::format("contact.skin is {:g} m for spheres of radius {:g} m", settings.skin, typical),
                       fmt::format("use {:.3g} to {:.3g} m, or leave it out", 0.0101 * typical, 3.99 * typical));
    }
    if (settings.small_radius_max > 4 * widest_small_spread * typical && count > 1000) {
        notes.push_back(
            fmt::format("contact.large_radius counts spheres of {:.0f} times the common size as small, which is slow",
                        settings.small_radius_max / typical));
    }
    // A little more, for rounding.
    settings.contact_range = 1.01 * widest_cohesive_gap(scene, settings.radius_max);
    check_cohesion(scene, settings);
    check_laws_go_together(scene, population);
    settings.contact_range = std::max(settings.contact_range, range_of_bridges(scene, settings));
    check_world(scene, population, settings);
    check_walls(scene, settings);
    settings.weighs_ends = has_only_loose_contacts(scene) ? 1 : 0;
    settings.step = choose_step(scene, population, notes);
    settings.steps_of_heat = choose_steps_of_heat(scene, population, settings.step);
    choose_strides(scene, population, settings);
    choose_resolution(scene, population, settings);
    return settings;
}

}  // namespace talus
