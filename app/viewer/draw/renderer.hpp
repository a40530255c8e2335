// Draws one kind of thing. A new kind needs one file, with a class like GrainRenderer and the line that
// registers it; nothing else in the viewer names a kind.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "app/viewer/draw/colours.hpp"
#include "app/viewer/draw/gl.hpp"
#include "app/viewer/look.hpp"
#include "app/viewer/source/source.hpp"
#include "sim/model/frame_spheres.hpp"

namespace talus {

// Positions that go to OpenGL are relative to `origin`.
struct Viewpoint {
    Vec3 origin;
    glm::mat4 view;
    glm::mat4 projection;
    glm::vec4 cut;  // points on its positive side are hidden
};

// The frame keeps its snapshot alive.
struct Subject {
    std::shared_ptr<const Frame> frame;
    std::shared_ptr<const Scene> scene;
    Vec3 origin{};

    bool operator==(const Subject&) const = default;
};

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
    // Writes a colour to output 0, and the distance ahead of the eye to output 1.
    virtual void draw(const Viewpoint& viewpoint, const Look& look) = 0;
    // After the shading, over all that draw() gave.
    virtual void draw_see_through(const Viewpoint& /*viewpoint*/, const Look& /*look*/) {}
    // A click then takes what lies within or behind it, if anything does.
    virtual bool is_see_through() const { return false; }
    // One without a title is not shown.
    virtual const Legend& legend() const = 0;
    // The length of its smallest features, which sets the reach of the shading.
    virtual double detail() const = 0;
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
