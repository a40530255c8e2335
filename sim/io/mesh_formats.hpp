// The reader of each mesh format, and the checks that they share.
#pragma once

#include "sim/io/lines.hpp"
#include "sim/mesh.hpp"

namespace talus {

Mesh parse_stl(std::string_view contents, const std::filesystem::path& path);
Mesh parse_obj(std::string_view contents, const std::filesystem::path& path);
Mesh parse_ply(std::string_view contents, const std::filesystem::path& path);

void check_triangle_count(double count, const Origin& origin);
// Refuses too few or too many corners. They are places among the mesh's vertices.
void add_face(Mesh& mesh, const std::vector<std::uint32_t>& corners, const Origin& origin);
// Some exporters write the decimal comma of their language.
double coordinate_in(std::string_view word, const Lines& lines);

}  // namespace talus
