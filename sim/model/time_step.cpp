#include "sim/model/time_step.hpp"

#include <fmt/core.h>

#include <numbers>

#include "kernels/solvers/dem/laws/liquid_bridge.h"
#include "sim/core/words.hpp"
#include "sim/model/air_heat.hpp"
#include "sim/model/bonds.hpp"
#include "sim/model/materials.hpp"
#include "sim/scene/clumps.hpp"

namespace talus {
namespace {

constexpr double longest_default = 1e-3;  // for scenes in which nothing can touch
constexpr double coarse_share = 0.4;      // of the stability limit

// What the scene has of one material.
struct Presence {
    const Sphere* lightest = nullptr;  // of those that move
    std::size_t moving = 0;
    bool still = false;  // as a wall, an exact body or a fixed sphere
};

struct Limits {
    double stable = HUGE_VAL;
    double accurate = HUGE_VAL;
    double shortest_impact = HUGE_VAL;
    double shallowest_impact = 1;  // as a share of a diameter, under a law that stiffens
};

std::vector<Presence> presences(const Scene& scene, std::span<const Sphere> extremes) {
    std::vector<Presence> all(scene.materials.size());
    for (const Wall& wall : scene.walls) all[wall.material].still = true;
    for (const BodyGroup& body : scene.bodies)
        all[body.material].still = all[body.material].still || !body.is_particles();
    for (const Sphere& sphere : extremes) {
        Presence& presence = all[sphere.material];
        presence.still = presence.still || sphere.fixed;
        if (sphere.fixed) continue;
        ++presence.moving;
        if (presence.lightest == nullptr || sphere_mass(sphere) < sphere_mass(*presence.lightest))
            presence.lightest = &sphere;
    }
    return all;
}

// That at which a cell's rates move two grains against each other, or that its stress can give to one that slips out.
double top_speed_in_cell(const Scene& scene, const Population& population) {
    if (!scene.cell) return 0;
    double speed = 0;
    for (const Sphere& sphere : extremes_of(population)) {
        for (const std::vector<CellStage>& stages : scene.cell->axes) {
            for (const CellStage& stage : stages) {
                const double rate = std::abs(stage.strain_rate.value_or(stage.max_strain_rate.value_or(0)));
                const double slipping = sphere.fixed ? 0 : 0.1 * std::sqrt(stage.stress.value_or(0) / sphere.density);
                speed = std::max({speed, 2 * sphere.radius * rate, slipping});
            }
        }
    }
    return speed;
}

// The speed of a sphere that falls as far as the world lets it. Along a periodic axis there is no end
// to that, so a hundred periods stand for it; the step goes with only the fifth root of the speed.
double top_speed(const Scene& scene, const Population& population) {
    const World& world = scene.world;
    Box pulls{world.gravity, world.gravity};
    for (const Vec3& gravity : scene.gravity_table.values) pulls.include(gravity);
    double squared = 0;
    population.for_each_present_or_expected([&](const Sphere& sphere) {
        if (sphere.fixed) return;
        double energy = dot(sphere.velocity, sphere.velocity);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const auto fall = [&](double gravity) {
                const double bottom = gravity < 0 ? world.box.min[axis] : world.box.max[axis];
                return 2 * std::abs(gravity) *
                       (world.periodic[axis] ? 100 * world.box.size()[axis] : std::abs(bottom - sphere.position[axis]));
            };
            energy += std::max(fall(pulls.min[axis]), fall(pulls.max[axis]));
        }
        squared = std::max(squared, energy);
    });
    double walls = top_speed_of_bodies(scene);
    for (const Wall& wall : scene.walls) walls = std::max(walls, top_speed_of(wall, world));
    walls = std::max(walls, top_speed_in_cell(scene, population));
    return std::sqrt(population.ranks->most(squared)) + walls + (scene.air ? scene.air->top_speed() : 0);
}

double rayleigh_time(const Sphere& sphere, const Material& material) {
    const double shear = material.young.value_or(0) / (2 * (1 + material.poisson));
    return std::numbers::pi * sphere.radius * std::sqrt(sphere.density / shear) / (0.1631 * material.poisson + 0.8766);
}

double hertz_impact_time(double mass, double radius, double young, double speed) {
    return 2.868 * std::pow(mass * mass / (radius * young * young * speed), 0.2);
}

double decrement_of(double restitution) { return std::min(-std::log(restitution), 3.0); }

// These many steps keep a rebound within 1%.
double steps_in_impact(const Scene& scene, double restitution) {
    const bool hertzian = scene.contact.is_hertzian();
    // Bodies and cloths answer a step late, which makes the error first order.
    if (!has_only_loose_contacts(scene)) return 30 + (hertzian ? 60 : 240) * decrement_of(restitution);
    const double squared = std::pow(decrement_of(restitution), 2);
    // What a nearly elastic impact loses is small, and is to be right as well.
    const double for_loss = std::min(30.0, 6 / std::pow(1 - restitution, 0.4));
    return std::max(for_loss, hertzian ? 12 + 5 * squared : 20 + 12 * squared);
}

// Tightens the limits for a sphere that meets its like or something that does not move.
void limit_by_pair(const Scene& scene, const Sphere& sphere, std::size_t material, bool other_moves, double speed,
                   Limits& limits) {
    const Material& own = scene.materials[sphere.material];
    const Material& other = scene.materials[material];
    const PairProperties pair = pair_properties(scene, sphere.material, material);
    const double share = other_moves ? 0.5 : 1;
    const double mass = share * sphere_mass(sphere);
    double stable = 0;
    double impact = 0;
    if (!scene.contact.is_hertzian()) {
        stable = std::sqrt(mass / scene.contact.stiffness.value_or(0));
        impact = std::numbers::pi * stable;
    } else {
        if (own.rigid && other.rigid) {
            throw BadInput(own.origin,
                           fmt::format("spheres of {} can touch {}, and both are rigid", in_quotes(own.name),
                                       in_quotes(other.name)),
                           "give one of them a modulus, young, in place of rigid = true");
        }
        stable = rayleigh_time(sphere, own.rigid ? other : own);
        const auto impact_at = [&](double closing) {
            return hertz_impact_time(mass, share * sphere.radius, pair.young, closing);
        };
        impact = impact_at(2 * speed);
        limits.shallowest_impact = std::min(limits.shallowest_impact, speed * impact / 2.943 / sphere.radius);
        // Cohesion draws spheres together at about the speed that the work of tearing them apart gives.
        const double tearing = 7.09 * std::cbrt(std::pow(2 * pair.surface_energy, 5) *
                                                std::pow(share * sphere.radius, 4) / (pair.young * pair.young));
        if (tearing > 0) {
            const double drawn = impact_at(std::sqrt(2 * tearing / mass));
            impact = std::min(impact, drawn);
            // Its force jumps as it begins and ends, which takes more steps.
            limits.accurate = std::min(limits.accurate, drawn / std::max(50.0, 45 * decrement_of(pair.restitution)));
        }
    }
    const double stiffening = std::sqrt(pair.plasticity.unloading_ratio);
    stable /= stiffening;
    impact /= stiffening;
    // The viscous force of a dozen bridges must not turn a sphere round within a step.
    const double drag = 6 * std::numbers::pi * pair.bridge.viscosity * share * sphere.radius / THINNEST_FILM;
    if (pair.is_wet()) stable = std::min(stable, 0.25 * mass / drag);
    limits.stable = std::min(limits.stable, stable);
    limits.shortest_impact = std::min(limits.shortest_impact, impact);
    limits.accurate = std::min(limits.accurate, impact / steps_in_impact(scene, pair.restitution));
}

// Visits the lightest moving sphere of each material, with each material that it can meet and whether that moves.
template <class Visit>
void for_each_meeting(const Scene& scene, std::span<const Sphere> extremes, const Visit& visit) {
    const std::vector<Presence> present = presences(scene, extremes);
    for (const Presence& own : present) {
        for (std::size_t material = 0; own.lightest != nullptr && material < present.size(); ++material) {
            const Presence& other = present[material];
            if (other.moving > (&other == &own ? 1 : 0)) visit(*own.lightest, material, true);
            if (other.still) visit(*own.lightest, material, false);
        }
    }
}

Limits find_limits(const Scene& scene, std::span<const Sphere> extremes, double speed) {
    Limits limits;
    for_each_meeting(scene, extremes, [&](const Sphere& sphere, std::size_t material, bool moves) {
        limit_by_pair(scene, sphere, material, moves, speed, limits);
    });
    for (const Presence& own : presences(scene, extremes)) {
        if (own.lightest != nullptr) limits.accurate = std::min(limits.accurate, 0.1 * own.lightest->radius / speed);
    }
    limits.stable = std::min(
        {limits.stable, stopping_time(scene, extremes, speed), 5 * longest_span_of_heat(scene, extremes, speed)});
    return limits;
}

// A millimetre a second, unless the scene states a speed under that, or has none that high.
double gentlest_speed(const Scene& scene, const Population& population) {
    double least = 1e-3;
    const auto offer = [&](double speed) { least = speed > 0 ? std::min(least, speed) : least; };
    offer(top_speed(scene, population));
    for (const BodyGroup& body : scene.bodies) offer(length(body.velocity));
    for (const ParticleGroup& group : scene.particles) {
        const auto* listed = std::get_if<ListedSpheres>(&group.source);
        for (std::size_t k = 0; listed != nullptr && k < listed->spheres.size(); ++k)
            offer(length(listed->spheres[k].velocity));
    }
    return least;
}

}  // namespace

