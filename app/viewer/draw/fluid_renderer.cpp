// Fluids as smooth surfaces, or as coloured particles. The eye sees into a liquid, and not into a paste.
#include <numeric>

#include "app/viewer/draw/camera.hpp"
#include "app/viewer/draw/matter_renderer.hpp"
#include "app/viewer/draw/palette.hpp"
#include "app/viewer/draw/skin.hpp"

namespace talus {
namespace {

struct PreparedFluid : Prepared {
    Triangles liquid;
    double clear_depth = 1;
};

Legend measure_fluid(const Order& order, const Legend& last, std::vector<float>& values) {
    const Frame& frame = *order.subject.frame;
    const Scene& scene = *order.subject.scene;
    switch (order.colouring) {
        case Colouring::speed: return measure_speed(order.subject, values);
        case Colouring::radius: return measure_radius(frame, values);
        case Colouring::force:
        case Colouring::stress: return measure_field(frame, FieldId::pressure, "Pressure", last, values);
        case Colouring::natural:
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

// Less light reaches the bottom than the top.
std::vector<Colour> colours_by_depth(const Skin& skin, Colour colour) {
    std::vector<float> heights;
    const double bottom = skin.mesh.bounds().min[2];
    for (const Vec3& vertex : skin.mesh.vertices) heights.push_back(static_cast<float>(vertex[2] - bottom));
    const float mean = std::accumulate(heights.begin(), heights.end(), 0.0F) / static_cast<float>(heights.size());
    std::vector<Colour> colours(heights.size());
    std::ranges::transform(heights, colours.begin(), [&](float height) {
        const float light = 0.75F + 0.4F * std::min(height / std::max(2 * mean, 1e-30F), 1.0F);
        return Colour(glm::min(glm::vec3(colour) * light, 255.0F), colour.a);
    });
    return colours;
}

// One closed surface for each substance. Without colours for the particles, it has its own.
void add_surfaces(const Subject& subject, const Cuts& cuts, std::span<const Colour> measured, PreparedFluid& prepared) {
    const Frame& frame = *subject.frame;
    const Scene& scene = *subject.scene;
    const std::vector<Swatch> swatches = fluid_swatches(scene);
    std::map<std::size_t, std::vector<std::uint32_t>> substances;
    for (const auto& [fluid, rows] : rows_by_material(frame)) {
        std::vector<std::uint32_t>& all =
            substances[fluid < scene.fluids.size() ? substance_of(scene.fluids, fluid) : 0];
        all.insert(all.end(), rows.begin(), rows.end());
    }
    for (const auto& [substance, rows] : substances) {
        const Skin skin = skin_of(frame, rows, world_of(frame, scene), cuts);
        const bool is_known = substance < scene.fluids.size();
        const std::vector<Colour> colours =
            measured.empty() ? colours_by_depth(skin, is_known ? swatches[substance].colour : water_colour)
                             : colours_beneath(skin, frame, rows, measured);
        // A paste with grains in it would hide them.
        const bool is_opaque = is_known && scene.fluids[substance].rheology && !scene.has_spheres();
        (is_opaque ? prepared.surface : prepared.liquid).add_smooth(skin.mesh, skin.normals, colours, subject.origin);
    }
    // True water is all but clear in a tank, so the depth follows the scene.
    const Vec3 room = sweep_of(scene)(scene.world.box).size();
    prepared.clear_depth = std::min({0.2 * subject.size, std::abs(room[0]), std::abs(room[1])});
}

PreparedFluid prepare_fluid(const Order& order, const Legend& last) {
    const Frame& frame = *order.subject.frame;
    PreparedFluid prepared;
    std::vector<Colour> colours;
    if (order.colouring == Colouring::natural) {
        colours = natural_colours(frame, fluid_swatches(*order.subject.scene), prepared.legend);
    } else {
        std::vector<float> values(frame.ids.size());
        prepared.legend = measure_fluid(order, last, values).widened(order.subject.beside);
        colours = colours_of(values, prepared.legend);
    }
    if (order.as_surface) {
        // A surface shows a speed or a pressure, and has its own colour otherwise.
        if (prepared.legend.unit.empty() || order.colouring == Colouring::radius) colours.clear();
        if (colours.empty() && order.colouring != Colouring::natural) prepared.legend = {};
        add_surfaces(order.subject, order.cuts, colours, prepared);
        return prepared;
    }
    prepared.spheres = sphere_records(order.subject);
    prepared.colours = std::move(colours);
    if (!prepared.spheres.empty()) prepared.detail = prepared.spheres[0].w;
    return prepared;
}

class FluidRenderer final : public MatterRenderer<PreparedFluid> {
public:
    FluidRenderer() : MatterRenderer(prepare_fluid) {}

    void draw_see_through(Layer layer, const Viewpoint& viewpoint, const Look& /*look*/) override {
        if (layer != Layer::liquid || liquid_.empty()) return;
        const glm::ivec2 pixels = viewpoint.aheads->size();
        behind_buffer_.draw_into(pixels);
        viewpoint.lit->copy_to({0, 0}, pixels);
        measure_thickness(viewpoint);
        viewpoint.lit->draw_into(pixels);
        Program& program = *liquid_program_;
        viewpoint.use_lit(program);
        program.bind("behind", behind_);
        program.bind("thicknesses", thickness_);
        program.set("clear_depth", clear_depth_);
        const Culling culling(GL_BACK);
        liquid_.draw(program);
    }

    bool is_see_through() const override { return !liquid_.empty(); }

private:
    Order order_for(const Subject& subject, const Look& look) const override {
        if (look.fluid == FluidLook::particles) return {subject, look.colouring};
        return {subject, look.colouring, false, true, look.cuts()};
    }

    void upload(PreparedFluid& picture) override {
        liquid_.upload(picture.liquid);
        clear_depth_ = static_cast<float>(picture.clear_depth);
    }

    void measure_thickness(const Viewpoint& viewpoint) {
        thickness_buffer_.draw_into(viewpoint.aheads->size());
        glClear(GL_COLOR_BUFFER_BIT);
        Program& program = *thickness_program_;
        viewpoint.use(program);
        program.bind("aheads", *viewpoint.aheads);
        const Blending blending;
        glBlendFunc(GL_ONE, GL_ONE);
        liquid_.draw(program);
    }

    LazyProgram liquid_program_{"mesh.vert", "fluid.frag"};
    LazyProgram thickness_program_{"mesh.vert", "thickness.frag"};
    TriangleBuffers liquid_;
    float clear_depth_ = 1;
    Texture behind_{GL_RGBA8, GL_LINEAR};
    Texture thickness_{GL_R32F};
    Framebuffer behind_buffer_{&behind_};
    Framebuffer thickness_buffer_{&thickness_};
};

const bool fluid_registered = register_renderer<FluidRenderer>("fluid");

}  // namespace
}  // namespace talus
