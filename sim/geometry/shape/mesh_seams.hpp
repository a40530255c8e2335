// Closes the seams that exporters leave in a watertight surface: T-junctions, and vertices that differ by rounding.
#pragma once

#include <optional>

#include "sim/geometry/shape/mesh.hpp"

namespace talus {

// The widest seam, as a share of the diagonal of the mesh's bounds. A wider gap is a hole.
inline constexpr double widest_seam = 1e-4;

// The same surface with every edge on exactly two triangles, for a mesh with merged vertices that has seams and no
// hole. Nothing for one that has a hole, or is closed as it is.
std::optional<Mesh> sewn(const Mesh& mesh);

}  // namespace talus
