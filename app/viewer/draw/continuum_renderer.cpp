// Continua, as closed surfaces in the colours of the points beneath them, or as those points.
#include "app/viewer/draw/facets.hpp"
#include "app/viewer/draw/matter_renderer.hpp"
#include "app/viewer/draw/palette.hpp"
#include "app/viewer/draw/skin.hpp"

namespace talus {
namespace {

// Balls as wide as the spacing would let the eye through the lattice.
constexpr float swell = 1.5F;

Legend measure_points(const Order& order, const Legend& last, std::vector<float>& values) {
    const Frame& frame = *order.subject.frame;
    const Scene& scene = *order.subject.scene;
    switch (order.colouring) {
        case Colouring::speed: return measure_speed(order.subject, values);
        case Colouring::radius: return measure_radius(frame, values);
        case Colouring::natural:
        case Colouring::entry_time:
        case Colouring::temperature:
        case Colouring::porosity:
        case Colouring::fracture_energy:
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

struct ContinuumPicture : Prepared {
    Mesh skins;
};

bool is_granular(const Scene& scene, std::size_t material) {
    return std::ranges::any_of(scene.continua, [&](const Continuum& each) {
        return each.material == material && (each.model == ContinuumModel::sand || each.model == ContinuumModel::snow);
    });
}

// One for each material, so that two that touch stay two. Sand and snow are given a grain.
void add_skins(const Subject& subject, const Cuts& cuts, std::span<const Colour> colours, ContinuumPicture& picture) {
    const Frame& frame = *subject.frame;
    for (const auto& [material, rows] : rows_by_material(frame)) {
        const Skin skin = skin_of(frame, rows, world_of(frame, *subject.scene), cuts);
        picture.detail = std::min(picture.detail, skin.spacing);
        picture.surface.add_smooth(
            skin.mesh, skin.normals, colours_beneath(skin, frame, rows, colours), subject.origin,
            is_granular(*subject.scene, material) ? std::min(0.6 * skin.spacing, subject.size / 350) : 0);
        picture.skins.append(skin.mesh);
    }
}

ContinuumPicture prepare_continua(const Order& order, const Legend& last) {
    const Frame& frame = *order.subject.frame;
    ContinuumPicture picture;
    std::vector<Colour> colours;
    if (order.colouring == Colouring::natural) {
        colours = natural_colours(frame, continuum_swatches(*order.subject.scene), picture.legend);
        // What is matt is mottled too, which shows how it flows. It is darker, for the shade between its grains.
        for (std::size_t i = 0; i < colours.size(); ++i) {
            if (colours[i].a == 255) colours[i] = varied(weathered(colours[i], 0.3F), frame.ids[i], 0.08F);
        }
    } else {
        std::vector<float> values(frame.ids.size());
        picture.legend = measure_points(order, last, values).widened(order.subject.beside);
        colours = colours_of(values, picture.legend);
    }
    if (order.as_surface) {
        add_skins(order.subject, order.cuts, colours, picture);
        return picture;
    }
    picture.spheres = sphere_records(order.subject);
    for (glm::vec4& sphere : picture.spheres) picture.detail = sphere.w *= swell;
    picture.colours = std::move(colours);
    return picture;
}

class ContinuumRenderer final : public MatterRenderer<ContinuumPicture> {
public:
    ContinuumRenderer() : MatterRenderer(prepare_continua, swell) {}

    // Of a surface, the point that is nearest to where the ray meets it.
    std::optional<RayHit> first_hit(const Frame& frame, const Ray& ray, const Look& look) const override {
        if (look.continuum == ContinuumLook::points) return MatterRenderer::first_hit(frame, ray, look);
        double first = HUGE_VAL;
        for (std::size_t triangle = 0; triangle < skins_.triangles.size(); ++triangle)
            first = std::min(first, distance_along(ray, skins_.corners(triangle)).value_or(HUGE_VAL));
        if (first == HUGE_VAL || frame.positions.empty()) return std::nullopt;
        const auto nearest = std::ranges::min_element(frame.positions, {}, [&](const Vec3& point) {
            return look.shows(point) ? length(point - ray.at(first)) : HUGE_VAL;
        });
        return RayHit{static_cast<std::uint32_t>(nearest - frame.positions.begin()), first};
    }

private:
    Order order_for(const Subject& subject, const Look& look) const override {
        if (look.continuum == ContinuumLook::points) return {subject, look.colouring};
        return {subject, look.colouring, false, true, look.cuts()};
    }

    void upload(ContinuumPicture& picture) override { skins_ = std::move(picture.skins); }

    Mesh skins_;
};

const bool continuum_registered = register_renderer<ContinuumRenderer>("continuum");

}  // namespace
}  // namespace talus
