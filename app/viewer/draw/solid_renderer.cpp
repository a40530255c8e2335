// The surfaces of exact bodies, and cloths, as lit triangles.
#include "app/viewer/draw/camera.hpp"
#include "app/viewer/draw/facets.hpp"
#include "app/viewer/draw/matter_renderer.hpp"
#include "app/viewer/draw/palette.hpp"

namespace talus {
namespace {

bool is_cloth(const Frame& frame) { return frame.corners == 1; }

// For each row of the frame. Colourings that say nothing of these leave them in the colours of their materials.
std::vector<Colour> colour_rows(const Order& order, Legend& legend) {
    const Frame& frame = *order.subject.frame;
    const Scene& scene = *order.subject.scene;
    if (order.colouring == Colouring::natural)
        return natural_colours(frame, is_cloth(frame) ? cloth_swatches(scene) : body_swatches(scene), legend);
    std::vector<float> values(frame.ids.size());
    if (order.colouring == Colouring::speed) {
        legend = measure_speed(order.subject, values);
        return colours_of(values, legend);
    }
    Legend materials = measure_material(frame, scene, values);
    if (is_cloth(frame)) {
        materials = {"Cloth", "", 0, 0, false, {}, scene.materials.size() + scene.fluids.size()};
        for (const Swatch& cloth : cloth_swatches(scene)) materials.categories.push_back(cloth.name);
        if (const float* cloths = frame.find(FieldId::material)) std::copy_n(cloths, values.size(), values.begin());
    }
    if (order.colouring != Colouring::material) return std::vector(values.size(), Colour{170, 174, 184, 255});
    legend = materials;
    return colours_of(values, legend);
}

Prepared prepare_solids(const Order& order, const Legend& /*last*/) {
    const Frame& frame = *order.subject.frame;
    const Mesh mesh = mesh_in(frame);
    Prepared picture;
    const std::vector<Colour> colours = colour_rows(order, picture.legend);
    if (is_cloth(frame)) {
        picture.surface.add_smooth(mesh, mesh.vertex_normals(), colours, order.subject.origin);
    } else {
        // Neighbours of one colour are told apart by their shade.
        const float variety = order.colouring == Colouring::natural ? 0.17F : 0.06F;
        const std::vector<Corners> normals = creased_normals(mesh);
        for (std::size_t k = 0; k < normals.size(); ++k)
            picture.surface.add_triangle(mesh.corners(k), normals[k], varied(colours[k], frame.ids[k], variety),
                                         order.subject.origin);
    }
    const bool few = is_cloth(frame) || frame.ids.empty();
    const double things = few ? 1 : frame.ids.back() - frame.ids.front() + 1;
    if (!mesh.triangles.empty()) picture.detail = std::sqrt(mesh.area() / things) / (few ? 60 : 8);
    return picture;
}

class SolidRenderer final : public MatterRenderer<Prepared> {
public:
    SolidRenderer() : MatterRenderer(prepare_solids) {}

    // Of a cloth, the triangle's nearest vertex.
    std::optional<RayHit> first_hit(const Frame& frame, const Ray& ray, const Look& look) const override {
        const Mesh mesh = mesh_in(frame);
        std::optional<RayHit> first;
        for (std::uint32_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
            const std::optional<double> distance = distance_along(ray, mesh.corners(triangle));
            if (!distance || !look.shows(ray.at(*distance)) || (first && first->distance <= *distance)) continue;
            const auto away = [&](std::uint32_t vertex) { return length(mesh.vertices[vertex] - ray.at(*distance)); };
            first = {is_cloth(frame) ? std::ranges::min(mesh.triangles[triangle], {}, away) : triangle, *distance};
        }
        return first;
    }
};

const bool solids_registered = register_renderer<SolidRenderer>("surface") && register_renderer<SolidRenderer>("cloth");

}  // namespace
}  // namespace talus
