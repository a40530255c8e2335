// The reader of each mesh format, and the checks that they share.
#pragma once

#include "sim/geometry/shape/mesh.hpp"
#include "sim/io/lines.hpp"

namespace talus {

// With the file's own vertices.
struct ListedMesh : Mesh {
    std::uint64_t digest = 0;  // of the faces' rings, whatever their order and however they are cut into triangles
};

// By the path's ending.
ListedMesh read_listed_mesh(const std::filesystem::path& path);

ListedMesh parse_stl(std::string_view contents, const std::filesystem::path& path);
ListedMesh parse_obj(std::string_view contents, const std::filesystem::path& path);
ListedMesh parse_ply(std::string_view contents, const std::filesystem::path& path);
ListedMesh parse_dae(std::string_view contents, const std::filesystem::path& path);

void check_triangle_count(double count, const Origin& origin);
// Refuses too few or too many corners. They are places among the mesh's vertices.
void add_face(ListedMesh& mesh, const std::vector<std::uint32_t>& corners, const Origin& origin);
// Some exporters write the decimal comma of their language.
double coordinate_in(std::string_view word, const Lines& lines);

}  // namespace talus
