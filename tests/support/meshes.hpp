// Meshes for tests.
#pragma once

#include "sim/scene/scene.hpp"

namespace talus {

// A square sheet of `cells` by `cells` quads from the corner, along two edges.
inline Mesh sheet(const Vec3& corner, const Vec3& u, const Vec3& v, std::uint32_t cells) {
    Mesh mesh;
    for (std::uint32_t row = 0; row <= cells; ++row) {
        for (std::uint32_t column = 0; column <= cells; ++column)
            mesh.vertices.push_back(corner + (u * column + v * row) * (1.0 / cells));
    }
    for (std::uint32_t k = 0; k < cells * cells; ++k) {
        const std::uint32_t first = k + k / cells;
        mesh.add_polygon({first, first + 1, first + cells + 2, first + cells + 1});
    }
    return mesh;
}

inline Mesh joined(Mesh mesh, const Mesh& other) {
    const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
    mesh.vertices.insert(mesh.vertices.end(), other.vertices.begin(), other.vertices.end());
    for (const auto& [a, b, c] : other.triangles) mesh.triangles.push_back({first + a, first + b, first + c});
    return mesh;
}

inline Mesh cuboid(const Box& box) {
    Mesh mesh;
    for (unsigned corner = 0; corner < 8; ++corner) mesh.vertices.push_back(box.corner(corner));
    for (const auto& [a, b, c, d] : std::array<std::array<std::uint32_t, 4>, 6>{
             {{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}}})
        mesh.add_polygon({a, b, c, d});
    return mesh;
}

// About z from the origin, as CAD programs export it: each side is two slivers, and each end that is closed a fan.
inline Mesh faceted_cylinder(double radius, double height, std::uint32_t sides, bool is_closed) {
    Mesh mesh{{{0, 0, 0}, {0, 0, height}}, {}};
    for (std::uint32_t k = 0; k < sides; ++k) {
        const double angle = 2 * std::numbers::pi * k / sides;
        for (const double z : {0.0, height})
            mesh.vertices.push_back({radius * std::cos(angle), radius * std::sin(angle), z});
        const std::uint32_t own = 2 + 2 * k;
        const std::uint32_t next = 2 + 2 * ((k + 1) % sides);
        mesh.triangles.insert(mesh.triangles.end(), {{own, next, next + 1}, {own, next + 1, own + 1}, {0, next, own}});
        if (is_closed) mesh.triangles.push_back({1, own + 1, next + 1});
    }
    return mesh;
}

inline Wall mesh_wall(Mesh mesh, std::vector<WallMotion> motions = {}) {
    return {"mesh",
            0,
            PlacedMesh{.file = "test.obj", .surface = std::make_shared<TriangleGrid>(std::move(mesh))},
            {},
            {},
            0,
            std::move(motions)};
}

}  // namespace talus
