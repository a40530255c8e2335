#include "sim/dem/materials.hpp"

#include <numbers>

namespace talus {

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
    const auto found = std::ranges::find(scene.pairs, std::array{std::min(first, second), std::max(first, second)},
                                         &MaterialPair::materials);
    const MaterialPair given = found == scene.pairs.end() ? MaterialPair{} : *found;
    const double rolling = given.rolling_friction.value_or(std::sqrt(a.rolling_friction * b.rolling_friction));
    const double twisting = a.twisting_friction || b.twisting_friction
                                ? std::sqrt(a.twisting_friction.value_or(a.rolling_friction) *
                                            b.twisting_friction.value_or(b.rolling_friction))
                                : rolling;
    return {1 / normal_compliance,
            1 / shear_compliance,
            given.restitution.value_or(std::sqrt(a.restitution * b.restitution)),
            given.friction.value_or(std::sqrt(a.friction * b.friction)),
            rolling,
            given.twisting_friction.value_or(twisting),
            given.surface_energy.value_or(std::sqrt(a.surface_energy * b.surface_energy))};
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

double widest_clinging_gap(const Scene& scene, double radius) {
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

double sphere_mass(const Sphere& sphere) {
    return sphere.density * 4 / 3 * std::numbers::pi * sphere.radius * sphere.radius * sphere.radius;
}

}  // namespace talus
