#include "sim/model/materials.hpp"

#include <numbers>

namespace talus {
namespace {

// Of a pair, or else of its two materials. Either of those stands for both where the other has none.
template <class T>
std::array<T, 2> both_of(const std::optional<T>& pair, const std::optional<T>& a, const std::optional<T>& b) {
    if (pair) return {*pair, *pair};
    return {a.value_or(b.value_or(T{})), b.value_or(a.value_or(T{}))};
}

BridgeProperties mean_of(const std::array<Liquid, 2>& liquids) {
    // With six contacts, a sphere has the liquid of three bridges.
    constexpr double bridges_of_sphere = 3;
    BridgeProperties mean;
    for (const Liquid& each : liquids) {
        mean.edge += std::cbrt(each.bridge_volume.value_or(0)) / 2;
        mean.edge_per_radius += std::cbrt(each.content.value_or(0) * 4 / 3 * std::numbers::pi / bridges_of_sphere) / 2;
        mean.surface_tension += each.surface_tension / 2;
        mean.contact_angle += each.contact_angle * radians_in_degree / 2;
        mean.viscosity += each.viscosity / 2;
    }
    return mean;
}

Plasticity mean_of(const std::array<Plasticity, 2>& both) {
    const auto mean = [&](double Plasticity::*key) { return (both[0].*key + both[1].*key) / 2; };
    return {mean(&Plasticity::unloading_ratio), mean(&Plasticity::adhesion_ratio), mean(&Plasticity::pull_off)};
}

double most_of_pairs(const Scene& scene, const std::function<double(const PairProperties&)>& value) {
    double most = 0;
    for (std::size_t a = 0; a < scene.materials.size(); ++a) {
        for (std::size_t b = 0; b <= a; ++b) most = std::max(most, value(pair_properties(scene, a, b)));
    }
    return most;
}

}  // namespace

double mixed_value(std::optional<double> first, std::optional<double> second, double unstated) {
    return first && second ? std::sqrt(*first * *second) : first.value_or(second.value_or(unstated));
}

PairProperties pair_properties(const Scene& scene, std::size_t first, std::size_t second) {
    const Material& a = scene.materials[first];
    const Material& b = scene.materials[second];
    double normal_compliance = 0;
    double shear_compliance = 0;
    for (const Material* material : {&a, &b}) {
        if (material->rigid || !material->young) continue;
        const double poisson = material->poisson;
        normal_compliance += (1 - poisson * poisson) / *material->young;
        shear_compliance += 2 * (2 - poisson) * (1 + poisson) / *material->young;
    }
    // Reading has put the pairs in order.
    const std::array both{std::min(first, second), std::max(first, second)};
    const auto found = std::ranges::lower_bound(scene.pairs, both, {}, &MaterialPair::materials);
    const MaterialPair given = found != scene.pairs.end() && found->materials == both ? *found : MaterialPair{};
    const auto value = [&](std::optional<double> ContactValues::*key, double unstated) {
        return (given.*key).value_or(mixed_value(a.*key, b.*key, unstated));
    };
    const double rolling = value(&ContactValues::rolling_friction, 0);
    return {1 / normal_compliance,
            1 / shear_compliance,
            value(&ContactValues::restitution, default_restitution),
            value(&ContactValues::friction, default_friction),
            rolling,
            value(&ContactValues::twisting_friction, rolling),
            value(&ContactValues::surface_energy, 0),
            mean_of(both_of(given.liquid, a.liquid, b.liquid)),
            mean_of(both_of(given.plasticity, a.plasticity, b.plasticity))};
}

std::vector<std::array<std::size_t, 2>> meeting_materials(const Scene& scene, std::span<const Sphere> spheres) {
    std::vector<bool> present(scene.materials.size());
    std::vector<bool> moves(scene.materials.size());
    const auto add = [&](std::size_t material, bool fixed) {
        present[material] = true;
        moves[material] = moves[material] || !fixed;
    };
    for (const Sphere& sphere : spheres) add(sphere.material, sphere.fixed);
    for (const Wall& wall : scene.walls) add(wall.material, true);
    for (const BodyGroup& body : scene.bodies) add(body.material, body.fixed);
    for (const Continuum& continuum : scene.continua) add(continuum.material, false);
    for (const Cloth& cloth : scene.cloths) {
        if (cloth.material) add(*cloth.material, false);
    }
    std::vector<std::array<std::size_t, 2>> pairs;
    for (std::size_t a = 0; a < present.size(); ++a) {
        for (std::size_t b = a; b < present.size(); ++b) {
            if (present[a] && present[b] && (moves[a] || moves[b])) pairs.push_back({a, b});
        }
    }
    return pairs;
}

bool has_pair(const Scene& scene, const std::function<bool(const PairProperties&)>& test) {
    return most_of_pairs(scene, test) > 0;
}

bool needs_full_law(const Scene& scene) {
    return scene.cell || has_pair(scene, [](const PairProperties& pair) {
               return pair.rolling_friction + pair.twisting_friction + pair.surface_energy > 0 || pair.is_wet() ||
                      pair.is_plastic();
           });
}

double widest_cohesive_gap(const Scene& scene, double radius) {
    return most_of_pairs(scene, [&](const PairProperties& pair) {
        return 0.75 * std::cbrt(radius * std::pow(2 * std::numbers::pi * pair.surface_energy / pair.young, 2));
    });
}

double longest_bridge(const Scene& scene, double radius) {
    return most_of_pairs(scene, [&](const PairProperties& pair) { return pair.bridge.longest(radius); });
}

double damping_ratio(double restitution) {
    if (restitution == 0) return 1;
    const double decrement = -std::log(restitution);
    return decrement / std::hypot(decrement, std::numbers::pi);
}

}  // namespace talus
