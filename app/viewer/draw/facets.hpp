// What all windows draw meshes with: triangles and lines of one colour in a pose, and sharp edges.
#pragma once

#include <glm/gtc/quaternion.hpp>

#include "app/viewer/draw/camera.hpp"
#include "app/viewer/draw/gl.hpp"
#include "sim/core/frame.hpp"
#include "sim/core/pose.hpp"
#include "sim/geometry/shape/mesh.hpp"

namespace talus {

class FacetProgram {
public:
    // `kind` is GL_TRIANGLES, or a kind of lines.
    void draw(GLenum kind, const RecordBuffer& corners, const Pose& pose, const glm::vec4& colour,
              const Camera& camera) {
        if (corners.count() == 0) return;
        const glm::quat turn(static_cast<float>(pose.rotation.w), relative(pose.rotation.v, {}));
        program_.use();
        program_.set("view", camera.view(pose.shift) * glm::mat4_cast(turn));
        program_.set("projection", camera.projection());
        program_.set("colour", colour);
        program_.set("shading", kind == GL_TRIANGLES ? 1.0F : 0.0F);
        program_.bind("corners", corners);
        glDrawArrays(kind, 0, corners.count());
    }

private:
    Program program_{"facet.vert", "facet.frag"};
};

// The triangles of a frame of walls, surfaces or cloth.
Mesh mesh_in(const Frame& frame);
// The corners of a mesh's triangles, relative to a point.
std::vector<glm::vec4> corners_of(const Mesh& mesh, const Vec3& origin);
// To where the ray meets the triangle, if it does.
std::optional<double> distance_along(const Ray& ray, const Corners& at);
// The vertices at the ends of the edges that are open, or where the surface bends by over 25 degrees. They keep a
// see-through mesh legible.
std::vector<std::uint32_t> sharp_edges_of(const Mesh& mesh);

}  // namespace talus
