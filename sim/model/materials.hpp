// From the scene's materials to the constants of the contact law. docs/physics.md has the formulas.
#pragma once

#include "sim/model/fill/population.hpp"

namespace talus {

struct PairProperties {
    double young;  // E*; infinite between two rigid materials
    double shear;  // G*
    double restitution;
    double friction;
    double rolling_friction;
    double twisting_friction;
    double surface_energy;
};

// Between two materials: the geometric mean of what both state, or what one of them does.
double mixed_value(std::optional<double> first, std::optional<double> second, double unstated);

PairProperties pair_properties(const Scene& scene, std::size_t first, std::size_t second);
// The pairs of materials that the scene has, with at least one side that can move.
std::vector<std::array<std::size_t, 2>> meeting_materials(const Scene& scene, const Population& population);

// Whether any pair has rolling or twisting resistance, or cohesion.
bool needs_full_law(const Scene& scene);
// The widest gap that cohesion can hold across, for spheres up to that radius.
double widest_cohesive_gap(const Scene& scene, double radius);

// The damping ratio that gives a linear spring this restitution.
double damping_ratio(double restitution);

}  // namespace talus
