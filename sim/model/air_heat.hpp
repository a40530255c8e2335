// What air and heat ask of a scene's materials and of its step.
#pragma once

#include "kernels/solvers/dem/air.cl"
#include "sim/scene/scene.hpp"

namespace talus {

// Spheres take their heat once in this many steps, which every stride divides, unless that is too seldom.
inline constexpr std::uint32_t most_steps_of_heat = 24;

// With no grid in a scene without a field.
kernels::Wind wind_of(const Scene& scene);

// These two are infinite in a scene without air, or without heat. The speed is the highest between a sphere and the
// air. The time in which the drag in a packed bed stops a sphere.
double stopping_time(const Scene& scene, std::span<const Sphere> extremes, double speed);
// The longest over which the flows of heat can be held. Throws BadInput for a material that lacks a property.
double longest_span_of_heat(const Scene& scene, std::span<const Sphere> extremes, double speed);

// The harmonic mean of two materials.
double conductivity_between(const Material& a, const Material& b);
// The conductance of their contact over the radius that it has in the run.
double contact_conductance(const Scene& scene, std::size_t first, std::size_t second);

}  // namespace talus
