#include "sim/io/mesh_file.hpp"

#include <fmt/core.h>

#include "sim/core/limits.hpp"
#include "sim/core/words.hpp"
#include "sim/io/files.hpp"
#include "sim/io/mesh_formats.hpp"
#include "sim/io/tables/number_table.hpp"
#include "sim/io/vtu.hpp"

namespace talus {
namespace {

constexpr std::array<std::string_view, 4> endings{".stl", ".obj", ".ply", ".dae"};
constexpr std::array parsers{parse_stl, parse_obj, parse_ply, parse_dae};

std::size_t format_of(const std::filesystem::path& path) {
    if (const auto format = find_word(path.extension().string(), endings)) return *format;
    throw BadInput({path.string()}, "this is no mesh that talus reads",
                   "use a file that ends in " + alternatives(endings));
}

std::uint64_t scrambled(std::uint64_t bits) {
    for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 31U) * 0x9e3779b97f4a7c15U + 1;
    return bits;
}

ListedMesh parse_listed_mesh(std::string_view contents, const std::filesystem::path& path) {
    ListedMesh mesh = parsers.at(format_of(path))(contents, path);
    if (mesh.triangles.empty())
        throw BadInput({path.string()}, "the file holds no triangles", "export the surface again");
    return mesh;
}

ListedMesh read_frame_mesh(const std::filesystem::path& path) {
    Frame frame = read_vtu(path);
    ListedMesh mesh;
    mesh.vertices = std::move(frame.positions);
    for (std::size_t k = 0; frame.corners == 3 && k < frame.cells.size(); k += 3)
        frame.triangles.push_back({frame.cells[k], frame.cells[k + 1], frame.cells[k + 2]});
    for (const auto& corners : frame.triangles) add_face(mesh, {corners.begin(), corners.end()}, {path.string()});
    if (mesh.triangles.empty())
        throw BadInput({path.string()}, "the frame holds no triangles",
                       "use a recording's cloth, surface or wall frame");
    return mesh;
}

Mesh merged(Mesh mesh) {
    mesh.merge_vertices();
    return mesh;
}

}  // namespace

void check_triangle_count(double count, const Origin& origin) {
    if (count <= most_triangles) return;
    throw BadInput(origin, fmt::format("there are over {:.0f} triangles, which is the limit", most_triangles),
                   "export the mesh more coarsely");
}

void add_face(ListedMesh& mesh, const std::vector<std::uint32_t>& corners, const Origin& origin) {
    if (corners.size() < 3 || corners.size() > most_polygon_corners) {
        throw BadInput(origin, fmt::format("a face has {} corners", corners.size()),
                       fmt::format("it must have from 3 to {}; export the mesh as triangles", most_polygon_corners));
    }
    std::uint64_t ring = 0;
    for (std::size_t k = 0; k < corners.size(); ++k) {
        const auto [low, high] = std::minmax(corners[k], corners[(k + 1) % corners.size()]);
        ring += scrambled(std::uint64_t{low} << 32U | high);
    }
    mesh.digest += scrambled(ring);
    mesh.add_polygon(corners);
    check_triangle_count(static_cast<double>(mesh.triangles.size()), origin);
}

double coordinate_in(std::string_view word, const Lines& lines) {
    if (word.find(',') == std::string_view::npos) return lines.number_in(word, "a coordinate");
    std::string pointed(word);
    std::ranges::replace(pointed, ',', '.');
    return lines.number_in(pointed, "a coordinate");
}

bool names_mesh(const std::filesystem::path& path) { return find_word(path.extension().string(), endings).has_value(); }

ListedMesh read_listed_mesh(const std::filesystem::path& path) {
    if (lower_case(path.extension().string()) == ".vtu") return read_frame_mesh(path);
    format_of(path);
    return parse_listed_mesh(read_file(path, largest_mesh_file), path);
}

Mesh read_mesh(const std::filesystem::path& path) { return merged(read_listed_mesh(path)); }

std::vector<Vec3> read_points(const std::filesystem::path& path) {
    std::vector<Vec3> points;
    if (names_mesh(path)) {
        points = parsers.at(format_of(path))(read_file(path, largest_mesh_file), path).vertices;
    } else {
        for (const NumberTable::Row& row : read_point_table(path).rows)
            points.push_back({row.values[0], row.values[1], row.values[2]});
    }
    if (points.empty()) throw BadInput({path.string()}, "the file holds no points", "export them again");
    return points;
}

Mesh parse_mesh(std::string_view contents, const std::filesystem::path& path) {
    return merged(parse_listed_mesh(contents, path));
}

}  // namespace talus
