#include "sim/geometry/shape/sphere.hpp"

#include <numbers>

namespace talus {

double sphere_mass(const Sphere& sphere) {
    return sphere.density * 4 / 3 * std::numbers::pi * sphere.radius * sphere.radius * sphere.radius;
}

std::vector<Sphere> spheres_of(const Frame& frame) {
    const float* radius = frame.find(FieldId::radius);
    const float* material = frame.find(FieldId::material);
    const float* fixed = frame.find(FieldId::fixed);
    const float* mass = frame.find(FieldId::mass);
    const float* temperature = frame.find(FieldId::temperature);
    std::vector<Sphere> spheres(frame.ids.size());
    for (std::size_t i = 0; i < spheres.size(); ++i) {
        Sphere& sphere = spheres[i];
        sphere = {frame.positions[i], frame.vector(FieldId::velocity, i), frame.vector(FieldId::spin, i), radius[i], 1};
        sphere.density = mass != nullptr && mass[i] > 0 ? mass[i] / sphere_mass(sphere) : 0;
        if (material != nullptr) sphere.material = static_cast<std::uint16_t>(std::clamp(material[i], 0.0F, 65535.0F));
        sphere.fixed = fixed != nullptr && fixed[i] != 0;
        if (temperature != nullptr) sphere.temperature = temperature[i];
    }
    return spheres;
}

}  // namespace talus
