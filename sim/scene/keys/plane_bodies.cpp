#include "sim/scene/keys/plane_bodies.hpp"

namespace talus {
namespace {

// Of its moments about the two axes in its plane, so that no contact turns it about those.
constexpr double steadying = 1e4;
constexpr double plane_tolerance = 1e-4;

// The least and the greatest height of the vertices.
std::pair<double, double> heights_along(const Mesh& mesh, const Vec3& way) {
    const auto [low, high] =
        std::ranges::minmax(mesh.vertices, {}, [&](const Vec3& vertex) { return dot(vertex, way); });
    return {dot(low, way), dot(high, way)};
}

// Whether each triangle runs along that way, or lies in one of the two ends.
bool is_prism(const Mesh& mesh, const Vec3& way) {
    const auto [low, high] = heights_along(mesh, way);
    for (std::size_t k = 0; k < mesh.triangles.size(); ++k) {
        const Corners at = mesh.corners(k);
        const auto lies_at = [&, most = plane_tolerance * (high - low)](double height) {
            return std::ranges::all_of(at,
                                       [&](const Vec3& corner) { return std::abs(dot(corner, way) - height) <= most; });
        };
        const Vec3 area = area_vector(at);
        if (!lies_at(low) && !lies_at(high) && std::abs(dot(area, way)) > 10 * plane_tolerance * length(area))
            return false;
    }
    return true;
}

// In the frame that the scene gives it in.
Mesh stretched_surface(const Form& form, const Vec3& way, double factor) {
    Mesh mesh = form.surface;
    for (Vec3& vertex : mesh.vertices) vertex = form.mass.frame(vertex + way * (dot(vertex, way) * (factor - 1)));
    return mesh;
}

std::size_t nearest_axis(const Vec3& way) {
    return static_cast<std::size_t>(std::ranges::max_element(way, {}, [](double part) { return std::abs(part); }) -
                                    way.begin());
}

// Leaves a prism the mass and the surface of a slice. `way` is along it, in its principal frame.
void cut_slice(Form& prism, const Vec3& way, double thickness, double share) {
    prism.mass.volume *= share;
    for (std::size_t axis = 0; axis < 3; ++axis)
        prism.mass.moments[axis] *= share * (axis == nearest_axis(way) ? 1 : steadying);
    for (Vec3& vertex : prism.surface.vertices) {
        const double height = dot(vertex, way);
        vertex = vertex + way * (std::clamp(height, -thickness / 2, thickness / 2) - height);
    }
}

}  // namespace

std::optional<std::size_t> axis_across(const Form& form, const World& world) {
    std::optional<std::size_t> thinnest;
    const Vec3 size = world.box.size();
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (world.periodic[axis] && size[axis] < 4 * form.shape.reach && (!thinnest || size[axis] < size[*thinnest]))
            thinnest = axis;
    }
    return thinnest;
}

Form plane_form(const BodyGroup& body, const Form& whole, const World& world, std::size_t across,
                const std::function<Form(Mesh)>& form_of_mesh) {
    const double thickness = world.box.size()[across];
    Vec3 normal{};
    normal[across] = 1;
    const Vec3 own = body.pose.rotation.inverse()(normal);
    const Vec3 way = whole.mass.frame.rotation.inverse()(own);
    const auto* round = std::get_if<Capsule>(&body.source);
    const bool is_disc = round != nullptr && (round->length == 0 || std::abs(way[2]) > 1 - plane_tolerance);
    const auto [low, high] = body.is_particles() ? std::pair(0.0, 0.0) : heights_along(whole.surface, way);
    double reach = 0;
    for (const Vec3& vertex : whole.surface.vertices) reach = std::max(reach, length(cross(vertex, way)));
    bool fits = high - low > (1 - 100 * plane_tolerance) * thickness && (is_disc || is_prism(whole.surface, way));
    for (std::size_t axis = 0; axis < 3; ++axis)
        fits = fits && (axis == across || !world.periodic[axis] || world.box.size()[axis] >= 4 * reach);
    if (!fits)
        throw BadInput(
            body.origin,
            fmt::format("the world repeats every {:g} m along {}, so the body could touch another on both sides",
                        thickness, axis_names[across]),
            fmt::format("make it at least {:.6g} m; or for a plane problem, use an exact sphere, box or prism that "
                        "reaches across the world",
                        4.001 * whole.shape.reach));
    // Its ends are then never the nearest of its faces to anything in the world.
    const double length = std::max(3 * reach, 12 * thickness) + 2 * thickness;
    Form prism{};
    if (is_disc) {
        prism = capsule_form(round->radius, length);
        const double volume = std::numbers::pi * round->radius * round->radius * length;
        const double moment = volume * round->radius * round->radius / 2;
        prism.mass = {volume, {Rotation::from_z_to(own), {}}, {moment, moment, moment}};
    } else if (const auto* box = std::get_if<Cuboid>(&body.source)) {
        Vec3 size = box->size;
        size[nearest_axis(own)] = length;
        prism = box_form(size);
    } else {
        prism = form_of_mesh(stretched_surface(whole, way, length / (high - low)));
    }
    cut_slice(prism, prism.mass.frame.rotation.inverse()(own), thickness, thickness / length);
    prism.across = across;
    return prism;
}

void check_plane_motion(const BodyGroup& body) {
    if (!body.form->across) return;
    const std::size_t across = *body.form->across;
    if (body.tumble || body.velocity[across] != 0 || length(body.spin) > std::abs(body.spin[across]))
        throw BadInput(
            body.origin,
            fmt::format("the body is plane, so it cannot move along {0}, and turns only about {0}", axis_names[across]),
            body.tumble ? "remove tumble" : "change its velocity or its spin");
}

}  // namespace talus
