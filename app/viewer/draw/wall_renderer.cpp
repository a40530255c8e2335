// Meshes, cylinders and moving walls, tinted by pressure or wear. Vessels are see-through, and obstacles are solid.
#include "app/viewer/draw/facets.hpp"
#include "app/viewer/draw/framing.hpp"
#include "app/viewer/draw/wall_drawing.hpp"

namespace talus {
namespace {

// Whether matter starts within the wall, which fills that box, or falls into it. Where the matter is now does not
// count, so that a vessel does not turn solid as it empties. A wall that follows a path is a tool.
bool is_vessel(const Wall& wall, const Box& box, const Scene& scene) {
    if (std::holds_alternative<Plane>(wall.shape) || std::holds_alternative<Tank>(wall.shape)) return true;
    if (wall.inside) return wall.inside == Inside::hollow;
    const auto travels = [](const WallMotion& motion) {
        return std::holds_alternative<Path>(motion.kind) || std::holds_alternative<Route>(motion.kind);
    };
    if (std::ranges::any_of(wall.motions, travels)) return false;
    const bool is_deep = box.size()[2] > 0.25 * std::min(box.size()[0], box.size()[1]);
    const std::optional<std::vector<Box>> sources = sources_of(scene);
    return !sources || std::ranges::any_of(*sources, [&](const Box& source) {
        const Vec3 covered = box.clamp(source.max) - box.clamp(source.min);
        return covered[0] >= 0.8 * source.size()[0] && covered[1] >= 0.8 * source.size()[1] &&
               box.min[2] < source.centre()[2] && (is_deep || box.max[2] > source.centre()[2]);
    });
}

// The same for all of a wall's triangles.
struct WallStyle {
    bool is_clear = true;
    Box bounds = Box::none();
};

std::size_t wall_of(const Frame& frame, std::size_t triangle) {
    const float* walls = frame.find(FieldId::wall);
    return walls != nullptr && walls[triangle] >= 0 ? static_cast<std::size_t>(walls[triangle]) : SIZE_MAX;
}

std::map<std::size_t, WallStyle> styles_of(const Subject& subject, const Mesh& mesh, WallLook look) {
    std::map<std::size_t, WallStyle> styles;
    for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
        WallStyle& style = styles[wall_of(*subject.frame, triangle)];
        style.is_clear = look != WallLook::solid;
        for (const Vec3& corner : mesh.corners(triangle)) style.bounds.include(corner);
    }
    for (auto& [index, style] : styles) {
        if (look != WallLook::automatic || index >= subject.scene->walls.size()) continue;
        const Wall& wall = subject.scene->walls[index];
        const Box own = style.bounds;
        const bool is_agitator = std::holds_alternative<PlacedMesh>(wall.shape) && !wall.motions.empty() &&
                                 std::ranges::any_of(styles, [&](const auto& other) {
                                     const Box& around = other.second.bounds;
                                     return around.contains(own.centre()) && around.size()[0] > own.size()[0] &&
                                            around.size()[1] > own.size()[1];
                                 });
        style.is_clear = !is_agitator && is_vessel(wall, own, *subject.scene);
    }
    return styles;
}

class WallRenderer final : public Renderer {
public:
    bool update(const Subject& subject, const Look& look) override {
        if (subject == subject_ && look.wall_colouring == colouring_ && look.wall_look == wall_look_) return false;
        const Frame& frame = *subject.frame;
        const Mesh mesh = mesh_in(frame);
        if (subject_.frame == nullptr || frame.cells != subject_.frame->cells) edge_ends_ = sharp_edges_of(mesh);
        if (std::exchange(colouring_, look.wall_colouring) != look.wall_colouring) legend_ = {};
        subject_ = subject;
        wall_look_ = look.wall_look;
        WallShapes shapes = shapes_of(mesh, choose_legend(frame));
        for (std::size_t k = 0; k < edge_ends_.size(); k += 2)
            shapes.lines.add_line(mesh.vertices[edge_ends_[k]], mesh.vertices[edge_ends_[k + 1]], edge_colour,
                                  subject.origin);
        drawing_.upload(shapes);
        return true;
    }

    void draw(const Viewpoint& viewpoint, const Look& look) override {
        if (look.walls) drawing_.draw(viewpoint);
    }

    void draw_see_through(Layer layer, const Viewpoint& viewpoint, const Look& look) override {
        if (look.walls) drawing_.draw_see_through(layer, viewpoint);
    }

    bool busy() const override { return false; }
    Box bounds() const override { return solid_bounds_; }
    const Legend& legend() const override { return legend_; }
    double detail() const override { return HUGE_VAL; }
    std::optional<RayHit> first_hit(const Frame& /*frame*/, const Ray& /*ray*/, const Look& /*look*/) const override {
        return std::nullopt;
    }

private:
    WallShapes shapes_of(const Mesh& mesh, const float* values) {
        const std::map<std::size_t, WallStyle> styles = styles_of(subject_, mesh, wall_look_);
        solid_bounds_ = Box::none();
        for (const auto& [wall, style] : styles) {
            if (!style.is_clear) grow(solid_bounds_, style.bounds);
        }
        const std::vector<Corners> normals = creased_normals(mesh);
        WallShapes shapes;
        for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
            const WallStyle& style = styles.at(wall_of(*subject_.frame, triangle));
            const bool is_loaded = values != nullptr && values[triangle] > 0;
            const float share = is_loaded ? std::min(legend_.share_of(values[triangle]), 1.0F) : 0;
            Colour colour = is_loaded ? ramp_colour(share) : style.is_clear ? glass_colour : obstacle_colour;
            if (is_loaded && style.is_clear) colour.a = static_cast<std::uint8_t>(90 + 150 * std::sqrt(share));
            const Corners at = mesh.corners(triangle);
            const auto add = [&](Triangles& triangles, const Vec3& side) {
                triangles.add_triangle(at, normals[triangle], colour, subject_.origin, side);
            };
            // The inside of a vessel shows, and so do both sides of an obstacle and of a face that bears a load.
            const Vec3 front = area_vector(at) * (dot(area_vector(at), style.bounds.centre() - at[0]) < 0 ? -1 : 1);
            add(style.is_clear ? shapes.glass : shapes.solid, front);
            if (is_loaded || !style.is_clear) add(style.is_clear ? shapes.glass : shapes.solid, front * -1);
        }
        return shapes;
    }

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
        legend_ = legend_.unwidened();
        legend_.high = steady_top(loaded, legend_.high);
        legend_ = legend_.widened(subject_.beside);
        return values;
    }

    WallDrawing drawing_;
    Box solid_bounds_ = Box::none();
    WallLook wall_look_ = WallLook::automatic;
    std::vector<std::uint32_t> edge_ends_;
    Subject subject_;
    WallColouring colouring_ = WallColouring::plain;
    Legend legend_;
};

const bool walls_registered = register_renderer<WallRenderer>("wall");

}  // namespace
}  // namespace talus
