// Builds the hierarchy of kernels/geometry/collide/volumes.h for a mesh.
#pragma once

#include "kernels/geometry/collide/volumes.h"
#include "sim/geometry/collide/collide.hpp"

namespace talus::collide {

// On whole cache lines.
struct alignas(64) AlignedNode : kernels::VolumeNode {};
static_assert(sizeof(AlignedNode) == sizeof(kernels::VolumeNode));

// Its coordinates are from `middle`.
struct Hierarchy {
    Vec3 middle{};
    double radius = 0;
    std::vector<AlignedNode> nodes;
    std::vector<kernels::StoredTri> triangles;  // in the order of the leaves
    std::vector<std::uint32_t> indices;         // of those, in the mesh
};

Hierarchy hierarchy_of(const Mesh& mesh, Volume volume);

// The corners, numbered as a Box's, of the boxes round the volumes at a level. Level 0 is the root.
std::vector<std::array<Vec3, 8>> volumes_at(const Hierarchy& hierarchy, unsigned level);

}  // namespace talus::collide
