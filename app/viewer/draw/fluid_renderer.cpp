// Fluids as smooth, see-through surfaces, or as coloured particles.
#include "app/viewer/draw/camera.hpp"
#include "app/viewer/draw/matter_renderer.hpp"
#include "sim/solvers/sph/surface.hpp"

namespace talus {
namespace {

struct PreparedFluid : Prepared {
    std::vector<glm::vec4> vertices;  // a position, a normal and a colour for each
    std::vector<std::uint32_t> corners;
};

Legend measure_fluid(const Order& order, const Legend& last, std::vector<float>& values) {
    const Frame& frame = *order.subject.frame;
    const Scene& scene = *order.subject.scene;
    switch (order.colouring) {
        case Colouring::speed: return measure_speed(frame, "Fluid speed", last, values);
        case Colouring::radius: return measure_radius(frame, values);
        case Colouring::force:
        case Colouring::stress: return measure_field(frame, FieldId::pressure, "Pressure", last, values);
        case Colouring::plastic_strain:
        case Colouring::entry_time:
        case Colouring::temperature:
        case Colouring::porosity:
        case Colouring::fracture_energy:
        case Colouring::material: {
            const float* fluids = frame.find(FieldId::material);
            if ((fluids == nullptr && !values.empty()) || scene.fluids.empty()) return missing_legend("The fluid");
            std::copy_n(fluids, values.size(), values.begin());
            Legend legend{"Fluid", "", 0, 0, false, {}, scene.materials.size()};
            for (std::size_t k = 0; k < scene.fluids.size(); ++k)
                legend.categories.push_back(fluid_name(scene.fluids, k));
            return legend;
        }
        case Colouring::processor:
            return {"Processor", "", 0, 0, false, {scene.mode == Mode::host ? "threads: fluid" : "device: fluid"}, 2};
    }
    return {};
}

// One closed surface for each substance, of the particles that the clipping plane leaves.
void add_surfaces(const Order& order, const Cut& cut, PreparedFluid& prepared) {
    const Frame& frame = *order.subject.frame;
    const std::vector<Fluid>& fluids = order.subject.scene->fluids;
    const float* material = frame.find(FieldId::material);
    std::map<std::size_t, std::vector<Vec3>> substances;
    for (std::size_t i = 0; i < frame.ids.size(); ++i) {
        const bool known = material != nullptr && material[i] >= 0 && material[i] < static_cast<float>(fluids.size());
        if (cut.shows(frame.positions[i]))
            substances[known ? substance_of(fluids, static_cast<std::size_t>(material[i])) : 0].push_back(
                frame.positions[i]);
    }
    for (const auto& [substance, particles] : substances) {
        const double spacing = 2 * *frame.find(FieldId::radius);
        const Mesh mesh = surface_of(particles, spacing, 0.8 * spacing);
        const std::vector<Vec3> normals = mesh.vertex_normals();
        const glm::vec4 colour = substance == 0 ? glm::vec4(0.16F, 0.5F, 0.82F, 1)
                                                : glm::vec4(category_colour(3 * (substance - 1))) / 255.0F;
        const auto first = static_cast<std::uint32_t>(prepared.vertices.size() / 3);
        for (std::size_t k = 0; k < normals.size(); ++k) {
            prepared.vertices.insert(
                prepared.vertices.end(),
                {{relative(mesh.vertices[k], order.subject.origin), 1}, {relative(normals[k], {}), 0}, colour});
        }
        for (const auto& [a, b, c] : mesh.triangles)
            prepared.corners.insert(prepared.corners.end(), {first + a, first + b, first + c});
    }
}

PreparedFluid prepare_fluid(const Order& order, const Legend& last) {
    PreparedFluid prepared;
    if (order.surface_cut) {
        add_surfaces(order, *order.surface_cut, prepared);
        return prepared;
    }
    prepared.spheres = sphere_records(order.subject);
    if (!prepared.spheres.empty()) prepared.detail = prepared.spheres[0].w;
    std::vector<float> values(prepared.spheres.size());
    prepared.legend = measure_fluid(order, last, values);
    prepared.colours = colours_of(values, prepared.legend);
    return prepared;
}

class FluidRenderer final : public MatterRenderer<PreparedFluid> {
public:
    FluidRenderer() : MatterRenderer(prepare_fluid) {}

    // The far sides, then the near ones. Layers of one colour need no finer order.
    void draw_see_through(const Viewpoint& viewpoint, const Look& /*look*/) override {
        if (corners_.count() == 0) return;
        surface_program_.use();
        surface_program_.set("view", viewpoint.view);
        surface_program_.set("projection", viewpoint.projection);
        surface_program_.bind("vertices", vertices_);
        surface_program_.bind("corners", corners_);
        const Blending blending;
        glEnable(GL_CULL_FACE);
        for (const GLenum left_out : {GL_FRONT, GL_BACK}) {
            glCullFace(left_out);
            glDrawArrays(GL_TRIANGLES, 0, corners_.count());
        }
        glDisable(GL_CULL_FACE);
    }

    bool is_see_through() const override { return corners_.count() > 0; }

private:
    Order order_for(const Subject& subject, const Look& look) const override {
        return look.fluid == FluidLook::surface ? Order{.subject = subject, .surface_cut = look.cut}
                                                : Order{subject, look.colouring};
    }

    void upload(const PreparedFluid& picture) override {
        vertices_.upload(picture.vertices);
        corners_.upload(picture.corners);
    }

    Program surface_program_{"fluid.vert", "fluid.frag"};
    RecordBuffer vertices_{GL_RGBA32F};
    RecordBuffer corners_{GL_R32UI};
};

const bool fluid_registered = register_renderer<FluidRenderer>("fluid");

}  // namespace
}  // namespace talus
