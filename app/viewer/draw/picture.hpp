// The picture of the scene: shadows, what is opaque, the light, and then what is see-through. It is kept, and drawn
// again only when something in it changes, so that the panels stay quick however many particles there are.
#pragma once

#include "app/viewer/draw/canvas.hpp"
#include "app/viewer/draw/framing.hpp"
#include "app/viewer/draw/pacer.hpp"
#include "app/viewer/draw/scenery.hpp"
#include "app/viewer/draw/sunlight.hpp"
#include "scheduler/stopwatch.hpp"

namespace talus {

struct Picked {
    std::size_t frame;  // among the snapshot's
    RayHit hit;
};

enum class Drawing {
    paced,   // as much as keeps a moving picture moving, and in full once it rests
    full,    // every effect, every time
    finest,  // and at twice the size, for an export; nothing is drawn until all is ready
};

class Picture : GlObject {
public:
    Picture() = default;

    // Sets the region that the picture is about, for a new scene.
    void centre_on(const Box& contents, const World& world);

    // Brings the picture up to date at this many pixels. Returns whether it was drawn again.
    bool update(const SnapshotPtr& snapshot, const Look& look, const Camera& camera, glm::ivec2 pixels,
                Drawing drawing = Drawing::full);
    // From the next update() on, its colour scales span those of the other too. Returns whether those are new.
    bool share_scales_of(const Picture& other);
    // Whether a later update() will show more of the same snapshot and look, or show them better.
    bool busy() const { return is_preparing() || level_ > full_level; }
    // Into the window's framebuffer, between two corners.
    void present(glm::ivec2 low, glm::ivec2 high) const { canvas_.present(low, high); }

    // Among the qualities: that of the picture on show, and that which a moving one would get.
    std::size_t level() const { return level_; }
    std::size_t moving_level() const { return pacer_.level(); }
    std::vector<const Legend*> legends() const;
    std::optional<Picked> first_hit(const Snapshot& snapshot, const Ray& ray, const Look& look) const;
    // Where that hit is.
    std::optional<Vec3> point_hit(const Snapshot& snapshot, const Ray& ray, const Look& look) const;

private:
    bool update_renderers(const SnapshotPtr& snapshot, const Look& look);
    bool is_preparing() const;
    Box stage() const;
    void cast_shadows(const Viewpoint& eye);
    void draw(const Quality& quality);

    std::map<std::string, std::unique_ptr<Renderer>> renderers_;
    Scenery scenery_;
    Sunlight sun_;
    Canvas canvas_;
    Pacer pacer_;
    Legend natural_legend_;
    Box contents_ = Box::none();
    Box world_ = Box::none();
    Vec3 origin_{};
    double top_speed_ = 0;
    Scales beside_;
    Sweep sweep_;
    Look look_;
    Camera camera_;
    glm::ivec2 pixels_{0, 0};
    std::size_t level_ = full_level;
    bool is_stale_ = true;
    bool has_shadows_ = false;  // of the things as they are
    std::optional<Stopwatch> since_change_;
    double rest_ = 0;  // the seconds without a change after which the picture is drawn in full
};

}  // namespace talus
