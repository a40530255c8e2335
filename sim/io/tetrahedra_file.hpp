// Tetrahedral meshes in the formats of Medit (.mesh, as text) and Gmsh (.msh, versions 2 and 4).
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "sim/core/vectors.hpp"

namespace talus {

struct Tetrahedra {
    std::vector<Vec3> vertices;
    std::vector<std::array<std::uint32_t, 4>> corners;
};

// By its ending, in any letter case.
bool names_tetrahedra(const std::filesystem::path& path);

// Lines and faces are passed over, and an element of a higher order gives its corners. Throws BadInput.
Tetrahedra read_tetrahedra(const std::filesystem::path& path);

}  // namespace talus
