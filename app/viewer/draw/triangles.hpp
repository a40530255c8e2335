// Triangles or lines with a normal and a colour at each vertex, as mesh.vert takes them.
#pragma once

#include "app/viewer/draw/colours.hpp"
#include "app/viewer/draw/gl.hpp"
#include "sim/geometry/shape/mesh.hpp"

namespace talus {

// Its places are relative to the origin that it is given.
struct Triangles {
    std::vector<glm::vec4> places;  // and the size of the surface's grains, or 0
    std::vector<glm::vec4> normals;
    std::vector<Colour> colours;
    std::vector<std::uint32_t> corners;

    // With a normal and a colour for each vertex.
    void add_smooth(const Mesh& mesh, std::span<const Vec3> vertex_normals, std::span<const Colour> vertex_colours,
                    const Vec3& origin, double grain = 0);
    // One triangle, with a normal at each corner. It is turned over if its back is towards `side`.
    void add_triangle(const Corners& at, const Corners& corner_normals, Colour colour, const Vec3& origin,
                      const Vec3& side = {});
    void add_corner(const Vec3& place, const Vec3& normal, Colour colour, const Vec3& origin);
    void add_line(const Vec3& from, const Vec3& to, Colour colour, const Vec3& origin);

    bool operator==(const Triangles&) const = default;
};

// For each corner of each triangle. They are smooth across an edge, unless the surface bends sharply there.
std::vector<Corners> creased_normals(const Mesh& mesh);

class TriangleBuffers {
public:
    void upload(const Triangles& triangles);
    bool empty() const { return corners_.count() == 0; }
    // With a program that is in use.
    void draw(Program& program, GLenum kind = GL_TRIANGLES) const;

private:
    RecordBuffer places_{GL_RGBA32F};
    RecordBuffer normals_{GL_RGBA32F};
    RecordBuffer colours_{GL_RGBA8};
    RecordBuffer corners_{GL_R32UI};
};

}  // namespace talus
