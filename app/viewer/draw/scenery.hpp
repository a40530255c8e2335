// The walls and the world box, drawn over the particles and see-through where they would hide them.
#pragma once

#include "app/viewer/draw/renderer.hpp"

namespace talus {

// What "frame all" shows: the particles, the walls, the feeds and inlets, and a floor that the particles will fall on.
Box contents_of(const Snapshot& snapshot);

// Triangles and lines, with a position and a colour for each vertex. Unless `two_sided`, backs are all but clear.
void draw_clear_shapes(Program& program, const Viewpoint& viewpoint, const RecordBuffer& faces,
                       const RecordBuffer& lines, bool two_sided);

class Scenery {
public:
    // Uploads only if something has changed. Planes are drawn as far as `extent`.
    bool update(const Snapshot& snapshot, const Look& look, const Box& extent, const Vec3& origin);
    void draw(const Viewpoint& viewpoint);

private:
    Program program_{"scenery.vert", "scenery.frag"};
    RecordBuffer faces_{GL_RGBA32F};
    RecordBuffer lines_{GL_RGBA32F};
    std::vector<glm::vec4> uploaded_faces_;
    std::vector<glm::vec4> uploaded_lines_;
};

}  // namespace talus
