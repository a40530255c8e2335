// From the scene's materials to the constants of the contact law. docs/physics.md has the formulas.
#pragma once

#include "sim/scene/scene.hpp"

namespace talus {

struct PairProperties {
    double young;  // E*; infinite between two rigid materials
    double shear;  // G*
    double restitution;
    double friction;
};

PairProperties pair_properties(const Material& a, const Material& b);

// The damping ratio that gives a linear spring this restitution.
double damping_ratio(double restitution);

double sphere_mass(const Sphere& sphere);

}  // namespace talus
