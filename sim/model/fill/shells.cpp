#include "sim/model/fill/shells.hpp"

#include <map>

#include "sim/core/disjoint_sets.hpp"

namespace talus {
namespace {

// Solids that share an edge or a face have four triangles on some edges, and still have an inside.
bool has_only_even_edges(const Mesh& mesh) {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> edges;
    for (const auto& at : mesh.triangles) {
        for (std::size_t k = 0; k < 3; ++k) {
            if (at[k] != at[(k + 1) % 3]) edges.emplace_back(std::minmax(at[k], at[(k + 1) % 3]));
        }
    }
    std::ranges::sort(edges);
    for (std::size_t k = 0; k < edges.size(); k += 2) {
        if (k + 1 == edges.size() || edges[k] != edges[k + 1]) return false;
    }
    return true;
}

Mesh piece_of(const Mesh& mesh, std::span<const std::uint32_t> triangles) {
    Mesh piece;
    for (const std::uint32_t triangle : triangles) {
        const auto first = static_cast<std::uint32_t>(piece.vertices.size());
        for (const Vec3& corner : mesh.corners(triangle)) piece.vertices.push_back(corner);
        piece.triangles.push_back({first, first + 1, first + 2});
    }
    piece.merge_vertices();
    return piece;
}

}  // namespace

Shells::Shells(const Wall& wall, const World& world) : world_(world), middle_(bounds_of(wall, world).centre()) {
    if (const auto* mesh = std::get_if<PlacedMesh>(&wall.shape)) {
        surface_ = mesh->surface;
        find_pieces(surface_->mesh());
    }
    const auto* cylinder = std::get_if<Cylinder>(&wall.shape);
    if (cylinder == nullptr || !(is_endless(world, *cylinder) || (cylinder->caps[0] && cylinder->caps[1]))) return;
    cylinder_ = *cylinder;
    bounds_ = {bounds_of(wall, world)};
}

void Shells::find_pieces(const Mesh& mesh) {
    DisjointSets joined(mesh.vertices.size());
    for (const auto& [a, b, c] : mesh.triangles) {
        joined.join(a, b);
        joined.join(a, c);
    }
    std::map<std::uint32_t, std::vector<std::uint32_t>> pieces;
    for (std::uint32_t k = 0; k < mesh.triangles.size(); ++k) pieces[joined.of(mesh.triangles[k][0])].push_back(k);
    shell_of_.assign(mesh.triangles.size(), no_shell);
    const auto take_if_closed = [&](std::span<const std::uint32_t> triangles) {
        const Mesh piece = piece_of(mesh, triangles);
        if (!has_only_even_edges(piece) && !enclosure_of(piece).closed()) return false;
        for (const std::uint32_t triangle : triangles) shell_of_[triangle] = static_cast<std::uint32_t>(size());
        bounds_.push_back(piece.bounds());
        return true;
    };
    std::vector<std::uint32_t> open;
    for (const auto& [root, triangles] : pieces) {
        if (!take_if_closed(triangles)) open.insert(open.end(), triangles.begin(), triangles.end());
    }
    // Faces that share no vertex may close up together.
    if (pieces.size() > size() + 1) take_if_closed(open);
}

std::vector<std::uint32_t> Shells::around(const Pose& pose, const Vec3& point) const {
    if (bounds_.empty()) return {};
    const Vec3 own = middle_ + pose.rotation.inverse()(world_.separation(point, pose(middle_)));
    if (cylinder_) {
        const double along = dot(own - middle_, cylinder_->axis());
        const bool inside = length(own - middle_ - cylinder_->axis() * along) < cylinder_->radius &&
                            (std::abs(along) < cylinder_->half_length() || is_endless(world_, *cylinder_));
        return std::vector<std::uint32_t>(inside ? 1 : 0);
    }
    std::vector<std::uint32_t> crossed = surface_->crossed_from(own);
    for (std::uint32_t& triangle : crossed) triangle = shell_of_[triangle];
    std::ranges::sort(crossed);
    std::vector<std::uint32_t> odd;
    for (const std::uint32_t shell : crossed) {
        if (shell == no_shell) break;
        !odd.empty() && odd.back() == shell ? odd.pop_back() : odd.push_back(shell);
    }
    return odd;
}

}  // namespace talus
