// What cloths and exact bodies need beyond the contacts of vertices with the bodies' surfaces.
#pragma once

#include "sim/cloth/fabric.hpp"
#include "sim/cloth/solver.hpp"

namespace talus {

// The longest step of the bodies at which the springs of a cloth pinched under one of them are stable.
double longest_span_on_cloth(const Scene& scene, double cloth_substep);

// Appends the corners of bodies, and the ends of small round ones, as balls. These would slip between the vertices.
void add_corners(const Fabric& fabric, std::span<const BodyView> bodies, double span, std::vector<ClothBall>& balls);
void take_corners(std::span<const ClothBall> corners, std::span<const BodyView> bodies, std::span<Wrench> impulses);

}  // namespace talus
