// Fluids as smooth, see-through surfaces, or as coloured particles.
#include "app/viewer/draw/camera.hpp"
#include "app/viewer/draw/preparer.hpp"
#include "app/viewer/draw/spheres.hpp"
#include "sim/solvers/sph/surface.hpp"

namespace talus {
namespace {

struct FluidOrder {
    Subject subject;
    FluidLook look = FluidLook::surface;
    Colouring colouring = Colouring::speed;
    Cut cut;

    bool operator==(const FluidOrder&) const = default;
};

struct PreparedFluid {
    std::vector<glm::vec4> spheres;
    std::vector<Colour> colours;
    std::vector<glm::vec4> vertices;  // a position, a normal and a colour for each
    std::vector<std::uint32_t> corners;
    Legend legend;
    double radius = HUGE_VAL;
};

Legend measure(const FluidOrder& order, const Legend& last, std::vector<float>& values) {
    const Frame& frame = *order.subject.frame;
    const Scene& scene = *order.subject.scene;
    const auto copy = [&](FieldId field) {
        const float* found = frame.find(field);
        if (found != nullptr) std::copy_n(found, values.size(), values.begin());
        return found != nullptr || values.empty();
    };
    switch (order.colouring) {
        case Colouring::speed: return measure_speed(frame, "Fluid speed", last, values);
        case Colouring::radius: return measure_radius(frame, values);
        case Colouring::force:
        case Colouring::stress: return measure_field(frame, FieldId::pressure, "Pressure", last, values);
        case Colouring::plastic_strain:
        case Colouring::entry_time:
        case Colouring::material: {
            if (!copy(FieldId::material) || scene.fluids.empty()) return missing_legend("The fluid");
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
void add_surfaces(const FluidOrder& order, PreparedFluid& prepared) {
    const Frame& frame = *order.subject.frame;
    const std::vector<Fluid>& fluids = order.subject.scene->fluids;
    const float* material = frame.find(FieldId::material);
    std::map<std::size_t, std::vector<Vec3>> substances;
    for (std::size_t i = 0; i < frame.ids.size(); ++i) {
        const bool known = material != nullptr && material[i] >= 0 && material[i] < static_cast<float>(fluids.size());
        if (order.cut.shows(frame.positions[i]))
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

PreparedFluid prepare_fluid(const FluidOrder& order, const Legend& last) {
    PreparedFluid prepared;
    if (order.look == FluidLook::surface) {
        add_surfaces(order, prepared);
        return prepared;
    }
    prepared.spheres = sphere_records(order.subject);
    if (!prepared.spheres.empty()) prepared.radius = prepared.spheres[0].w;
    std::vector<float> values(prepared.spheres.size());
    prepared.legend = measure(order, last, values);
    prepared.colours = colours_of(values, prepared.legend);
    return prepared;
}

class FluidRenderer final : public Renderer {
public:
    bool update(const Subject& subject, const Look& look) override {
        const FluidOrder order = look.fluid == FluidLook::surface ? FluidOrder{subject, look.fluid, {}, look.cut}
                                                                  : FluidOrder{subject, look.fluid, look.colouring, {}};
        std::optional<PreparedFluid> prepared =
            preparer_.update(order, [last = legend_](const FluidOrder& next) { return prepare_fluid(next, last); });
        if (!prepared) return false;
        spheres_.upload(prepared->spheres);
        colours_.upload(prepared->colours);
        vertices_.upload(prepared->vertices);
        corners_.upload(prepared->corners);
        legend_ = std::move(prepared->legend);
        radius_ = prepared->radius;
        return true;
    }

    void draw(const Viewpoint& viewpoint, const Look& look) override {
        draw_records(sphere_program_, "spheres", spheres_, colours_, 3, viewpoint, look);
    }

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

    bool busy() const override { return preparer_.busy(); }
    bool is_see_through() const override { return corners_.count() > 0; }
    const Legend& legend() const override { return legend_; }
    double detail() const override { return radius_; }
    std::optional<RayHit> first_hit(const Frame& frame, const Ray& ray, const Look& look) const override {
        return pick_sphere(frame, ray, look);
    }

private:
    Program sphere_program_{"sphere.vert", "sphere.frag"};
    Program surface_program_{"fluid.vert", "fluid.frag"};
    RecordBuffer spheres_{GL_RGBA32F};
    RecordBuffer colours_{GL_RGBA8};
    RecordBuffer vertices_{GL_RGBA32F};
    RecordBuffer corners_{GL_R32UI};
    Preparer<FluidOrder, PreparedFluid> preparer_;
    Legend legend_;
    double radius_ = HUGE_VAL;
};

const bool fluid_registered = register_renderer<FluidRenderer>("fluid");

}  // namespace
}  // namespace talus