double rounded_down(double step) {
    const int exponent = static_cast<int>(std::floor(std::log10(step))) - 2;
    for (const int digits : {800, 625, 500, 400, 320, 250, 200, 160, 125}) {
        const double round = std::stod(fmt::format("{}e{}", digits, exponent));
        if (round <= step) return round;
    }
    return std::stod(fmt::format("100e{}", exponent));
}

double least_resolved_length(const Scene& scene, const Population& population) {
    // These keep a rebound within 1%, and a grain at rest from rattling.
    constexpr double levels_in_impact = 50;
    constexpr double levels_at_rest = 4;
    const double speed = gentlest_speed(scene, population);
    const bool linear = !scene.contact.is_hertzian();
    const double stiffness = scene.contact.stiffness.value_or(0);
    double least = HUGE_VAL;
    for_each_meeting(scene, extremes_of(population), [&](const Sphere& sphere, std::size_t material, bool moves) {
        const double young = pair_properties(scene, sphere.material, material).young;
        const double share = moves ? 0.5 : 1;
        const double mass = share * sphere_mass(sphere);
        const double radius = share * sphere.radius;
        const double impact =
            linear ? std::numbers::pi * std::sqrt(mass / stiffness) : hertz_impact_time(mass, radius, young, speed);
        least = std::min(least, speed * impact / 3 / levels_in_impact);
        const double weight = sphere_mass(sphere) * length(scene.world.gravity);
        const double sunk =
            linear ? weight / stiffness : std::pow(0.75 * weight / (young * std::sqrt(radius)), 2.0 / 3);
        if (weight > 0) least = std::min(least, sunk / levels_at_rest);
    });
    return least;
}

