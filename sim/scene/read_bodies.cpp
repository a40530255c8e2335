// [[bodies]], [[joints]] and [rigid].
#include "sim/geometry/shape/form.hpp"
#include "sim/geometry/shape/mesh_seams.hpp"
#include "sim/scene/reading.hpp"

namespace talus {
namespace {

constexpr double most_over_thinnest = 1e4;
constexpr unsigned finest_resolution = 256;

Cuboid read_cuboid(const Value& value) {
    static_cast<void>(value.vector());
    const std::vector<Value> edges = value.list();
    const Vec3 size{edges[0].number(radius_range), edges[1].number(radius_range), edges[2].number(radius_range)};
    if (std::ranges::max(size) > most_over_thinnest * std::ranges::min(size))
        value.refuse("the box is over 10000 times as long as it is thick", "thicken it, or make it a wall or a cloth");
    return {size};
}

Form form_of_mesh(const BodyGroup& body, const PlacedMesh& placed, const Value& value, Notes& notes) {
    Mesh mesh = sewn(placed.surface->mesh()).value_or(placed.surface->mesh());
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
    const double needed = std::ceil(1.2 * form.shape.field.cell / form.shape.core * cells);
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
        a.resolution != b.resolution)
        return false;
    if (const auto* box = std::get_if<Cuboid>(&a.source)) return box->size == std::get<Cuboid>(b.source).size;
    if (const auto* round = std::get_if<Capsule>(&a.source))
        return round->radius == std::get<Capsule>(b.source).radius &&
               round->length == std::get<Capsule>(b.source).length;
    const auto* mesh = std::get_if<PlacedMesh>(&a.source);
    return mesh != nullptr && mesh->file == std::get<PlacedMesh>(b.source).file &&
           mesh->scale == std::get<PlacedMesh>(b.source).scale;
}

// Like bodies mostly follow one another, or take turns.
std::span<const BodyGroup> recent_bodies(const Scene& scene) {
    return std::span(scene.bodies).last(std::min<std::size_t>(scene.bodies.size(), 64));
}

std::shared_ptr<const Form> form_of(const BodyGroup& body, const Value& value, const Reading& reading) {
    if (const auto* clump = std::get_if<ClumpTemplate>(&body.source)) return clump->form;
    for (const BodyGroup& other : recent_bodies(reading.scene)) {
        if (has_same_form(body, other)) return other.form;
    }
    const auto* mesh = std::get_if<PlacedMesh>(&body.source);
    const auto* round = std::get_if<Capsule>(&body.source);
    if (mesh != nullptr && !mesh->surface) return nullptr;
    Form form = mesh != nullptr    ? form_of_mesh(body, *mesh, value, reading.notes)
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
    return std::make_shared<const Form>(std::move(form));
}

void read_copies(const Section& section, BodyGroup& body, const Scene& scene) {
    if (const auto repeat = section.find("repeat")) {
        static_cast<void>(repeat->vector());
        const std::vector<Value> copies = repeat->list();
        body.repeat = {copies[0].integer(1), copies[1].integer(1), copies[2].integer(1)};
        body.pitch = section["pitch"].vector();
    } else if (const auto pitch = section.find("pitch")) {
        pitch->refuse("pitch is the distance between copies, and there are none", "add repeat, or remove it");
    }
    if (const auto tumble = section.find("tumble")) body.tumble = tumble->integer(0);
    body.first = scene.body_count();
    double count = 1;
    for (const std::int64_t copies : body.repeat) count *= static_cast<double>(copies);
    if (count + static_cast<double>(body.first) > std::min(most_bodies, most_particles(bytes_per_body)))
        section.whole().refuse(fmt::format("the scene has {:.0f} bodies", count + static_cast<double>(body.first)),
                               fmt::format("the limit here is {:.0f}; fill clumps for more",
                                           std::min(most_bodies, most_particles(bytes_per_body))));
}

void check_place(const BodyGroup& body, const Scene& scene) {
    const World& world = scene.world;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (world.periodic[axis] && world.box.size()[axis] < 4 * body.form->shape.reach)
            throw BadInput(body.origin,
                           fmt::format("the world repeats every {:g} m along {}, so the body could touch another on "
                                       "both sides",
                                       world.box.size()[axis], axis_names[axis]),
                           fmt::format("make it at least {:.6g} m", 4.001 * body.form->shape.reach));
    }
    for (std::size_t copy = 0; copy < body.count() && !body.fixed; ++copy) {
        const Vec3 centre = world.wrap(body.pose_of(copy).shift);
        const auto refuse = [&](const std::string& where, const char* remedy) {
            throw BadInput(body.origin,
                           fmt::format("the centre of the body at [{:.6g}, {:.6g}, {:.6g}] is {}", centre[0], centre[1],
                                       centre[2], where),
                           remedy);
        };
        if (world.box.clamp(centre) != centre)
            refuse("outside the world", "enlarge the world, or check that the lengths are in metres");
        for (const Wall& wall : scene.walls) {
            const auto* plane = std::get_if<Plane>(&wall.shape);
            if (plane == nullptr || wall.from > 0) continue;
            const Pose pose = pose_at(wall, 0);
            if (dot(centre - pose(plane->point), pose.rotation(plane->normal)) < 0)
                refuse("behind the plane of " + wall.origin.text(), "move it, or turn the plane's normal towards it");
        }
    }
}

}  // namespace

