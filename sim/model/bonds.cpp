#include "sim/model/bonds.hpp"

#include <fmt/core.h>

#include "kernels/solvers/dem/bonds.cl"
#include "sim/geometry/search/sphere_grid.hpp"

namespace talus {
namespace {

constexpr double usual_gap = 0.1;  // of the smaller radius

// With the rows of its two spheres, where both are there.
template <class Visit>
void for_each_bond(const Population& population, const Visit& visit) {
    const std::vector<std::uint32_t>& ids = population.ids;
    const auto row_of = [&](std::uint32_t id) {
        if (id < ids.size() && ids[id] == id) return std::size_t{id};
        const auto found = std::ranges::lower_bound(ids, id);
        return found != ids.end() && *found == id ? static_cast<std::size_t>(found - ids.begin()) : ids.size();
    };
    for (const Bond& bond : population.bonds) {
        const std::array rows{row_of(bond.first), row_of(bond.second)};
        if (std::ranges::max(rows) < ids.size()) visit(bond, rows);
    }
}

void check_length(const World& world, const Origin& origin, double length) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (world.periodic[axis] && length > 0.45 * world.box.size()[axis])
            throw BadInput(origin,
                           fmt::format("a bond of {:.3g} m would reach about half way round the world along {}", length,
                                       axis_names[axis]),
                           "make the period longer");
    }
}

void join_group(const Scene& scene, std::uint32_t group, const Bonding& bonding, Population& population) {
    const Origin& origin = scene.particles[group].origin;
    const auto first =
        std::ranges::lower_bound(population.ids, population.groups.begin(group)) - population.ids.begin();
    const auto end = std::ranges::lower_bound(population.ids, population.groups.end(group)) - population.ids.begin();
    const std::span<const Sphere> spheres(population.spheres.begin() + first, population.spheres.begin() + end);
    if (spheres.size() != population.groups.end(group) - population.groups.begin(group))
        throw BadInput(origin, "bonds join loose spheres, and the group has clumps", "remove one of the two");
    const double smallest = spheres.empty() ? HUGE_VAL : std::ranges::min(spheres, {}, &Sphere::radius).radius;
    if (bonding.gap > smallest)
        throw BadInput(origin,
                       fmt::format("bonds.gap is {:g} m, more than the smallest radius, {:g} m",
                                   bonding.gap.value_or(0), smallest),
                       "lower it, so that no bond passes through a third sphere");
    const std::size_t before = population.bonds.size();
    const auto first_id = static_cast<std::uint32_t>(population.groups.begin(group));
    SphereGrid grid(scene.world, spheres);
    std::vector<std::uint32_t> near;
    for (std::uint32_t k = 0; k < spheres.size(); ++k) {
        const Sphere& sphere = spheres[k];
        near.clear();
        // The margin lets spheres that are meant to touch do so in spite of rounding.
        constexpr double margin = 1 + 1e-6;
        grid.find(
            sphere.position, sphere.radius + bonding.gap.value_or(usual_gap * sphere.radius),
            [&](std::uint32_t other) {
                if (std::ranges::count(near, other) == 0) near.push_back(other);
                return false;
            },
            margin);
        for (const std::uint32_t other : near) {
            const double distance = length(scene.world.separation(sphere.position, spheres[other].position));
            const double gap = bonding.gap.value_or(usual_gap * std::min(sphere.radius, spheres[other].radius));
            if (distance > (sphere.radius + spheres[other].radius + gap) * margin) continue;
            check_length(scene.world, origin, distance);
            population.bonds.push_back({first_id + other, first_id + k, group});
        }
        grid.add(k);
    }
    if (population.bonds.size() == before)
        throw BadInput(origin, "no two spheres of the group are within bonds.gap of each other",
                       "raise the gap or the solid_fraction, or take a settled bed from a checkpoint");
}

}  // namespace