double choose_step(const Scene& scene, const Population& population, Notes& notes) {
    constexpr double fewest_steps_in_impact = 8;
    Limits limits = find_limits(scene, extremes_of(population), top_speed(scene, population));
    // That limit is a lower bound, so half of it leaves room for the contacts beside the bonds.
    const double for_bonds = longest_step_for_bonds(scene, population);
    limits.accurate = std::min(limits.accurate, for_bonds / 2);
    const double suggested =
        rounded_down(std::clamp(std::min(limits.accurate, 0.2 * limits.stable), 1e-20, longest_default));
    if (!scene.time.step) return suggested;
    const double step = *scene.time.step;
    if (step > for_bonds)
        throw BadInput(
            scene.time.step_origin,
            fmt::format("time.step is {:g} s, too long for the bonds: no step over {:.3g} s is sure to be stable", step,
                        for_bonds),
            fmt::format("leave it out to get {:g} s", suggested));
    if (step > limits.stable) {
        throw BadInput(scene.time.step_origin,
                       fmt::format("time.step is {:g} s, too long for the stiffness: no step over {:.3g} s is stable",
                                   step, limits.stable),
                       fmt::format("use {:g} s or less, or leave it out to get {:g} s",
                                   rounded_down(0.2 * limits.stable), suggested));
    }
    if (step > coarse_share * limits.stable || step * fewest_steps_in_impact > limits.shortest_impact) {
        notes.push_back(fmt::format(
            "{}: time.step is coarse: the fastest possible impact lasts {:.2g} steps; the default is {:g} s",
            scene.time.step_origin.text(), limits.shortest_impact / step, suggested));
    }
    return step;
}

std::int64_t choose_steps_of_heat(const Scene& scene, const Population& population, double step) {
    if (!scene.has_heat()) return 0;
    const double span = longest_span_of_heat(scene, extremes_of(population), top_speed(scene, population));
    return static_cast<std::int64_t>(std::clamp<double>(span / step, 1, most_steps_of_heat));
}

void choose_strides(const Scene& scene, const Population& population, GranularSettings& settings) {
    if (!has_only_loose_spheres(scene) || scene.has_bonds() || scene.air || scene.cell ||
        settings.steps_of_heat % most_steps_of_heat != 0)
        return;
    const std::vector<Sphere> extremes = extremes_of(population);
    const double longest = std::min(scene.time.longest_step.value_or(scene.time.step ? 0 : longest_default),
                                    coarse_share * find_limits(scene, extremes, 1).stable);
    double speed = 1e3;
    for (std::uint32_t stride = 2; stride <= longest_stride && stride * settings.step <= longest * (1 + 1e-9);
         ++stride) {
        while (find_limits(scene, extremes, speed).accurate < stride * settings.step) {
            speed *= 0.9;
            if (speed < 1e-9) return;
        }
        settings.stride_speeds.at(stride - 2) = speed;
        settings.stride_overlaps.at(stride - 2) = find_limits(scene, extremes, speed).shallowest_impact;
    }
}

}  // namespace talus
