// A ball that joins a scene during its run, as an exact body.
#pragma once

#include "sim/scene/scene.hpp"

namespace talus {

// In a plane problem it is a disc. Throws BadInput for one that a periodic world is too short for.
BodyGroup ball_body(const Sphere& ball, const World& world);

bool is_added_ball(const Scene& scene, const BodyGroup& body);

// After all other bodies. It gets a material of that density, which it shares with earlier balls alone.
void append_ball(Scene& scene, BodyGroup ball, double density);

}  // namespace talus
