// Meshes, cylinders and moving walls: see-through faces, tinted by pressure or wear, and their sharp edges.
#include "app/viewer/draw/facets.hpp"
#include "app/viewer/draw/scenery.hpp"

namespace talus {
namespace {

class WallRenderer final : public Renderer {
public:
    bool update(const Subject& subject, const Look& look) override {
        if (subject == subject_ && look.wall_colouring == colouring_) return false;
        const Frame& frame = *subject.frame;
        const Mesh mesh = mesh_in(frame);
        if (!subject_.frame || frame.cells != subject_.frame->cells) edge_ends_ = sharp_edges_of(mesh);
        if (std::exchange(colouring_, look.wall_colouring) != look.wall_colouring) legend_ = {};
        subject_ = subject;
        const float* values = choose_legend(frame);
        std::vector<glm::vec4> vertices;
        for (std::size_t triangle = 0; triangle < frame.ids.size(); ++triangle) {
            const Corners at = mesh.corners(triangle);
            if (is_degenerate(at)) continue;
            const auto light =
                static_cast<float>(0.62 + 0.5 * std::abs(dot(unit(area_vector(at)), unit({0.55, -0.35, 0.75}))));
            glm::vec4 colour(glm::vec3(0.52F, 0.57F, 0.66F) * light, 0.17F);
            if (values != nullptr && values[triangle] > 0) {
                const float share = std::min(legend_.share_of(values[triangle]), 1.0F);
                colour = {glm::vec3(ramp_colour(share)) / 255.0F, 0.35F + 0.6F * std::sqrt(share)};
            }
            for (const Vec3& corner : at)
                vertices.insert(vertices.end(), {{relative(corner, subject.origin), 1}, colour});
        }
        faces_.upload(vertices);
        vertices.clear();
        for (const std::uint32_t end : edge_ends_)
            vertices.insert(vertices.end(),
                            {{relative(frame.positions[end], subject.origin), 1}, {0.72F, 0.76F, 0.84F, 0.5F}});
        lines_.upload(vertices);
        return true;
    }

    void draw_see_through(const Viewpoint& viewpoint, const Look& look) override {
        if (look.walls) draw_clear_shapes(program_, viewpoint, faces_, lines_, true);
    }

    bool busy() const override { return false; }
    void draw(const Viewpoint& /*viewpoint*/, const Look& /*look*/) override {}
    const Legend& legend() const override { return legend_; }
    double detail() const override { return HUGE_VAL; }
    std::optional<RayHit> first_hit(const Frame& /*frame*/, const Ray& /*ray*/, const Look& /*look*/) const override {
        return std::nullopt;
    }

private:
    // Returns the values to colour by, if there are any.
    const float* choose_legend(const Frame& frame) {
        if (colouring_ == WallColouring::plain) return nullptr;
        const FieldId field = colouring_ == WallColouring::pressure ? FieldId::pressure
                              : colouring_ == WallColouring::wear   ? FieldId::wear
                                                                    : FieldId::impact_wear;
        const float* values = frame.find(field);
        legend_.title = fmt::format("wall {}{}", kind_of(field).name, values == nullptr ? " was not recorded" : "");
        legend_.unit = values == nullptr ? "" : field == FieldId::pressure ? "Pa" : "J/m\xc2\xb2";
        std::vector<float> loaded;
        if (values != nullptr)
            std::copy_if(values, values + frame.ids.size(), std::back_inserter(loaded),
                         [](float value) { return value > 0; });
        legend_.high = steady_top(loaded, legend_.high);
        return values;
    }

    Program program_{"scenery.vert", "scenery.frag"};
    RecordBuffer faces_{GL_RGBA32F};
    RecordBuffer lines_{GL_RGBA32F};
    std::vector<std::uint32_t> edge_ends_;
    Subject subject_;
    WallColouring colouring_ = WallColouring::plain;
    Legend legend_;
};

const bool walls_registered = register_renderer<WallRenderer>("wall");

}  // namespace
}  // namespace talus
