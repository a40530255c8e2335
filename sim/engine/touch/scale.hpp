// How large and how fast a touch of a run may be, so that it fits the scene and its solvers.
#pragma once

#include "sim/engine/engine.hpp"

namespace talus {

// The frames of grains, bodies, cloths, fluids and continua, with materials and masses, in no order.
std::vector<Frame> matter_of(Engine& engine);

// Of a thrown ball and of a handful: a sixteenth of the matter's width, but several particles, and within the world.
double touch_radius(const Model& model, std::span<const Frame> matter);

// The speed that the solvers' steps and the stiffness of fluids and continua can take, for something of that radius.
double top_touch_speed(const Model& model, double radius);

// The scene's gravity, or the Earth's where that is stronger, m/s^2.
inline double reference_gravity(const World& world) { return std::max(length(world.gravity), 9.81); }

// Without its part across a plane problem, to something of that radius.
Vec3 within_plane(Vec3 vector, const World& world, double radius);

}  // namespace talus
