// Makes bodies and joints of a robot's links.
#pragma once

#include "sim/scene/scene.hpp"

namespace talus {

// One for each link, in their order. Throws BadInput.
std::vector<BodyGroup> bodies_of(const SceneRobot& robot, const Scene& scene, Notes& notes);
// Of all links that can move, for a scene that has the bodies.
std::vector<Joint> joints_of(const SceneRobot& robot, const Scene& scene);
// The groups among them that do not collide.
std::vector<std::array<std::size_t, 2>> passing_links_of(const SceneRobot& robot, const Scene& scene);

}  // namespace talus
