#include "app/viewer/draw/wall_drawing.hpp"

namespace talus {

void WallDrawing::upload(const WallShapes& shapes) {
    solid_.upload(shapes.solid);
    glass_.upload(shapes.glass);
    lines_.upload(shapes.lines);
}

void WallDrawing::draw(const Viewpoint& viewpoint) {
    if (solid_.empty()) return;
    const Culling culling(GL_BACK);
    viewpoint.use(*solid_program_);
    solid_.draw(*solid_program_);
}

// The fronts of glass face the matter, and so lie behind a liquid. Lines are drawn on both sides of it, half each time.
void WallDrawing::draw_see_through(Layer layer, const Viewpoint& viewpoint) {
    if (layer != Layer::behind && layer != Layer::in_front) return;
    const Blending blending;
    if (!glass_.empty()) {
        const Culling culling(layer == Layer::behind ? GL_BACK : GL_FRONT);
        viewpoint.use_lit(*glass_program_);
        glass_.draw(*glass_program_);
    }
    if (lines_.empty()) return;
    Program& program = *line_program_;
    viewpoint.use(program);
    // A line is one drawn pixel wide, so a finer picture needs a stronger one.
    program.set("strength", 0.5F * viewpoint.fineness);
    lines_.draw(program, GL_LINES);
}

}  // namespace talus
