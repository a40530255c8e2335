// From the scene's materials to the constants of the contact law. docs/physics.md has the formulas.
#pragma once

#include <functional>

#include "sim/model/fill/population.hpp"

namespace talus {

struct BridgeProperties {
    // The cube root of a bridge's volume is the first, plus the second times the smaller radius.
    double edge = 0;
    double edge_per_radius = 0;
    double surface_tension = 0;
    double contact_angle = 0;  // rad
    double viscosity = 0;

    // At which it snaps, over that root.
    double length() const { return 1 + contact_angle / 2; }
    double longest(double radius) const { return (edge + edge_per_radius * radius) * length(); }
};

struct PairProperties {
    double young;  // E*; infinite between two rigid materials
    double shear;  // G*
    double restitution;
    double friction;
    double rolling_friction;
    double twisting_friction;
    double surface_energy;
    BridgeProperties bridge;
    Plasticity plasticity;

    bool is_wet() const { return bridge.longest(1) > 0; }
    bool is_plastic() const { return plasticity.unloading_ratio > 1 || plasticity.pull_off > 0; }
};

// Between two materials: the geometric mean of what both state, or what one of them does.
double mixed_value(std::optional<double> first, std::optional<double> second, double unstated);

PairProperties pair_properties(const Scene& scene, std::size_t first, std::size_t second);
// The pairs of materials that the scene has, with at least one side that can move.
std::vector<std::array<std::size_t, 2>> meeting_materials(const Scene& scene, std::span<const Sphere> spheres);

// Whether the test holds for any pair of materials.
bool has_pair(const Scene& scene, const std::function<bool(const PairProperties&)>& test);
// Whether any pair has more than a spring, a dashpot and sliding friction, or the cell deforms.
bool needs_full_law(const Scene& scene);
// The widest gap that cohesion can hold across, for spheres up to that radius.
double widest_cohesive_gap(const Scene& scene, double radius);
double longest_bridge(const Scene& scene, double radius);

// The damping ratio that gives a linear spring this restitution.
double damping_ratio(double restitution);

}  // namespace talus
