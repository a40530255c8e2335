#include <fmt/format.h>

#include "sim/core/words.hpp"
#include "sim/geometry/collide/collide.hpp"
#include "sim/geometry/shape/form.hpp"
#include "sim/geometry/shape/mesh_seams.hpp"
#include "sim/scene/robot_parts.hpp"

namespace talus {
namespace {

constexpr double usual_link_density = 1000;
// Of the lightest other link: what one has that has neither a mass nor a shape.
constexpr double bare_mass_share = 1e-4;

// Its pieces may overlap.
Mesh closed_surface_of(const RobotLink& link, Notes& notes) {
    Mesh all;
    for (const Solid& solid : link.solids) {
        Mesh own = solid.surface();
        if (solid.mesh) own = sewn(own).value_or(own);
        if (const Enclosure enclosure = enclosure_of(own); !enclosure.closed() || !(enclosure.volume > 0)) {
            const std::optional<Mesh> hull = convex_hull_of(own);
            if (!hull)
                throw BadInput(link.origin, fmt::format("a shape of the link {} is flat", in_quotes(link.name)),
                               "thicken it");
            notes.push_back(fmt::format("{}: a mesh of the link {} is open, so its convex hull collides in its place",
                                        link.origin.text(), in_quotes(link.name)));
            own = *hull;
        }
        if (solid.mesh) face_outwards(own);
        all.append(own);
    }
    return all;
}

Form shaped_form_of(const RobotLink& link, Notes& notes) {
    const std::optional<Pose> frame = link.inertial.volume > 0 ? std::optional(link.inertial.frame) : std::nullopt;
    if (const Solid& first = link.solids[0];
        link.solids.size() == 1 && first.kind == Solid::Kind::sphere &&
        length(frame.value_or(first.pose).shift - first.pose.shift) < 1e-6 * first.half[0]) {
        Form ball = capsule_form(first.half[0], 0);
        ball.mass.frame = frame.value_or(first.pose);
        return ball;
    }
    const Mesh mesh = closed_surface_of(link, notes);
    const std::optional<Mesh> hull = link.solids.size() == 1 ? convex_hull_of(mesh) : std::nullopt;
    const bool is_convex = hull && mass_of_mesh(mesh).volume > 0.995 * mass_of_mesh(*hull).volume;
    const auto form_with = [&](unsigned cells) {
        return is_convex ? hull_form(*hull, cells, frame) : field_form(mesh, cells, frame);
    };
    Form form = form_with(usual_resolution);
    const double needed = cells_needed_for(form, usual_resolution);
    if (needed > finest_resolution)
        notes.push_back(fmt::format("{}: the link {} is thin for a distance field, so its contacts will be rough",
                                    link.origin.text(), in_quotes(link.name)));
    if (needed > usual_resolution) form = form_with(static_cast<unsigned>(std::min<double>(needed, finest_resolution)));
    return form;
}

// Returns its density. The moments of its shape stand where the file gives none that a body could have.
double take_inertia(const RobotLink& link, Form& form) {
    const double density = link.inertial.volume / form.mass.volume;
    if (std::ranges::min(link.inertial.moments) > 0) form.mass.moments = link.inertial.moments * (1 / density);
    return density;
}

}  // namespace

std::vector<BodyGroup> bodies_of(const SceneRobot& robot, const Scene& scene, Notes& notes) {
    const RobotModel& model = *robot.files.model;
    const std::vector<Pose> poses = model.poses_at(robot.joints);
    const double density = scene.materials[robot.material].density.value_or(usual_link_density);
    std::vector<BodyGroup> bodies(model.links.size());
    std::vector<std::string> unweighed;
    double lightest = HUGE_VAL;
    double size = 0;
    for (std::size_t k = 0; k < bodies.size(); ++k) {
        const RobotLink& link = model.links[k];
        BodyGroup& body = bodies[k];
        body.pose = poses[k];
        body.fixed = model.carrier_of(k) == 0;
        if (link.solids.empty()) continue;
        Form form = shaped_form_of(link, notes);
        body.density = link.inertial.volume > 0 ? take_inertia(link, form) : density;
        if (!(link.inertial.volume > 0) && !body.fixed) unweighed.push_back(link.name);
        lightest = std::min(lightest, *body.density * form.mass.volume);
        size = std::max(size, form.mass.radius());
        body.form = std::make_shared<const Form>(std::move(form));
    }
    // The bare ones get a sphere of a size that makes no time step shorter.
    if (size == 0) std::tie(size, lightest) = std::pair(0.1, 1.0);
    for (std::size_t k = 0; k < bodies.size(); ++k) {
        if (bodies[k].form) continue;
        Form form = capsule_form(size, 0);
        form.is_bare = true;
        form.mass.frame = model.links[k].inertial.frame;
        bodies[k].density = model.links[k].inertial.volume > 0 ? take_inertia(model.links[k], form)
                                                               : bare_mass_share * lightest / form.mass.volume;
        bodies[k].form = std::make_shared<const Form>(std::move(form));
    }
    if (!unweighed.empty())
        notes.push_back(
            fmt::format("{}: these links have no mass in the URDF, so their shapes get a density of {:g} kg/m^3: {}",
                        robot.origin.text(), density, fmt::join(unweighed, ", ")));
    return bodies;
}

std::vector<std::array<std::size_t, 2>> passing_links_of(const SceneRobot& robot, const Scene& scene) {
    const RobotModel& model = *robot.files.model;
    const auto bodies = std::span(scene.bodies).subspan(robot.first_body, model.links.size());
    std::vector<collide::Model> surfaces;
    for (const BodyGroup& body : bodies) surfaces.emplace_back(body.form->surface);
    const auto start_in_touch = [&](std::size_t a, std::size_t b) {
        const Pose pose = bodies[a].pose_of(0).inverse() * bodies[b].pose_of(0);
        if (length(pose.shift) > bodies[a].form->shape.reach + bodies[b].form->shape.reach) return false;
        return separation(surfaces[a], surfaces[b], pose).distance <=
                   0.01 * std::min(bodies[a].form->shape.core, bodies[b].form->shape.core) ||
               containment(surfaces[a], surfaces[b], pose) != collide::Containment::neither;
    };
    std::vector<std::array<std::size_t, 2>> pairs;
    for (std::size_t b = 0; b < bodies.size(); ++b) {
        for (std::size_t a = 0; a < b; ++a) {
            if (model.never_tests({a, b}) || (!model.disabled && start_in_touch(a, b)))
                pairs.push_back({robot.first_body + a, robot.first_body + b});
        }
    }
    return pairs;
}

}  // namespace talus
