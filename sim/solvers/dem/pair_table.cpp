#include "sim/solvers/dem/pair_table.hpp"

#include "sim/model/materials.hpp"

namespace talus {
namespace {

kernels::PairConstants constants_of(const Scene::Contact& contact, const PairProperties& pair) {
    const bool linear = !contact.is_hertzian();
    // Lanes that do not touch still multiply by these, so pairs that can never meet get zeros.
    if (!linear && std::isinf(pair.young)) return {};
    const double stiffness = contact.stiffness.value_or(0);
    const double normal = linear ? stiffness : 4.0 / 3 * pair.young;
    const double tangential = linear ? 2.0 / 7 * stiffness : 8 * pair.shear;
    const double normal_slope = linear ? stiffness : 2 * pair.young;
    const double damping = 2 * damping_ratio(pair.restitution) * (linear ? 1 : std::sqrt(5.0 / 6));
    const BridgeProperties& bridge = pair.bridge;
    return {static_cast<float>(normal),
            static_cast<float>(tangential),
            static_cast<float>(damping * std::sqrt(normal_slope)),
            static_cast<float>(damping * std::sqrt(tangential)),
            static_cast<float>(pair.friction),
            static_cast<float>(pair.rolling_friction),
            static_cast<float>(pair.twisting_friction),
            linear ? 0.0F : static_cast<float>(std::sqrt(4 * std::numbers::pi * pair.surface_energy / pair.young)),
            static_cast<float>(pair.plasticity.unloading_ratio - 1),
            static_cast<float>(pair.plasticity.adhesion_ratio),
            static_cast<float>(pair.plasticity.pull_off),
            static_cast<float>(4 * std::numbers::pi * bridge.surface_tension * std::cos(bridge.contact_angle)),
            static_cast<float>(bridge.edge),
            static_cast<float>(bridge.edge_per_radius),
            static_cast<float>(bridge.length()),
            static_cast<float>(6 * std::numbers::pi * bridge.viscosity)};
}

}  // namespace

std::vector<kernels::PairConstants> pair_table(const Scene& scene) {
    std::vector<kernels::PairConstants> table;
    for (std::size_t a = 0; a < scene.materials.size(); ++a) {
        for (std::size_t b = 0; b < scene.materials.size(); ++b)
            table.push_back(constants_of(scene.contact, pair_properties(scene, a, b)));
    }
    return table;
}

void choose_laws(const Scene& scene, kernels::Step& step) {
    step.hertzian = scene.contact.is_hertzian() ? 1 : 0;
    step.law = scene.contact.model;
    step.cohesive = widest_cohesive_gap(scene, 1) > 0 ? 1 : 0;
    step.wet = has_pair(scene, &PairProperties::is_wet) ? 1 : 0;
    step.plastic = has_pair(scene, &PairProperties::is_plastic) ? 1 : 0;
}

}  // namespace talus
