#include "sim/model/materials.hpp"

#include <numbers>

namespace talus {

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
            value(&ContactValues::surface_energy, 0)};
}

std::vector<std::array<std::size_t, 2>> meeting_materials(const Scene& scene, const Population& population) {
    std::vector<bool> present(scene.materials.size());
    std::vector<bool> moves(scene.materials.size());
    const auto add = [&](std::size_t material, bool fixed) {
        present[material] = true;
        moves[material] = moves[material] || !fixed;
    };
    population.for_each_present_or_expected([&](const Sphere& sphere) { add(sphere.material, sphere.fixed); });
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

bool needs_full_law(const Scene& scene) {
    for (std::size_t a = 0; a < scene.materials.size(); ++a) {
        for (std::size_t b = 0; b <= a; ++b) {
            const PairProperties pair = pair_properties(scene, a, b);
            if (pair.rolling_friction + pair.twisting_friction + pair.surface_energy > 0) return true;
        }
    }
    return false;
}

double widest_cohesive_gap(const Scene& scene, double radius) {
    double widest = 0;
    for (std::size_t a = 0; a < scene.materials.size(); ++a) {
        for (std::size_t b = 0; b <= a; ++b) {
            const PairProperties pair = pair_properties(scene, a, b);
            widest = std::max(
                widest,
                0.75 * std::cbrt(radius * std::pow(2 * std::numbers::pi * pair.surface_energy / pair.young, 2)));
        }
    }
    return widest;
}

double damping_ratio(double restitution) {
    if (restitution == 0) return 1;
    const double decrement = -std::log(restitution);
    return decrement / std::hypot(decrement, std::numbers::pi);
}

}  // namespace talus
