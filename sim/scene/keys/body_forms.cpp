#include "sim/scene/keys/body_forms.hpp"

#include "sim/geometry/shape/form.hpp"
#include "sim/geometry/shape/mesh_seams.hpp"
#include "sim/scene/keys/plane_bodies.hpp"

namespace talus {
namespace {

Form form_of_mesh(const BodyGroup& body, Mesh mesh, const Value& value, Notes& notes) {
    const auto& placed = std::get<PlacedMesh>(body.source);
    const Enclosure enclosure = enclosure_of(mesh);
    if (!enclosure.closed())
        value.refuse(fmt::format("{} is open, so it has no mass: {} of its edges do not lie on exactly two triangles",
                                 placed.file.string(), enclosure.open_edges),
                     "close its holes, or make it a wall or a cloth");
    const std::optional<Mesh> hull = convex_hull_of(mesh);
    if (!hull || !(enclosure.volume > 0))
        value.refuse(placed.file.string() + " is flat, so it has no mass", "thicken it, or make it a wall or a cloth");
    const double fullness = enclosure.volume / mass_of_mesh(*hull).volume;
    if (body.shape == BodyShape::convex && fullness < 0.99)
        notes.push_back(
            fmt::format("{}: {} is concave, and the body is its convex hull, with {:.2f} times its volume; "
                        "leave shape out to keep its hollows",
                        value.origin().text(), placed.file.string(), 1 / fullness));
    const bool convex = body.shape == BodyShape::convex || (body.shape != BodyShape::concave && fullness > 0.9999);
    face_outwards(mesh);
    const auto form_with = [&](unsigned cells) { return convex ? hull_form(*hull, cells) : field_form(mesh, cells); };
    const auto cells = static_cast<unsigned>(body.resolution.value_or(usual_resolution));
    Form form = form_with(cells);
    const double needed = cells_needed_for(form, cells);
    if (needed <= cells) return form;
    if (body.resolution) {
        notes.push_back(
            fmt::format("{}: {} is thin for its distance field, so contacts will be rough; raise resolution "
                        "to {:.0f}",
                        value.origin().text(), placed.file.string(), needed));
        return form;
    }
    if (needed > finest_resolution)
        value.refuse(
            fmt::format("{} is too thin for a distance field: it needs {:.0f} cells along its longest side, and "
                        "the limit is {}",
                        placed.file.string(), needed, finest_resolution),
            fmt::format("make it {:.2g} times as thick, or a wall if it is fixed; or accept rough contacts with "
                        "resolution = {}",
                        std::ceil(10 * needed / finest_resolution) / 10, finest_resolution));
    return form_with(static_cast<unsigned>(needed));
}

bool has_same_form(const BodyGroup& a, const BodyGroup& b) {
    if (a.source.index() != b.source.index() || a.shape != b.shape || a.particle_radius != b.particle_radius ||
        a.resolution != b.resolution ||
        (b.form && b.form->across &&
         (a.pose.rotation.w != b.pose.rotation.w || a.pose.rotation.v != b.pose.rotation.v)))
        return false;
    if (const auto* box = std::get_if<Cuboid>(&a.source)) return box->size == std::get<Cuboid>(b.source).size;
    if (const auto* round = std::get_if<Capsule>(&a.source))
        return round->radius == std::get<Capsule>(b.source).radius &&
               round->length == std::get<Capsule>(b.source).length;
    const auto* mesh = std::get_if<PlacedMesh>(&a.source);
    return mesh != nullptr && mesh->file == std::get<PlacedMesh>(b.source).file &&
           mesh->scale == std::get<PlacedMesh>(b.source).scale;
}

}  // namespace

std::shared_ptr<const Form> form_of(const BodyGroup& body, const Value& value, const Reading& reading) {
    const World& world = reading.scene.world;
    const auto in_world = [&](Form form) {
        if (const auto across = axis_across(form, world)) {
            Notes repeated;
            form = plane_form(body, form, world, *across, [&](Mesh stretched) {
                return form_of_mesh(body, std::move(stretched), value, repeated);
            });
        }
        return std::make_shared<const Form>(std::move(form));
    };
    if (const auto* clump = std::get_if<ClumpTemplate>(&body.source))
        return clump->form && axis_across(*clump->form, world) ? in_world(*clump->form) : clump->form;
    for (const BodyGroup& other : recent_bodies(reading.scene)) {
        if (has_same_form(body, other)) return other.form;
    }
    const auto* mesh = std::get_if<PlacedMesh>(&body.source);
    const auto* round = std::get_if<Capsule>(&body.source);
    if (mesh != nullptr && !mesh->surface) return nullptr;
    Form form = mesh != nullptr ? form_of_mesh(body, sewn(mesh->surface->mesh()).value_or(mesh->surface->mesh()), value,
                                               reading.notes)
                : round != nullptr ? capsule_form(round->radius, round->length)
                                   : box_form(std::get<Cuboid>(body.source).size);
    if (body.is_particles()) {
        const double radius = body.particle_radius.value_or(usual_particle_radius(form));
        if (const double count = particles_in(form, radius); count > most_spheres_in_body)
            value.refuse(
                fmt::format("the body would take about {:.3g} spheres of radius {:.3g} m, and the limit is {:g}", count,
                            radius, most_spheres_in_body),
                "raise particle_radius, or leave shape out for an exact body");
        fill_with_spheres(form, radius);
    }
    return in_world(std::move(form));
}

}  // namespace talus
