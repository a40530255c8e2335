// The core of the renderers of matter. It prepares a picture away from the window's thread, uploads it, and draws and
// picks its spheres. A kind of matter gives the function that prepares, and adds what else it draws.
#pragma once

#include <future>

#include "app/viewer/draw/spheres.hpp"

namespace talus {

// What a picture depends on. It is prepared again when this changes.
struct Order {
    Subject subject;
    Colouring colouring = Colouring::speed;
    bool chains = false;
    std::optional<Cut> surface_cut = std::nullopt;  // for a fluid that is drawn as a surface

    bool operator==(const Order&) const = default;
};

struct Prepared {
    std::vector<glm::vec4> spheres;
    std::vector<Colour> colours;
    Legend legend;
    double detail = HUGE_VAL;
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
            preparing_ = std::async(std::launch::async, prepare_, ordered_ = wanted_, legend_);
        if (!preparing_.valid() || preparing_.wait_for(patience) != std::future_status::ready) return false;
        Picture picture = preparing_.get();
        spheres_.upload(picture.spheres);
        colours_.upload(picture.colours);
        upload(picture);
        legend_ = std::move(picture.legend);
        detail_ = picture.detail;
        return true;
    }

    void draw(const Viewpoint& viewpoint, const Look& look) override {
        draw_records(program_, "spheres", spheres_, colours_, 3, viewpoint, look);
    }

    bool busy() const final { return preparing_.valid() || wanted_ != ordered_; }
    const Legend& legend() const final { return legend_; }
    double detail() const final { return detail_; }

    std::optional<RayHit> first_hit(const Frame& frame, const Ray& ray, const Look& look) const override {
        return cast_ray(frame, ray, swell_ * look.radius_scale(),
                        [&](const Vec3& centre) { return look.cut.shows(centre); });
    }

protected:
    const RecordBuffer& colours() const { return colours_; }

private:
    virtual Order order_for(const Subject& subject, const Look& look) const { return {subject, look.colouring}; }
    // What the picture adds.
    virtual void upload(const Picture& /*picture*/) {}

    Prepare prepare_;
    double swell_;
    Program program_{"sphere.vert", "sphere.frag"};
    RecordBuffer spheres_{GL_RGBA32F};
    RecordBuffer colours_{GL_RGBA8};
    Order wanted_;
    Order ordered_;
    std::future<Picture> preparing_;
    Legend legend_;
    double detail_ = HUGE_VAL;
};

}  // namespace talus
