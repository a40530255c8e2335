#include "app/viewer/draw/triangles.hpp"

#include <numeric>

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

void Triangles::add_triangle(const Corners& at, const Corners& corner_normals, Colour colour, const Vec3& origin,
                             const Vec3& side) {
    if (is_degenerate(at)) return;
    const bool is_turned = dot(area_vector(at), side) < 0;
    for (std::size_t k = 0; k < 3; ++k) {
        const std::size_t corner = is_turned ? 2 - k : k;
        add_corner(at[corner], corner_normals[corner] * (is_turned ? -1 : 1), colour, origin);
    }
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

std::vector<Corners> creased_normals(const Mesh& mesh) {
    // The cosine of the angle from which an edge is drawn sharp.
    constexpr double crease = 0.85;
    // The middle of a wide fan stays flat, since the work grows with the square of its triangles.
    constexpr std::size_t most_blended = 32;
    std::vector<Vec3> flat(mesh.triangles.size());
    std::vector<std::uint32_t> ends(mesh.vertices.size() + 1);
    for (std::size_t k = 0; k < flat.size(); ++k) {
        if (!is_degenerate(mesh.corners(k))) flat[k] = unit(area_vector(mesh.corners(k)));
        for (const std::uint32_t vertex : mesh.triangles[k]) ++ends[vertex];
    }
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    // The triangles around each vertex. Filling it moves each end back to its start.
    std::vector<std::uint32_t> around(3 * flat.size());
    for (std::uint32_t k = 0; k < flat.size(); ++k) {
        for (const std::uint32_t vertex : mesh.triangles[k]) around[--ends[vertex]] = k;
    }
    std::vector<Corners> normals(flat.size());
    for (std::size_t k = 0; k < flat.size(); ++k) {
        for (std::size_t corner = 0; corner < 3; ++corner) {
            const std::uint32_t vertex = mesh.triangles[k][corner];
            const std::size_t count = ends[vertex + 1] - ends[vertex];
            Vec3 sum{};
            for (const std::uint32_t other :
                 std::span(around).subspan(ends[vertex], count > most_blended ? 0 : count)) {
                if (dot(flat[other], flat[k]) > crease) sum = sum + area_vector(mesh.corners(other));
            }
            normals[k][corner] = length(sum) > 0 ? unit(sum) : flat[k];
        }
    }
    return normals;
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
