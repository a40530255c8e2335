#include "app/viewer/draw/triangles.hpp"

#include "app/viewer/draw/camera.hpp"

namespace talus {

void Triangles::add_smooth(const Mesh& mesh, std::span<const Vec3> vertex_normals,
                           std::span<const Colour> vertex_colours, const Vec3& origin, double grain) {
    const auto first = static_cast<std::uint32_t>(places.size());
    for (std::size_t k = 0; k < mesh.vertices.size(); ++k) {
        places.emplace_back(relative(mesh.vertices[k], origin), grain);
        normals.emplace_back(relative(vertex_normals[k], {}), 0);
    }
    colours.insert(colours.end(), vertex_colours.begin(), vertex_colours.end());
    for (const auto& [a, b, c] : mesh.triangles) corners.insert(corners.end(), {first + a, first + b, first + c});
}

void Triangles::add_creased(const Mesh& mesh, std::size_t triangle, std::span<const Vec3> vertex_normals, Colour colour,
                            const Vec3& origin, const Vec3& side) {
    // The cosine of the angle from which an edge is drawn sharp.
    constexpr double crease = 0.93;
    const Corners at = mesh.corners(triangle);
    if (is_degenerate(at)) return;
    const Vec3 flat = unit(area_vector(at));
    auto vertices = mesh.triangles[triangle];
    const bool is_smooth =
        std::ranges::all_of(vertices, [&](std::uint32_t vertex) { return dot(vertex_normals[vertex], flat) > crease; });
    const bool is_turned = dot(flat, side) < 0;
    if (is_turned) std::swap(vertices[1], vertices[2]);
    for (const std::uint32_t vertex : vertices)
        add_corner(mesh.vertices[vertex], (is_smooth ? vertex_normals[vertex] : flat) * (is_turned ? -1 : 1), colour,
                   origin);
}

void Triangles::add_corner(const Vec3& place, const Vec3& normal, Colour colour, const Vec3& origin) {
    corners.push_back(static_cast<std::uint32_t>(places.size()));
    places.emplace_back(relative(place, origin), 0);
    normals.emplace_back(relative(normal, {}), 0);
    colours.push_back(colour);
}

void Triangles::add_line(const Vec3& from, const Vec3& to, Colour colour, const Vec3& origin) {
    for (const Vec3& end : {from, to}) add_corner(end, {}, colour, origin);
}

void TriangleBuffers::upload(const Triangles& triangles) {
    if (empty() && triangles.corners.empty()) return;
    places_.upload(triangles.places);
    normals_.upload(triangles.normals);
    colours_.upload(triangles.colours);
    corners_.upload(triangles.corners);
}

void TriangleBuffers::draw(Program& program, GLenum kind) const {
    program.bind("places", places_);
    program.bind("normals", normals_);
    program.bind("colours", colours_);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, corners_.buffer());
    glDrawElements(kind, corners_.count(), GL_UNSIGNED_INT, nullptr);
}

}  // namespace talus
