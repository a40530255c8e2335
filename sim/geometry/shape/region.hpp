// A part of space that is filled, fed, emptied or measured: a box, a cylinder or the inside of a closed mesh.
#pragma once

#include <variant>

#include "sim/geometry/shape/shapes.hpp"

namespace talus {

using Region = std::variant<Box, Cylinder, PlacedMesh>;

Box bounds_of(const Region& region);
// None if it is outside. A box may reach across a periodic face, unless it spans the period.
Box part_in_world(Box box, const World& world);
// Of the part that lies within one period, along periodic axes that it spans.
double volume_of(const Region& region, const World& world);

// A surface near a point. The distance is negative from behind it.
struct Boundary {
    double distance = 0;
    Vec3 normal{};  // towards its front
};

// Gives `found` the parts of the region's surface, facing inwards, that the point's nearest periodic image is
// within `reach` of or outside. With no reach it stays empty for the points inside.
void find_boundaries(const Region& region, const World& world, const Vec3& point, double reach,
                     std::vector<Boundary>& found);

// The share of a sphere's volume that is inside. It takes each part of the surface as a plane, and the parts
// as independent, which is exact for a sphere cut by one face of a box.
double share_inside(const Region& region, const World& world, const Vec3& centre, double radius);

inline bool contains(const Region& region, const World& world, const Vec3& point) {
    return share_inside(region, world, point, 0) > 0;
}

}  // namespace talus