ClumpTemplate read_clump(const Value& value, const Reading& reading, double scale) {
    const NumberTable table = read_rows(value, reading, read_clump_table, {4}, "[x, y, z, radius]");
    if (table.rows.size() > most_spheres_in_template)
        value.refuse(fmt::format("the clump has {} spheres", table.rows.size()),
                     fmt::format("the limit is {}", most_spheres_in_template));
    ClumpTemplate clump;
    for (const auto& [values, origin] : table.rows) {
        const Ball sphere{Vec3{values[0], values[1], values[2]} * scale, values[3] * scale};
        if (!(sphere.radius >= least_radius && sphere.radius <= most_radius))
            throw BadInput(origin, fmt::format("a sphere of the clump has the radius {:g}", sphere.radius),
                           "a radius must be positive (from 1e-8 to 1e6 m)");
        clump.spheres.push_back(sphere);
    }
    const auto is_same = [](const Ball& a, const Ball& b) { return a.centre == b.centre && a.radius == b.radius; };
    for (const BodyGroup& body : recent_bodies(reading.scene)) {
        const auto* earlier = std::get_if<ClumpTemplate>(&body.source);
        if (earlier != nullptr && std::ranges::equal(earlier->spheres, clump.spheres, is_same)) return *earlier;
    }
    clump.form = std::make_shared<const Form>(clump_form(clump.spheres));
    if (clump.form->shape.reach > most_over_thinnest * std::ranges::min(clump.spheres, {}, &Ball::radius).radius)
        value.refuse("the clump is over 10000 times as large as its smallest sphere",
                     "check that its centres and radii have the same unit");
    return clump;
}

BodyGroup read_body(const Value& value, const Reading& reading) {
    const Section section = value.section({"name", "material", "box", "sphere", "capsule", "mesh", "clump", "scale",
                                           "shape", "particle_radius", "resolution", "position", "orientation",
                                           "velocity", "spin", "fixed", "repeat", "pitch", "tumble"});
    const Scene& scene = reading.scene;
    BodyGroup body;
    body.origin = value.origin();
    body.name = read_name(section, scene.bodies, reading.bodies, "body");
    body.material = index_named(section["material"], scene.materials, "material");
    body.fixed = section.flag("fixed");
    if (!body.fixed) density_for(value, scene.materials[body.material]);
    const std::string_view source = section.one_of({"box", "sphere", "capsule", "mesh", "clump"});
    check_company(section, source, {"mesh", "clump"}, {"scale"});
    check_company(section, source, {"mesh"}, {"resolution"});
    if (const auto shape = section.find("shape")) body.shape = static_cast<BodyShape>(shape->choice(body_shape_names));
    if (source == "clump" && body.shape && !body.is_particles())
        section["shape"].refuse("a clump is made of particles", "remove shape");
    if (source == "clump") body.shape = BodyShape::particles;
    body.particle_radius = section.number("particle_radius", radius_range);
    if (body.particle_radius && (!body.is_particles() || source == "clump"))
        section["particle_radius"].refuse("only a shape that is filled with spheres has a particle_radius",
                                          R"(remove it, or give a box or a mesh shape = "particles")");
    if (const auto cells = section.find("resolution")) body.resolution = cells->integer(8);
    if (body.resolution > finest_resolution) section["resolution"].refuse("resolution is over 256", "lower it");
    const Value given = section[source];
    if (source == "box") body.source = read_cuboid(given);
    if (source == "sphere") body.source = Capsule{given.number(radius_range), 0};
    if (source == "capsule") {
        const Section capsule = given.section({"radius", "length"});
        const double radius = capsule["radius"].number(radius_range);
        body.source =
            Capsule{radius, capsule["length"].number({0, most_over_thinnest * radius, "from 0 to 10000 radii"})};
    }
    if (source == "mesh") body.source = read_placed_mesh(section, reading, MeshPose::left_out);
    if (source == "clump") body.source = read_clump(given, reading, section.number("scale", positive).value_or(1));
    body.pose = read_pose(section);
    if (!body.fixed) {
        body.velocity = section.vector_or("velocity", {});
        body.spin = section.vector_or("spin", {});
    }
    read_copies(section, body, scene);
    body.form = form_of(body, given, reading);
    if (body.form) check_place(body, scene);
    return body;
}

