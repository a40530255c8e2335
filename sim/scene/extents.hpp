// The room that a scene's fluids and continua take at the start.
#pragma once

#include "sim/scene/scene.hpp"

namespace talus {

// Where it starts, within the world. None for a vessel that is empty to that level.
Box bounds_of(const Fluid& fluid, const Scene& scene);
// What it can fill at the start, m^3, for refusing a spacing before any particle is made.
double most_volume_of(const Fluid& fluid, const Scene& scene);
// One layer, from the inlet's centre.
std::vector<Vec3> layer_of(const Fluid& fluid);

// All continua share one grid, with the finest of their cells.
double finest_cell(std::span<const Continuum> continua);
// Within the world; none if it is outside.
Box bounds_of(const Continuum& continuum, const World& world);
// Of the points that it may have, m^3, for refusing a cell before any is made.
double most_volume_of(const Continuum& continuum, const World& world);

// Of sand, in radians.
double friction_angle_of(const Continuum& continuum, const Scene& scene);
// Whether the world is so thin along that axis that continua with that cell are one layer of points, in plane strain.
inline bool is_across_plane(const World& world, std::size_t axis, double cell) {
    return world.periodic[axis] && world.box.size()[axis] < 2.99 * cell;
}

}  // namespace talus
