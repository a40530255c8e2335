#include "app/viewer/draw/canvas.hpp"

namespace talus {

void Canvas::begin(glm::ivec2 pixels, Viewpoint& viewpoint) {
    opaque_buffer_.draw_into(pixels);
    glClearColor(0, 0, 0, 0);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glEnable(GL_DEPTH_TEST);
    viewpoint.aheads = &aheads_;
    viewpoint.lit = &lit_buffer_;
}

void Canvas::find_openness(const Viewpoint& viewpoint, const Occlusion& occlusion) {
    occlusion_buffer_.draw_into(occlusion.pixels);
    Program& program = *occlusion_program_;
    viewpoint.use(program);
    program.bind("normals", normals_);
    program.bind("aheads", aheads_);
    program.set("reach", occlusion.reach);
    draw_everywhere();

    openness_buffer_.draw_into(occlusion.pixels);
    Program& blur = *blur_program_;
    blur.use();
    blur.bind("occlusion", occlusion_);
    draw_everywhere();
}

void Canvas::light(const Viewpoint& viewpoint, const Occlusion& occlusion) {
    glDisable(GL_DEPTH_TEST);
    if (occlusion.strength > 0) find_openness(viewpoint, occlusion);
    lit_buffer_.draw_into(aheads_.size());
    Program& program = *lighting_program_;
    viewpoint.use_lit(program);
    program.bind("colours", colours_);
    program.bind("normals", normals_);
    program.bind("aheads", aheads_);
    program.bind("openness", openness_);
    program.set("occlusion", occlusion.strength);
    draw_everywhere();
    glEnable(GL_DEPTH_TEST);
}

void Canvas::finish(bool smooths_edges) {
    glDisable(GL_DEPTH_TEST);
    finished_ = smooths_edges ? &smoothed_buffer_ : &lit_buffer_;
    if (smooths_edges) {
        smoothed_buffer_.draw_into(lit_.size());
        Program& program = *edge_program_;
        program.use();
        program.bind("picture", lit_);
        draw_everywhere();
    }
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
}

void Canvas::present(glm::ivec2 low, glm::ivec2 high) const {
    if (finished_ != nullptr) finished_->copy_to(low, high);
}

}  // namespace talus
