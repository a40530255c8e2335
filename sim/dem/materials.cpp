#include "sim/dem/materials.hpp"

#include <numbers>

namespace talus {

PairProperties pair_properties(const Material& a, const Material& b) {
    double normal_compliance = 0;
    double shear_compliance = 0;
    for (const Material* material : {&a, &b}) {
        if (material->rigid || !material->young) continue;
        const double poisson = material->poisson;
        normal_compliance += (1 - poisson * poisson) / *material->young;
        shear_compliance += 2 * (2 - poisson) * (1 + poisson) / *material->young;
    }
    return {1 / normal_compliance, 1 / shear_compliance, std::sqrt(a.restitution * b.restitution),
            std::sqrt(a.friction * b.friction)};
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
