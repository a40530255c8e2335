// Continua, as their points.
#include "app/viewer/draw/matter_renderer.hpp"

namespace talus {
namespace {

// Balls as wide as the spacing would let the eye through the lattice.
constexpr float swell = 1.5F;

Legend measure_points(const Order& order, const Legend& last, std::vector<float>& values) {
    const Frame& frame = *order.subject.frame;
    const Scene& scene = *order.subject.scene;
    switch (order.colouring) {
        case Colouring::speed: return measure_speed(frame, "Continuum speed", last, values);
        case Colouring::radius: return measure_radius(frame, values);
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

Prepared prepare_points(const Order& order, const Legend& last) {
    Prepared prepared{sphere_records(order.subject), {}, {}};
    for (glm::vec4& sphere : prepared.spheres) prepared.detail = sphere.w *= swell;
    std::vector<float> values(prepared.spheres.size());
    prepared.legend = measure_points(order, last, values);
    prepared.colours = colours_of(values, prepared.legend);
    return prepared;
}

struct ContinuumRenderer final : MatterRenderer<Prepared> {
    ContinuumRenderer() : MatterRenderer(prepare_points, swell) {}
};

const bool continuum_registered = register_renderer<ContinuumRenderer>("continuum");

}  // namespace
}  // namespace talus
