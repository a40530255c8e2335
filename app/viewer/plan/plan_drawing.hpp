// Draws a problem's obstacles, the roadmap, the path and the robot into the framebuffer.
#pragma once

#include <deque>

#include "app/viewer/draw/facets.hpp"
#include "app/viewer/plan/plan_figure.hpp"

namespace talus {

struct PlanLook {
    bool roadmap = true;
    bool see_through = true;
};

inline constexpr std::array<glm::vec4, 2> end_colours{{{0.45F, 0.9F, 0.55F, 1}, {1, 0.45F, 0.45F, 1}}};

class PlanDrawing {
public:
    explicit PlanDrawing(const PlanFigure& figure);

    void draw(std::span<const Pose> parts, bool collides, const PlanLook& look, const Camera& camera);
    // Of the obstacles, and the robot on its way.
    const Box& bounds() const { return bounds_; }

private:
    // From the middle of a mesh.
    struct Body {
        explicit Body(const Mesh& mesh);

        Pose middle;
        RecordBuffer surface{GL_RGBA32F};
        RecordBuffer creases{GL_RGBA32F};
    };

    void draw_robot(std::span<const Pose> parts, const glm::vec4& colour, const Camera& camera);

    FacetProgram program_;
    Body obstacles_;
    std::deque<Body> parts_;
    std::vector<std::vector<Pose>> ends_;
    // Where the robot's marker goes, from the middle of the obstacles.
    RecordBuffer roads_{GL_RGBA32F};
    RecordBuffer path_{GL_RGBA32F};
    Box bounds_;
};

}  // namespace talus
