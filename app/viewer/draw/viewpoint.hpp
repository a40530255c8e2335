// Where the scene is drawn from, the eye or the sun, as the shaders need it.
#pragma once

#include "app/viewer/draw/gl.hpp"
#include "app/viewer/draw/sweep.hpp"
#include "app/viewer/look.hpp"

namespace talus {

class Sunlight;

// Positions that go to OpenGL are relative to `origin`.
struct Viewpoint {
    Vec3 origin;
    glm::mat4 view;
    glm::mat4 projection;
    Cuts cuts;
    Sweep sweep;
    // Only the eye has the rest.
    const Sunlight* sun = nullptr;
    int shadow_taps = 0;
    float fineness = 1;               // pixels drawn along one that is shown
    float pixel_slope = 0;            // the width of one that is shown, over its distance
    const Texture* aheads = nullptr;  // how far ahead what is opaque lies
    Framebuffer* lit = nullptr;       // what the see-through things are drawn over

    bool is_of_sun() const { return sun == nullptr; }
    // Uses a program, and gives it what view.glsl and mesh.vert ask for.
    void use(Program& program) const;
    // And what light.glsl does.
    void use_lit(Program& program) const;
};

}  // namespace talus
