// Draws a study's meshes, touching triangles and hierarchies into the framebuffer.
#pragma once

#include "app/viewer/collide/study.hpp"
#include "app/viewer/draw/facets.hpp"

namespace talus {

inline constexpr std::array<glm::vec4, 2> study_colours{{{0.5F, 0.64F, 0.8F, 1}, {0.82F, 0.72F, 0.5F, 1}}};

struct StudyLook {
    int level = -1;  // of the hierarchies; none under 0
    bool see_through = false;
};

class StudyDrawing {
public:
    void draw(const Study& study, const StudyLook& look, const Camera& camera);

private:
    // The corners of triangles and lines, from the middle of the model.
    struct Body {
        Vec3 middle{};
        RecordBuffer surface{GL_RGBA32F};
        RecordBuffer touching{GL_RGBA32F};
        RecordBuffer volumes{GL_RGBA32F};
    };

    void upload(const Study& study, int level);
    void draw_each(const Study& study, const Camera& camera, RecordBuffer Body::*part,
                   const std::array<glm::vec4, 2>& colours);

    FacetProgram program_;
    std::array<Body, 2> bodies_;
    int shapes_ = -1;
    int changes_ = -1;
    int level_ = -1;
};

}  // namespace talus
