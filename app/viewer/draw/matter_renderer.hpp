// The core of the renderers of matter. It prepares a picture away from the window's thread, uploads it, and draws and
// picks its spheres and its opaque surface. A kind of matter gives the function that prepares, and adds what else it
// draws.
#pragma once

#include <future>

#include "app/viewer/draw/spheres.hpp"
#include "app/viewer/draw/triangles.hpp"

namespace talus {

// What a picture depends on. It is prepared again when this changes.
struct Order {
    Subject subject;
    Colouring colouring = Colouring::natural;
    bool chains = false;
    bool as_surface = false;
    Cuts cuts = {};  // where the preparing depends on them
    MotionMarks motion = MotionMarks::none;

    bool operator==(const Order&) const = default;
};

struct Prepared {
    std::vector<glm::vec4> spheres;
    std::vector<Colour> colours;
    Legend legend;
    double detail = HUGE_VAL;
    Triangles surface = {};
    Box bounds = Box::none();
};

// `Picture` is Prepared, or adds to it.
template <class Picture>
class MatterRenderer : public Renderer {
public:
    using Prepare = Picture (*)(const Order&, const Legend& last);

    // The spheres of the picture are `swell` times those of the frame.
    explicit MatterRenderer(Prepare prepare, double swell = 1) : prepare_(prepare), swell_(swell) {}

    bool update(const Subject& subject, const Look& look) final {
        // Quick work is shown in the same picture, and slow work leaves the window free.
        constexpr auto patience = std::chrono::milliseconds(8);
        wanted_ = order_for(subject, look);
        if (!preparing_.valid() && wanted_ != ordered_)
            preparing_ =
                std::async(std::launch::async, prepare_whole, prepare_, ordered_ = wanted_, legend_.unwidened());
        if (!preparing_.valid() || preparing_.wait_for(patience) != std::future_status::ready) return false;
        Picture picture = preparing_.get();
        spheres_.upload(picture.spheres);
        colours_.upload(picture.colours);
        surface_.upload(picture.surface);
        upload(picture);
        bounds_ = picture.bounds;
        legend_ = std::move(picture.legend);
        detail_ = picture.detail;
        return true;
    }

    void draw(const Viewpoint& viewpoint, const Look& look) override {
        if (spheres_.count() > 0) draw_records(*program_, "spheres", spheres_, colours_, 3, viewpoint, look);
        if (surface_.empty()) return;
        viewpoint.use(*surface_program_);
        surface_.draw(*surface_program_);
        if (!viewpoint.is_of_sun()) ++draw_counters().particle_draws;
    }

    bool busy() const final { return preparing_.valid() || wanted_ != ordered_; }
    const Legend& legend() const final { return legend_; }
    double detail() const final { return detail_; }
    Box bounds() const final { return bounds_; }

    std::optional<RayHit> first_hit(const Frame& frame, const Ray& ray, const Look& look) const override {
        return cast_ray(frame, ray, swell_ * look.radius_scale(),
                        [&](const Vec3& centre) { return look.shows(centre); });
    }

protected:
    const RecordBuffer& colours() const { return colours_; }

private:
    static Picture prepare_whole(Prepare prepare, const Order& order, const Legend& last) {
        Picture picture = prepare(order, last);
        if (order.subject.frame != nullptr) picture.bounds = bounds_of(*order.subject.frame);
        return picture;
    }

    virtual Order order_for(const Subject& subject, const Look& look) const { return {subject, look.colouring}; }
    // What the picture adds.
    virtual void upload(Picture& /*picture*/) {}

    Prepare prepare_;
    double swell_;
    LazyProgram program_{"sphere.vert", "sphere.frag"};
    LazyProgram surface_program_{"mesh.vert", "solid.frag"};
    TriangleBuffers surface_;
    RecordBuffer spheres_{GL_RGBA32F};
    RecordBuffer colours_{GL_RGBA8};
    Order wanted_;
    Order ordered_;
    std::future<Picture> preparing_;
    Legend legend_;
    double detail_ = HUGE_VAL;
    Box bounds_ = Box::none();
};

}  // namespace talus
