// The images that a picture passes through. Opaque things leave their colours, normals and distances, and those are
// lit once for each pixel, however many particles lie behind it.
#pragma once

#include "app/viewer/draw/viewpoint.hpp"

namespace talus {

struct Occlusion {
    float strength = 0;
    glm::vec2 reach{};  // the least and the most
    glm::ivec2 pixels{};
};

// Its steps come in this order.
class Canvas {
public:
    // What is drawn next is opaque. Tells the viewpoint of the images.
    void begin(glm::ivec2 pixels, Viewpoint& viewpoint);
    // What is drawn next is see-through.
    void light(const Viewpoint& viewpoint, const Occlusion& occlusion);
    void finish(bool smooths_edges);
    // Into the window's framebuffer, between two corners.
    void present(glm::ivec2 low, glm::ivec2 high) const;

private:
    void find_openness(const Viewpoint& viewpoint, const Occlusion& occlusion);

    Texture colours_{GL_RGBA8};
    Texture normals_{GL_RGBA16};
    Texture aheads_{GL_R32F};
    Texture depths_{GL_DEPTH_COMPONENT24};
    Texture occlusion_{GL_RG32F};
    Texture openness_{GL_RGBA8, GL_LINEAR};
    Texture lit_{GL_RGBA8, GL_LINEAR};
    Texture smoothed_{GL_RGBA8};
    Framebuffer opaque_buffer_{&colours_, &normals_, &aheads_, &depths_};
    Framebuffer occlusion_buffer_{&occlusion_};
    Framebuffer openness_buffer_{&openness_};
    Framebuffer lit_buffer_{&lit_, &depths_};
    Framebuffer smoothed_buffer_{&smoothed_};
    LazyProgram occlusion_program_{"screen.vert", "occlusion.frag"};
    LazyProgram blur_program_{"screen.vert", "blur.frag"};
    LazyProgram lighting_program_{"screen.vert", "lighting.frag"};
    LazyProgram edge_program_{"screen.vert", "edges.frag"};
    const Framebuffer* finished_ = nullptr;
};

}  // namespace talus
