// Triangle meshes in STL, OBJ, PLY and COLLADA files. read_mesh() also takes the triangles of a recording's frame.
#pragma once

#include <filesystem>
#include <string_view>

#include "sim/geometry/shape/mesh.hpp"

namespace talus {

// By its ending, in any letter case.
bool names_mesh(const std::filesystem::path& path);

// With merged vertices, and the triangles in the order of the file. These throw BadInput.
Mesh read_mesh(const std::filesystem::path& path);
Mesh parse_mesh(std::string_view contents, const std::filesystem::path& path);
// The vertices of a mesh file, which need have no faces, or the rows of a table.
std::vector<Vec3> read_points(const std::filesystem::path& path);

// As OBJ if the path ends in .obj, and else as binary PLY.
void write_mesh(const std::filesystem::path& path, const Mesh& mesh);

}  // namespace talus
