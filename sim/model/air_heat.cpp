#include "sim/model/air_heat.hpp"

#include <fmt/core.h>

#include "sim/model/materials.hpp"

namespace talus {
namespace {

constexpr double packed_porosity = 0.35;

double needed(const Material& material, const std::optional<double>& value, const char* key, const char* unit) {
    if (value) return *value;
    throw BadInput(material.origin,
                   fmt::format("materials.{}.{} is missing, and the scene has heat", material.name, key),
                   fmt::format("add it, in {}", unit));
}

}  // namespace

kernels::Wind wind_of(const Scene& scene) {
    const Air air = scene.air.value_or(Air{});
    kernels::Wind wind{static_cast<float>(air.density), static_cast<float>(air.viscosity), {}, {}, {}, {}};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        wind.velocity[axis] = static_cast<float>(air.velocity[axis]);
        if (!air.field) continue;
        wind.nodes[axis] = air.field->nodes.at(axis);
        wind.first[axis] = static_cast<float>(air.field->box.min[axis] - scene.world.box.min[axis]);
        wind.per_cell[axis] = static_cast<float>((wind.nodes[axis] - 1) / air.field->box.size()[axis]);
    }
    return wind;
}

double stopping_time(const Scene& scene, std::span<const Sphere> extremes, double speed) {
    const kernels::Wind wind = wind_of(scene);
    double least = HUGE_VAL;
    for (const Sphere& sphere : scene.air ? extremes : extremes.first(0)) {
        const auto [radius, slip, porosity] = narrowed(Vec3{sphere.radius, speed, packed_porosity});
        const double factor =
            kernels::drag_factor(&wind, kernels::splat(radius), kernels::splat(slip), kernels::splat(porosity))[0];
        if (!sphere.fixed) least = std::min(least, sphere_mass(sphere) / factor);
    }
    return least;
}

double longest_span_of_heat(const Scene& scene, std::span<const Sphere> extremes, double speed) {
    if (!scene.has_heat()) return HUGE_VAL;
    for (const Wall& wall : scene.walls) {
        const Material& material = scene.materials[wall.material];
        if (wall.temperature) needed(material, material.conductivity, "conductivity", "W/(m K)");
    }
    double bond_area = 0;
    for (const ParticleGroup& group : scene.particles)
        bond_area = std::max(bond_area, group.bonds ? std::pow(group.bonds->radius_ratio, 2) : 0);
    double longest = HUGE_VAL;
    for (Sphere sphere : extremes) {
        const Material& material = scene.materials[sphere.material];
        if (sphere.fixed) sphere.density = needed(material, material.density, "density", "kg/m^3");
        const double capacity =
            sphere_mass(sphere) * needed(material, material.heat_capacity, "heat_capacity", "J/(kg K)");
        const double conductivity = needed(material, material.conductivity, "conductivity", "W/(m K)");
        // A dozen deep contacts with the best of conductors, and as many bonds, must not overshoot.
        longest = std::min(longest, 0.5 * capacity / ((16 + 20 * bond_area) * conductivity * sphere.radius));
        if (!scene.air) continue;
        // The air may be all that a sphere has, so its time is resolved.
        const Air& air = *scene.air;
        const double nusselt = 2 + 0.6 * std::sqrt(2 * sphere.radius * speed * air.density / air.viscosity) *
                                       std::cbrt(air.prandtl_number());
        longest =
            std::min(longest, 0.004 * capacity / (2 * std::numbers::pi * sphere.radius * air.conductivity * nusselt));
    }
    return longest;
}

double conductivity_between(const Material& a, const Material& b) {
    return 2 / (1 / a.conductivity.value_or(0) + 1 / b.conductivity.value_or(0));
}

// Under a given load, the radius goes with the cube root of the compliance.
double contact_conductance(const Scene& scene, std::size_t first, std::size_t second) {
    const Material& a = scene.materials[first];
    const Material& b = scene.materials[second];
    double real_compliance = 0;
    for (const Material* each : {&a, &b})
        real_compliance += (1 - each->poisson * each->poisson) /
                           each->real_young.value_or(each->rigid ? HUGE_VAL : each->young.value_or(HUGE_VAL));
    const double young = pair_properties(scene, first, second).young;
    const bool is_softened = (a.real_young || b.real_young) && std::isfinite(young);
    return 2 * conductivity_between(a, b) * (is_softened ? std::cbrt(young * real_compliance) : 1);
}

}  // namespace talus
