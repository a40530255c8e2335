// The key light and its shadow map. It is fixed in the scene, so the map lasts while only the camera moves.
#pragma once

#include "app/viewer/draw/viewpoint.hpp"

namespace talus {

class Sunlight {
public:
    // Clears the map and fits it around a box. What is then drawn from the viewpoint casts shadows.
    Viewpoint begin_shadows(const Box& casters, const Viewpoint& eye, int texels);
    // For light.glsl, in the space of that view.
    void shine_on(Program& program, const glm::mat4& view) const;

private:
    Texture map_{GL_DEPTH_COMPONENT24, GL_LINEAR};
    Framebuffer framebuffer_{&map_};
    glm::mat4 to_map_{1};
    float texel_ = 0;
};

}  // namespace talus
