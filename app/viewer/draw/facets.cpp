#include "app/viewer/draw/facets.hpp"

namespace talus {

Mesh mesh_in(const Frame& frame) {
    Mesh mesh{frame.positions, frame.triangles};
    for (std::size_t k = 0; k < frame.cells.size(); k += 3)
        mesh.triangles.push_back({frame.cells[k], frame.cells[k + 1], frame.cells[k + 2]});
    return mesh;
}

std::vector<glm::vec4> corners_of(const Mesh& mesh, const Vec3& origin) {
    std::vector<glm::vec4> corners;
    for (const auto& triangle : mesh.triangles) {
        for (const std::uint32_t vertex : triangle) corners.emplace_back(relative(mesh.vertices[vertex], origin), 1);
    }
    return corners;
}

std::optional<double> distance_along(const Ray& ray, const Corners& at) {
    Vec3 sides{};
    for (std::size_t k = 0; k < 3; ++k)
        sides[k] = dot(cross(at[k] - ray.origin, at[(k + 1) % 3] - ray.origin), ray.direction);
    if (std::ranges::min(sides) < 0 && std::ranges::max(sides) > 0) return std::nullopt;
    const double distance = dot(at[0] - ray.origin, area_vector(at)) / dot(ray.direction, area_vector(at));
    return distance > 0 && std::isfinite(distance) ? std::optional(distance) : std::nullopt;
}

std::vector<std::uint32_t> sharp_edges_of(const Mesh& mesh) {
    // The two ends, and a triangle.
    std::vector<std::array<std::uint32_t, 3>> edges;
    for (std::uint32_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
        for (std::size_t side = 0; side < 3 && !is_degenerate(mesh.corners(triangle)); ++side) {
            const auto [low, high] =
                std::minmax(mesh.triangles[triangle][side], mesh.triangles[triangle][(side + 1) % 3]);
            edges.push_back({low, high, triangle});
        }
    }
    std::ranges::sort(edges);
    const auto normal = [&](std::size_t edge) { return unit(area_vector(mesh.corners(edges[edge][2]))); };
    std::vector<std::uint32_t> ends;
    for (std::size_t first = 0, end = 0; first < edges.size(); first = end) {
        const auto [low, high, triangle] = edges[first];
        while (end < edges.size() && edges[end][0] == low && edges[end][1] == high) ++end;
        if (end - first != 2 || std::abs(dot(normal(first), normal(first + 1))) < 0.906)
            ends.insert(ends.end(), {low, high});
    }
    return ends;
}

}  // namespace talus