void make_bonds(const Scene& scene, Population& population) {
    std::vector<bool> has_brought(scene.particles.size());
    for (Bond& bond : population.bonds) {
        bond.group = static_cast<std::uint32_t>(population.groups.group_of(bond.first));
        has_brought[bond.group] = true;
    }
    for (std::uint32_t group = 0; group < scene.particles.size(); ++group) {
        const std::optional<Bonding>& bonding = scene.particles[group].bonds;
        if (bonding && !has_brought[group]) join_group(scene, group, *bonding, population);
        if (!bonding && has_brought[group])
            throw BadInput(scene.particles[group].origin,
                           "the checkpoint's spheres have bonds, and the group gives those no values",
                           "add bonds to the group, or grains_only = true to go on without them");
    }
}

// Gershgorin's bound on the highest frequency, from the sums over the bonds of each sphere.
double longest_step_for_bonds(const Scene& scene, const Population& population) {
    if (!scene.has_bonds()) return HUGE_VAL;
    std::vector<std::array<double, 2>> stiffnesses(population.spheres.size());
    std::vector<std::array<double, 2>> dampings(population.spheres.size());
    for_each_bond(population, [&](const Bond& bond, const std::array<std::size_t, 2>& rows) {
        using kernels::splat;
        const Bonding bonding = scene.particles[bond.group].bonds.value_or(Bonding{});
        const std::array ends{population.spheres[rows[0]], population.spheres[rows[1]]};
        const double distance = length(scene.world.separation(ends[0].position, ends[1].position));
        const auto [young, shear_modulus, ratio] =
            narrowed(Vec3{bonding.young, bonding.shear_modulus(), bonding.radius_ratio});
        const kernels::Rod rod = kernels::rod_of({splat(young), splat(shear_modulus), splat(ratio), splat(0)},
                                                 splat(static_cast<float>(std::min(ends[0].radius, ends[1].radius))),
                                                 splat(static_cast<float>(distance)));
        const auto inverse_mass = [&](std::size_t k) { return ends.at(k).fixed ? 0 : 1 / sphere_mass(ends.at(k)); };
        for (std::size_t k = 0; k < 2; ++k) {
            if (ends.at(k).fixed) continue;
            const double lag = 2 * bonding.damping / std::sqrt((inverse_mass(0) + inverse_mass(1)) * rod.normal[0]);
            const double radius = ends.at(k).radius;
            const double arm = (distance + radius - ends.at(1 - k).radius) / 2;
            const std::array<double, 2> rates{
                2 * std::max(rod.normal[0], 2 * rod.shear[0]) * inverse_mass(k),
                (4 * rod.shear[0] * arm * arm + 2 * std::max(rod.bending[0], rod.twisting[0])) * 2.5 * inverse_mass(k) /
                    (radius * radius)};
            for (std::size_t way = 0; way < 2; ++way) {
                stiffnesses[rows.at(k)].at(way) += rates.at(way);
                dampings[rows.at(k)].at(way) += rates.at(way) * lag;
            }
        }
    });
    double longest = HUGE_VAL;
    for (std::size_t row = 0; row < stiffnesses.size(); ++row) {
        const double half_damping = std::ranges::max(dampings[row]) / 2;
        longest = std::min(
            longest, 2 / (half_damping + std::sqrt(half_damping * half_damping + std::ranges::max(stiffnesses[row]))));
    }
    return population.ranks->least(longest);
}

double radius_between_bonds(const Population& population, double radius) {
    for (double raised = radius;; radius = raised) {
        for_each_bond(population, [&](const Bond&, const std::array<std::size_t, 2>& rows) {
            const auto [low, high] =
                std::minmax(population.spheres[rows[0]].radius, population.spheres[rows[1]].radius);
            if (!is_large(low, raised) && is_large(high, raised)) raised = high;
        });
        raised = population.ranks->most(raised);
        if (raised == radius) return radius;
    }
}

double widest_bonded_gap(const Scene& scene, double radius) {
    double widest = 0;
    for (const ParticleGroup& group : scene.particles) {
        if (!group.bonds) continue;
        // Bonds from a checkpoint were made with a gap that is no longer known.
        const double gap = std::holds_alternative<SpheresFromCheckpoint>(group.source)
                               ? radius
                               : group.bonds->gap.value_or(usual_gap * radius);
        widest =
            std::max(widest, gap + (2 * radius + gap) * std::min(group.bonds->tensile_strength / group.bonds->young,
                                                                 LONGEST_BOND - 1.0));
    }
    return widest;
}

}  // namespace talus
