// A surface, or every face of a tetrahedral mesh, and where a second file puts its vertices.
#pragma once

#include <filesystem>

#include "sim/geometry/shape/mesh.hpp"

namespace talus {

struct MovingMesh {
    Mesh mesh;
    std::vector<Vec3> to;  // empty for one that stays

    std::vector<Vec3> vertices_at(double time) const;
};

// `moved` may be empty. The vertices of a surface that coincide in both files become one. Throws BadInput, also where
// the two differ in their topology.
MovingMesh read_moving_mesh(const std::filesystem::path& path, const std::filesystem::path& moved);

}  // namespace talus