std::size_t index_of_one_body(const Value& value, const Reading& reading) {
    const Scene& scene = reading.scene;
    const std::size_t index = index_named(value, scene.bodies, reading.bodies, "body");
    if (scene.bodies[index].count() > 1)
        value.refuse(fmt::format("{} names {} bodies", in_quotes(value.text()), scene.bodies[index].count()),
                     "give the one that is meant its own [[bodies]]");
    return index;
}

Joint read_joint(const Value& value, const Reading& reading) {
    const Section section =
        value.section({"name", "type", "body", "to", "anchor", "axis", "motor_speed", "motor_limit"});
    const Scene& scene = reading.scene;
    const auto exact_body = [&](const Value& name) {
        const std::size_t index = index_of_one_body(name, reading);
        if (scene.bodies[index].is_particles())
            name.refuse(in_quotes(name.text()) + " is made of particles, and joints hold exact bodies",
                        "give it a box or a mesh, and leave its shape out");
        return index;
    };
    Joint joint;
    joint.origin = value.origin();
    joint.name = read_name(section, scene.joints, reading.joints, "joint");
    joint.type = static_cast<JointType>(section["type"].choice(joint_type_names));
    check_company(section, name_of(joint_type_names, joint.type), {"hinge", "slider"},
                  {"axis", "motor_speed", "motor_limit"});
    joint.body = exact_body(section["body"]);
    if (const auto other = section.find("to")) joint.other = exact_body(*other);
    if (joint.other == joint.body)
        section["to"].refuse("the joint holds a body to itself", "name another, or leave it out for the world");
    const BodyGroup& body = scene.bodies[joint.body];
    if (body.fixed && (!joint.other || scene.bodies[*joint.other].fixed))
        value.refuse("nothing that the joint holds can move", "remove it, or remove fixed from a body");
    joint.anchor = section.vector_or("anchor", body.form ? body.pose_of(0).shift : body.pose.shift);
    if (joint.type != JointType::ball) joint.axis = read_direction(section["axis"]);
    joint.motor_speed = section.number("motor_speed", any_number);
    joint.motor_limit = section.number("motor_limit", not_negative);
    if (joint.motor_limit && !joint.motor_speed)
        section["motor_limit"].refuse("the motor has no speed", "add motor_speed, which is 0 for a brake");
    return joint;
}

RigidChoices read_rigid(const Value& value) {
    const Section section = value.section({"solver", "substeps", "iterations", "warm_start", "sleep"});
    RigidChoices choices;
    if (const auto solver = section.find("solver"))
        choices.solver = static_cast<ConstraintSolver>(solver->choice(constraint_solver_names));
    for (const auto& [key, count] : {std::pair{"substeps", &choices.substeps}, {"iterations", &choices.iterations}}) {
        if (const auto given = section.find(key)) *count = given->integer(1);
        if (count->value_or(1) > 10000) section[key].refuse(section[key].name() + " is over 10000", "lower it");
    }
    choices.warm_start = !section.find("warm_start") || section.flag("warm_start");
    choices.sleep = !section.find("sleep") || section.flag("sleep");
    return choices;
}

}  // namespace talus
