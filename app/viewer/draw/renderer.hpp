// Draws one kind of thing. A new kind needs one file, with a class like GrainRenderer and the line that
// registers it; nothing else in the viewer names a kind.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "app/viewer/draw/colours.hpp"
#include "app/viewer/draw/viewpoint.hpp"
#include "app/viewer/look.hpp"
#include "app/viewer/source/source.hpp"
#include "sim/model/frame_spheres.hpp"

namespace talus {

// The frame is one of the snapshot's.
struct Subject {
    SnapshotPtr snapshot;
    const Frame* frame = nullptr;
    const Scene* scene = nullptr;
    Vec3 origin{};
    double size = 1;       // the diagonal of what the picture is about
    double top_speed = 1;  // of the scale that all kinds share
    Scales beside = {};    // of a picture beside this one, which its own scales must span

    bool operator==(const Subject&) const = default;
};

// What is see-through is drawn in this order.
enum class Layer { behind, liquid, in_front, marks };

class Renderer {
public:
    Renderer() = default;
    virtual ~Renderer() = default;
    Renderer(const Renderer&) = delete;
    Renderer& operator=(const Renderer&) = delete;

    // Called for every picture. Uploads only if the subject or the look has changed, and says whether it did.
    virtual bool update(const Subject& subject, const Look& look) = 0;
    // Whether it is still preparing what update() was last given.
    virtual bool busy() const = 0;
    // What is opaque, as opaque.glsl asks. It is drawn from the sun too, for its shadows.
    virtual void draw(const Viewpoint& viewpoint, const Look& look) = 0;
    // After the lighting, over all that draw() gave.
    virtual void draw_see_through(Layer /*layer*/, const Viewpoint& /*viewpoint*/, const Look& /*look*/) {}
    // A click then takes what lies within or behind it, if anything does.
    virtual bool is_see_through() const { return false; }
    // One without a title is not shown.
    virtual const Legend& legend() const = 0;
    // The length of its smallest features, which sets the reach of the shading.
    virtual double detail() const = 0;
    // Around what casts shadows.
    virtual Box bounds() const = 0;
    virtual std::optional<RayHit> first_hit(const Frame& frame, const Ray& ray, const Look& look) const = 0;
};

// By the kind of frame that each draws.
inline std::map<std::string, std::function<std::unique_ptr<Renderer>()>>& renderer_makers() {
    static std::map<std::string, std::function<std::unique_ptr<Renderer>()>> makers;
    return makers;
}

template <class Kind>
bool register_renderer(const std::string& kind) {
    return renderer_makers().emplace(kind, [] { return std::make_unique<Kind>(); }).second;
}

}  // namespace talus
