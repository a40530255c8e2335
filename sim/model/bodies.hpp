// The rigid bodies of a scene as it starts.
#pragma once

#include "sim/geometry/shape/body_view.hpp"
#include "sim/scene/scene.hpp"

namespace talus {

// The scene's [[bodies]] as they start, with ids from the first on.
std::vector<BodyView> bodies_at_start(const Scene& scene, std::uint32_t first_id = 0);
// Those of them that can be touched.
std::vector<BodyView> obstacles_at_start(const Scene& scene);

// That the surface of an exact body may reach, by its start, a fall through the world or a motor.
double top_speed_of_bodies(const Scene& scene);

}  // namespace talus
