#include "sim/solvers/rigid/wall_pieces.hpp"

#include <map>

namespace talus {
namespace {

// A flat side of such a cylinder is within 0.004% of its radius.
constexpr std::size_t cylinder_sides = 360;
// The cosine of a bend too slight for a body to rest on.
constexpr double flat = 0.999999;

}  // namespace

WallPieces::WallPieces(const Scene& scene) {
    for (const Wall& wall : scene.walls) {
        Surface& surface = surfaces_.emplace_back(
            Surface{nullptr, middle_of(wall, scene.world), static_cast<std::uint32_t>(pieces_.size())});
        if (const auto* plane = std::get_if<Plane>(&wall.shape)) {
            add(PLANE_PIECE, {Vec3{}, Vec3{}, Vec3{}, plane->normal});
            continue;
        }
        if (const auto* placed = std::get_if<PlacedMesh>(&wall.shape)) {
            surface.grid = placed->stated_surface();
        } else {
            Mesh mesh = surface_of(wall, scene.world, cylinder_sides);
            mesh.merge_vertices();
            surface.grid = std::make_shared<const TriangleGrid>(std::move(mesh));
        }
        add_triangles(surface);
    }
}

void WallPieces::add(std::uint32_t kind, const std::array<Vec3, 4>& at) {
    kernels::WallPiece& piece = pieces_.emplace_back();
    piece.kind = kind;
    for (std::size_t k = 0; k < 12; ++k) piece.at[k / 3][k % 3] = static_cast<float>(at[k / 3][k % 3]);
}

void WallPieces::add_triangles(Surface& surface) {
    const Mesh& mesh = surface.grid->mesh();
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<std::uint32_t>> sides;
    for (std::uint32_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
        const Corners at = mesh.corners(triangle);
        const bool thin = is_degenerate(at);
        add(TRIANGLE_PIECE, {at[0] - surface.middle, at[1] - surface.middle, at[2] - surface.middle,
                             thin ? Vec3{} : unit(area_vector(at))});
        for (std::uint32_t k = 0; k < 3 && !thin; ++k)
            sides[std::minmax(mesh.triangles[triangle][k], mesh.triangles[triangle][(k + 1) % 3])].push_back(
                3 * triangle + k);
    }
    surface.edges.assign(mesh.triangles.size(), {NONE, NONE, NONE});
    for (const auto& [ends, beside] : sides) {
        const auto inward = [&](std::uint32_t side) {
            const Corners at = mesh.corners(side / 3);
            return unit(cross(area_vector(at), at[(side + 1) % 3] - at[side % 3]));
        };
        if (dot(inward(beside.front()), inward(beside.back())) < -flat) continue;
        for (const std::uint32_t side : beside)
            surface.edges[side / 3][side % 3] = static_cast<std::uint32_t>(pieces_.size());
        add(EDGE_PIECE, {mesh.vertices[ends.first] - surface.middle, mesh.vertices[ends.second] - surface.middle,
                         inward(beside.front()), inward(beside.back())});
    }
}

void WallPieces::list_near(std::size_t wall, const WallSweep& sweep, const Vec3& point, double reach,
                           std::vector<std::uint32_t>& found) const {
    const Surface& surface = surfaces_[wall];
    const Vec3 local = sweep.pose.rotation.inverse()(point - sweep.centre);
    if (!surface.grid) {
        if (dot(local, vec_at(pieces_[surface.first].at[3])) < reach) found.push_back(surface.first);
        return;
    }
    thread_local std::vector<std::uint32_t> triangles;
    surface.grid->list_near(Box::about(local + surface.middle, reach), triangles);
    const auto begin = static_cast<std::ptrdiff_t>(found.size());
    for (const std::uint32_t triangle : triangles) {
        const kernels::WallPiece& piece = pieces_[surface.first + triangle];
        if (std::abs(dot(local - vec_at(piece.at[0]), vec_at(piece.at[3]))) > reach) continue;
        const Corners at{vec_at(piece.at[0]), vec_at(piece.at[1]), vec_at(piece.at[2])};
        if (length(nearest_point(at, local) - local) > reach) continue;
        found.push_back(surface.first + triangle);
        for (std::size_t k = 0; k < 3; ++k) {
            const std::uint32_t edge = surface.edges[triangle][k];
            if (edge != NONE && length(cross(local - at[k], unit(at[(k + 1) % 3] - at[k]))) < reach)
                found.push_back(edge);
        }
    }
    std::sort(found.begin() + begin, found.end());
    found.erase(std::unique(found.begin() + begin, found.end()), found.end());
}

}  // namespace talus
