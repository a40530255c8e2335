#include "sim/io/moving_mesh.hpp"

#include <fmt/core.h>

#include <map>

#include "sim/core/words.hpp"
#include "sim/geometry/collide/collide.hpp"
#include "sim/io/mesh_file.hpp"
#include "sim/io/mesh_formats.hpp"
#include "sim/io/tetrahedra_file.hpp"

namespace talus {
namespace {

struct TwoFiles {
    const std::filesystem::path& first;
    const std::filesystem::path& moved;

    [[noreturn]] void refuse(const std::string& difference) const {
        throw BadInput({moved.string()}, fmt::format("its topology is not that of {}: {}", first.string(), difference),
                       "give the same mesh, with only its vertices moved");
    }

    void check_counts(std::size_t before, std::size_t after, const char* what) const {
        if (before != after) refuse(fmt::format("it has {} {} in place of {}", after, what, before));
    }
};

Mesh read_all_faces(const std::filesystem::path& path) {
    Tetrahedra read = read_tetrahedra(path);
    return collide::faces_of(std::move(read.vertices), read.corners);
}

MovingMesh moving_tetrahedra(const TwoFiles& files) {
    Mesh before = read_all_faces(files.first);
    Mesh after = read_all_faces(files.moved);
    files.check_counts(before.vertices.size(), after.vertices.size(), "vertices");
    if (before.triangles != after.triangles) files.refuse("its tetrahedra join other vertices");
    return {std::move(before), std::move(after.vertices)};
}

MovingMesh paired_by_vertices(const ListedMesh& before, const ListedMesh& after, const TwoFiles& files) {
    files.check_counts(before.vertices.size(), after.vertices.size(), "vertices");
    if (before.digest != after.digest) files.refuse("its faces join other vertices");
    MovingMesh moving{{{}, before.triangles}, {}};
    std::map<std::pair<Vec3, Vec3>, std::uint32_t> places;
    for (auto& triangle : moving.mesh.triangles) {
        for (std::uint32_t& corner : triangle) {
            const auto [place, is_new] =
                places.try_emplace({before.vertices[corner], after.vertices[corner]}, places.size());
            corner = place->second;
            if (!is_new) continue;
            moving.mesh.vertices.push_back(place->first.first);
            moving.to.push_back(place->first.second);
        }
    }
    return moving;
}

// STL does not number its vertices.
MovingMesh paired_by_corners(Mesh before, const Mesh& after, const TwoFiles& files) {
    before.merge_vertices();
    std::vector<Vec3> to(before.vertices.size(), {NAN, NAN, NAN});
    for (std::size_t k = 0; k < 3 * before.triangles.size(); ++k) {
        Vec3& end = to[before.triangles[k / 3][k % 3]];
        const Vec3 given = after.corners(k / 3)[k % 3];
        if (!std::isnan(end[0]) && end != given)
            files.refuse(fmt::format("triangle {} has come away from a neighbour", k / 3));
        end = given;
    }
    return {std::move(before), std::move(to)};
}

}  // namespace

std::vector<Vec3> MovingMesh::vertices_at(double time) const {
    std::vector<Vec3> vertices = mesh.vertices;
    for (std::size_t k = 0; k < to.size(); ++k) vertices[k] = vertices[k] * (1 - time) + to[k] * time;
    return vertices;
}

MovingMesh read_moving_mesh(const std::filesystem::path& path, const std::filesystem::path& moved) {
    if (moved.empty()) return {names_tetrahedra(path) ? read_all_faces(path) : read_mesh(path), {}};
    const TwoFiles files{path, moved};
    if (names_tetrahedra(path) != names_tetrahedra(moved)) files.refuse("only one of them has tetrahedra");
    if (names_tetrahedra(path)) return moving_tetrahedra(files);
    const ListedMesh before = read_listed_mesh(path);
    const ListedMesh after = read_listed_mesh(moved);
    files.check_counts(before.triangles.size(), after.triangles.size(), "triangles");
    const auto is_stl = [](const std::filesystem::path& file) {
        return lower_case(file.extension().string()) == ".stl";
    };
    return is_stl(path) || is_stl(moved) ? paired_by_corners(before, after, files)
                                         : paired_by_vertices(before, after, files);
}

}  // namespace talus
