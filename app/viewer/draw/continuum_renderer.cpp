// Continua, as their points.
#include "app/viewer/draw/preparer.hpp"
#include "app/viewer/draw/spheres.hpp"

namespace talus {
namespace {

// Balls as wide as the spacing would let the eye through the lattice.
constexpr float swell = 1.5F;

struct PointOrder {
    Subject subject;
    Colouring colouring = Colouring::speed;

    bool operator==(const PointOrder&) const = default;
};

struct PreparedPoints {
    std::vector<glm::vec4> spheres;
    std::vector<Colour> colours;
    Legend legend;
};

Legend measure_points(const PointOrder& order, const Legend& last, std::vector<float>& values) {
    const Frame& frame = *order.subject.frame;
    const Scene& scene = *order.subject.scene;
    switch (order.colouring) {
        case Colouring::speed: return measure_speed(frame, "Continuum speed", last, values);
        case Colouring::radius: return measure_radius(frame, values);
        case Colouring::entry_time:
        case Colouring::material: return measure_material(frame, scene, values);
        case Colouring::force: return measure_field(frame, FieldId::pressure, "Continuum pressure", last, values);
        case Colouring::stress: return measure_field(frame, FieldId::stress, "Von Mises stress", last, values);
        case Colouring::plastic_strain:
            return measure_field(frame, FieldId::plastic_strain, "Plastic strain", last, values);
        case Colouring::processor:
            return {
                "Processor", "", 0, 0, false, {scene.mode == Mode::host ? "threads: continua" : "device: continua"}, 3};
    }
    return {};
}

PreparedPoints prepare_points(const PointOrder& order, const Legend& last) {
    PreparedPoints prepared{sphere_records(order.subject), {}, {}};
    for (glm::vec4& sphere : prepared.spheres) sphere.w *= swell;
    std::vector<float> values(prepared.spheres.size());
    prepared.legend = measure_points(order, last, values);
    prepared.colours = colours_of(values, prepared.legend);
    return prepared;
}

class ContinuumRenderer final : public Renderer {
public:
    bool update(const Subject& subject, const Look& look) override {
        std::optional<PreparedPoints> prepared = preparer_.update(
            {subject, look.colouring}, [last = legend_](const PointOrder& next) { return prepare_points(next, last); });
        if (!prepared) return false;
        spheres_.upload(prepared->spheres);
        colours_.upload(prepared->colours);
        legend_ = std::move(prepared->legend);
        radius_ = prepared->spheres.empty() ? HUGE_VAL : prepared->spheres[0].w;
        return true;
    }

    void draw(const Viewpoint& viewpoint, const Look& look) override {
        draw_records(program_, "spheres", spheres_, colours_, 3, viewpoint, look);
    }

    bool busy() const override { return preparer_.busy(); }
    const Legend& legend() const override { return legend_; }
    double detail() const override { return radius_; }
    std::optional<RayHit> first_hit(const Frame& frame, const Ray& ray, const Look& look) const override {
        return cast_ray(frame, ray, swell * look.radius_scale(),
                        [&](const Vec3& centre) { return look.cut.shows(centre); });
    }

private:
    Program program_{"sphere.vert", "sphere.frag"};
    RecordBuffer spheres_{GL_RGBA32F};
    RecordBuffer colours_{GL_RGBA8};
    Preparer<PointOrder, PreparedPoints> preparer_;
    Legend legend_;
    double radius_ = HUGE_VAL;
};

const bool continuum_registered = register_renderer<ContinuumRenderer>("continuum");

}  // namespace
}  // namespace talus
