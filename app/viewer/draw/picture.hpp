// The picture of the scene: particles, then ambient occlusion, then walls. It is kept, and drawn again
// only when something in it changes, so that the panels stay quick however many particles there are.
#pragma once

#include "app/viewer/draw/camera.hpp"
#include "app/viewer/draw/scenery.hpp"

namespace talus {

struct Picked {
    std::size_t frame;  // among the snapshot's
    RayHit hit;
};

class Picture : GlObject {
public:
    Picture();
    ~Picture();

    // Sets the region that the picture is about, for a new scene.
    void centre_on(const Box& contents, const World& world);

    // Brings the picture up to date at this many pixels. Returns whether it was drawn again.
    bool update(const SnapshotPtr& snapshot, const Look& look, const Camera& camera, glm::ivec2 pixels);
    // Whether a later update() will show more of the same snapshot and look.
    bool busy() const;
    // Into the window's framebuffer, between two corners.
    void present(glm::ivec2 low, glm::ivec2 high) const;

    std::vector<const Legend*> legends() const;
    std::optional<Picked> first_hit(const Snapshot& snapshot, const Ray& ray, const Look& look) const;

private:
    void resize(glm::ivec2 pixels);
    void draw();

    std::map<std::string, std::unique_ptr<Renderer>> renderers_;
    Scenery scenery_;
    Program occlusion_{"screen.vert", "occlusion.frag"};
    std::array<GLuint, 2> framebuffers_{};  // of the particles, and of the finished picture
    std::array<GLuint, 4> textures_{};      // shade, distance, finished, depth
    Box extent_;
    Vec3 origin_{};
    Look look_;
    Camera camera_;
    glm::ivec2 pixels_{0, 0};
};

}  // namespace talus
