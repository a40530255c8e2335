// A surface of triangles, and what can be measured of it.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/core/vectors.hpp"

namespace talus {

using Corners = std::array<Vec3, 3>;

struct Mesh {
    std::vector<Vec3> vertices;
    std::vector<std::array<std::uint32_t, 3>> triangles;

    Corners corners(std::size_t triangle) const {
        const auto& at = triangles[triangle];
        return {vertices[at[0]], vertices[at[1]], vertices[at[2]]};
    }

    // A flat polygon, convex or not, becomes two triangles fewer than it has corners.
    void add_polygon(std::vector<std::uint32_t> ring);
    void append(const Mesh& other);
    // Makes vertices with the same coordinates one, and drops those that no triangle has.
    void merge_vertices();
    Box bounds() const;
    double area() const;
    // Of unit length, and smooth across the triangles.
    std::vector<Vec3> vertex_normals() const;
};

// Along the normal, with the area as its length.
inline Vec3 area_vector(const Corners& at) { return cross(at[1] - at[0], at[2] - at[0]) * 0.5; }
// Too thin to have a normal. Such a triangle covers nothing that its neighbours do not.
bool is_degenerate(const Corners& at);
Vec3 nearest_point(const Corners& at, const Vec3& point);

// How a triangle lies in its shell, which is all that can be reached from it across edges with just two triangles.
struct Joins {
    std::uint32_t shell;  // its first triangle
    bool turned = false;  // whether it faces the other way than that
    // A bit for the edge from each corner, if the shell does not go on there with the same facing.
    unsigned rims = 0;
};

// For a mesh with merged vertices.
std::vector<Joins> joins_of(const Mesh& mesh);

struct Enclosure {
    std::size_t open_edges = 0;  // those that do not lie on exactly two triangles; none if they are only seams
    double volume = 0;           // if there are none

    bool closed() const { return open_edges == 0; }
};

// For a mesh with merged vertices. Triangles that face the other way than their neighbours count as turned round.
Enclosure enclosure_of(const Mesh& mesh);

}  // namespace talus
