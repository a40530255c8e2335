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

struct Enclosure {
    std::size_t open_edges = 0;  // those that do not lie on exactly two triangles; none if they are only seams
    double volume = 0;           // if there are none

    bool closed() const { return open_edges == 0; }
};

// For a mesh with merged vertices. Triangles that face the other way than their neighbours count as turned round.
Enclosure enclosure_of(const Mesh& mesh);

}  // namespace talus
