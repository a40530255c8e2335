// Removes the edges of a mesh that are too short for anything to feel, as those of the slivers that CAD programs
// export.
#pragma once

#include <optional>

#include "sim/geometry/shape/mesh.hpp"

namespace talus {

// How far a collapse may change a surface.
struct MeshTolerance {
    double length = 0;     // no vertex moves further
    double angle = 0;      // no triangle tilts more, and no new facet spans more than twice this of a curve
    double deviation = 0;  // no vertex moves further out of the planes of its triangles, or off its rim
};

// For each triangle, the one that covers its place after the collapses. That is itself if it is still there.
using Heirs = std::vector<std::uint32_t>;

struct CollapsedMesh {
    Mesh mesh;  // all keep their numbers: a triangle that is gone has three equal corners
    Heirs heirs;
};

// For a mesh with merged vertices. Creases, rims and the topology stay. Nothing if no edge can go.
std::optional<CollapsedMesh> collapse_short_edges(const Mesh& mesh, const MeshTolerance& tolerance);

}  // namespace talus
