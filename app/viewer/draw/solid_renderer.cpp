// The surfaces of exact bodies, and cloths, as lit triangles.
#include <fmt/core.h>

#include "app/viewer/draw/camera.hpp"
#include "app/viewer/draw/facets.hpp"
#include "app/viewer/draw/matter_renderer.hpp"

namespace talus {
namespace {

// The cosine of the angle from which an edge of a body is drawn sharp.
constexpr double crease = 0.93;

// A triangle has three of each, and three colours.
struct SolidPicture : Prepared {
    std::vector<glm::vec4> corners;
    std::vector<Colour> normals;
};

bool is_cloth(const Frame& frame) { return frame.corners == 1; }

// For each row of the frame. Colourings that say nothing of these leave them in the colours of their materials.
std::vector<Colour> colour_rows(const Order& order, const Legend& last, Legend& legend) {
    const Frame& frame = *order.subject.frame;
    std::vector<float> values(frame.ids.size());
    if (order.colouring == Colouring::speed) {
        legend = measure_speed(frame, is_cloth(frame) ? "Cloth speed" : "Body speed", last, values);
        // A body on a joint stands still but for rounding.
        legend.high = std::max(legend.high, 1e-3);
        return colours_of(values, legend);
    }
    Legend materials = measure_material(frame, *order.subject.scene, values);
    if (is_cloth(frame)) {
        const Scene& scene = *order.subject.scene;
        materials = {"Cloth", "", 0, 0, false, {}, scene.materials.size() + scene.fluids.size()};
        for (std::size_t k = 0; k < scene.cloths.size(); ++k)
            materials.categories.push_back(scene.cloths[k].name.empty() ? fmt::format("cloth {}", k + 1)
                                                                        : scene.cloths[k].name);
        if (const float* cloths = frame.find(FieldId::material)) std::copy_n(cloths, values.size(), values.begin());
    }
    if (order.colouring != Colouring::material) return std::vector(values.size(), Colour{170, 174, 184, 255});
    legend = materials;
    return colours_of(values, legend);
}

SolidPicture prepare_solids(const Order& order, const Legend& last) {
    const Frame& frame = *order.subject.frame;
    const Mesh mesh = mesh_in(frame);
    const std::vector<Vec3> smooth = mesh.vertex_normals();
    SolidPicture picture;
    const std::vector<Colour> colours = colour_rows(order, last, picture.legend);
    for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
        const Corners at = mesh.corners(triangle);
        if (is_degenerate(at)) continue;
        const Vec3 flat = unit(area_vector(at));
        // Neighbours of one colour are told apart by their shade.
        const float shade =
            is_cloth(frame) ? 1 : 0.8F + 0.2F * static_cast<float>(std::fmod(frame.ids[triangle] * 0.618034, 1));
        const bool is_smooth =
            is_cloth(frame) || std::ranges::all_of(mesh.triangles[triangle], [&](std::uint32_t vertex) {
                return dot(smooth[vertex], flat) > crease;
            });
        for (const std::uint32_t vertex : mesh.triangles[triangle]) {
            picture.corners.emplace_back(relative(mesh.vertices[vertex], order.subject.origin), 1);
            picture.normals.emplace_back(relative(is_smooth ? smooth[vertex] : flat, {}) * 127.0F + 128.0F, 0);
            picture.colours.emplace_back(glm::vec3(colours[is_cloth(frame) ? vertex : triangle]) * shade, 255);
        }
    }
    const bool few = is_cloth(frame) || frame.ids.empty();
    const double things = few ? 1 : frame.ids.back() - frame.ids.front() + 1;
    if (!mesh.triangles.empty()) picture.detail = std::sqrt(mesh.area() / things) / (few ? 60 : 8);
    return picture;
}

std::optional<double> distance_along(const Ray& ray, const Corners& at) {
    Vec3 sides{};
    for (std::size_t k = 0; k < 3; ++k)
        sides[k] = dot(cross(at[k] - ray.origin, at[(k + 1) % 3] - ray.origin), ray.direction);
    if (std::ranges::min(sides) < 0 && std::ranges::max(sides) > 0) return std::nullopt;
    const double distance = dot(at[0] - ray.origin, area_vector(at)) / dot(ray.direction, area_vector(at));
    return distance > 0 && std::isfinite(distance) ? std::optional(distance) : std::nullopt;
}

class SolidRenderer final : public MatterRenderer<SolidPicture> {
public:
    SolidRenderer() : MatterRenderer(prepare_solids) {}

    void draw(const Viewpoint& viewpoint, const Look& /*look*/) override {
        if (corners_.count() == 0) return;
        program_.use();
        program_.set("view", viewpoint.view);
        program_.set("projection", viewpoint.projection);
        program_.set("cut", viewpoint.cut);
        program_.bind("corners", corners_);
        program_.bind("normals", normals_);
        program_.bind("colours", colours());
        glDrawArrays(GL_TRIANGLES, 0, corners_.count());
        ++draw_counters().particle_draws;
    }

    // Of a cloth, the triangle's nearest vertex.
    std::optional<RayHit> first_hit(const Frame& frame, const Ray& ray, const Look& look) const override {
        const Mesh mesh = mesh_in(frame);
        std::optional<RayHit> first;
        for (std::uint32_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
            const std::optional<double> distance = distance_along(ray, mesh.corners(triangle));
            if (!distance || !look.cut.shows(ray.at(*distance)) || (first && first->distance <= *distance)) continue;
            const auto away = [&](std::uint32_t vertex) { return length(mesh.vertices[vertex] - ray.at(*distance)); };
            first = {is_cloth(frame) ? std::ranges::min(mesh.triangles[triangle], {}, away) : triangle, *distance};
        }
        return first;
    }

private:
    void upload(const SolidPicture& picture) override {
        corners_.upload(picture.corners);
        normals_.upload(picture.normals);
    }

    Program program_{"solid.vert", "solid.frag"};
    RecordBuffer corners_{GL_RGBA32F};
    RecordBuffer normals_{GL_RGBA8};
};

const bool solids_registered = register_renderer<SolidRenderer>("surface") && register_renderer<SolidRenderer>("cloth");

}  // namespace
}  // namespace talus
