// [[bodies]] and [rigid].
#include "sim/geometry/shape/form.hpp"
#include "sim/scene/keys/body_forms.hpp"
#include "sim/scene/keys/plane_bodies.hpp"
#include "sim/scene/keys/sections.hpp"

namespace talus::codec {
namespace {

void declare_capsule(Keys& keys, Capsule& capsule) {
    keys.required({"radius", "m", "Its radius."}, capsule.radius, size);
    keys.required({"length", "m", "The length of its straight part."}, capsule.length, zero_or_more);
    keys.check([&](const Section& section) {
        section["length"].number({0, most_over_thinnest * capsule.radius, "from 0 to 10000 radii"});
    });
}

void declare_body_source(Keys& keys, BodyGroup& body) {
    auto& source = body.source;
    const std::optional<Capsule> round = held<Capsule>(source);
    auto sphere = round && round->length == 0 ? round : std::nullopt;
    auto capsule = sphere ? std::nullopt : round;
    const std::optional<ClumpTemplate> clump = held<ClumpTemplate>(source);
    auto spheres = clump ? std::optional(rows_of(*clump)) : std::nullopt;
    keys.form<Cuboid>({"box", "m", "The three edges of a box."}, source,
                      Part{&Cuboid::size, Array{size, 3, "[x, y, z]"}});
    if (keys.form({"sphere", "m", "The radius of a sphere."}, sphere, Part{&Capsule::radius, size}) && sphere)
        source = *sphere;
    if (keys.form({"capsule", "", "A cylinder along z with round ends."}, capsule, table(declare_capsule, "capsule")) &&
        capsule)
        source = *capsule;
    keys.form<PlacedMesh>({"mesh", "", "A closed [mesh](files.md#meshes)."}, source, MeshFile{});
    keys.form({"clump", "", "Rows of `[x, y, z, radius]`: the spheres of a [clump](bodies.md#clumps)."}, spheres,
              clump_rows());
    keys.with({"mesh", "clump"}, [&] {
        double clump_scale = 1;
        declare_scale(keys, spheres ? clump_scale : as<PlacedMesh>(source).scale);
        keys.check([&](const Section& section) {
            if (!spheres) return load_mesh(section, keys.reading(), as<PlacedMesh>(source), MeshPose::left_out);
            source = clump_from(section["clump"], *spheres, clump_scale, keys.scene());
        });
    });
    keys.with({"mesh"}, [&] {
        keys.optional({"resolution", "", "The number of cells along the longest side of its distance field.",
                       "40, or as many as its thickness needs"},
                      body.resolution, Whole{8, finest_resolution});
    });
    keys.check([&](const Section& section) {
        const auto* box = std::get_if<Cuboid>(&source);
        if (box != nullptr && std::ranges::max(box->size) > most_over_thinnest * std::ranges::min(box->size))
            section["box"].refuse("the box is over 10000 times as long as it is thick",
                                  "thicken it, or make it a wall or a cloth");
    });
}

void declare_body_shape(Keys& keys, BodyGroup& body) {
    keys.optional(
        {"shape", "", "Whether it collides as its convex hull, by its distance field, or as spheres that fill it.",
         "its exact shape"},
        body.shape, Choice{body_shape_names});
    keys.optional({"particle_radius", "m", "The radius of the spheres that fill it.",
                   "3/4 of its volume over its area; a sphere's or capsule's own"},
                  body.particle_radius, size);
    keys.check([&](const Section& section) {
        const bool is_clump = keys.has("clump");
        if (is_clump && body.shape && !body.is_particles())
            section["shape"].refuse("a clump is made of particles", "remove shape");
        if (is_clump) body.shape = BodyShape::particles;
        if (body.particle_radius && (!body.is_particles() || is_clump))
            section["particle_radius"].refuse("only a shape that is filled with spheres has a particle_radius",
                                              R"(remove it, or give a box or a mesh shape = "particles")");
    });
}

void count_copies(const Value& value, BodyGroup& body, const Scene& scene) {
    body.first = scene.body_count();
    double count = 1;
    for (const std::int64_t copies : body.repeat) count *= static_cast<double>(copies);
    if (count + static_cast<double>(body.first) > std::min(most_bodies, most_particles(bytes_per_body)))
        value.refuse(fmt::format("the scene has {:.0f} bodies", count + static_cast<double>(body.first)),
                     fmt::format("the limit here is {:.0f}; fill clumps for more",
                                 std::min(most_bodies, most_particles(bytes_per_body))));
}

void declare_copies(Keys& keys, BodyGroup& body) {
    if (!keys.is_writing() || body.count() > 1) {
        keys.optional({"repeat", "", "The numbers of copies along x, y and z, x fastest."}, body.repeat, counts);
        keys.optional({"pitch", "m", "The distances between the copies.", "required with `repeat`"}, body.pitch,
                      vector);
    }
    keys.optional({"tumble", "", "A seed that gives each copy a random orientation."}, body.tumble, Whole{0});
    keys.check([&](const Section& section) {
        if (keys.has("repeat") != keys.has("pitch"))
            section["pitch"].refuse("pitch is the distance between copies, and there are none",
                                    "add repeat, or remove it");
        count_copies(section.whole(), body, keys.scene());
    });
}

void check_place(const BodyGroup& body, const Scene& scene) {
    const World& world = scene.world;
    check_plane_motion(body);
    for (std::size_t copy = 0; copy < body.count() && !body.fixed; ++copy) {
        const Vec3 centre = world.wrap(body.pose_of(copy).shift);
        const auto refuse = [&](const std::string& where, const char* remedy) {
            throw BadInput(body.origin,
                           fmt::format("the centre of the body at [{:.6g}, {:.6g}, {:.6g}] is {}", centre[0], centre[1],
                                       centre[2], where),
                           remedy);
        };
        if (!world.box.contains(centre))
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

void declare_body(Keys& keys, BodyGroup& body) {
    declare_origin(keys, body.origin);
    declare_name(keys, body, &Scene::bodies, "body");
    keys.required({"material", "", "The material of the body."}, body.material, material_name);
    keys.optional({"fixed", "", "The body never moves, and needs no density."}, body.fixed, Flag{});
    keys.check([&](const Section& section) {
        if (!body.fixed) density_for(section.whole(), keys.scene().materials[body.material]);
    });
    declare_body_source(keys, body);
    declare_body_shape(keys, body);
    declare_pose(keys, body.pose);
    keys.optional({"velocity", "m/s", "The velocity of its centre of mass."}, body.velocity, vector);
    keys.optional({"spin", "rad/s", "Its angular velocity."}, body.spin, vector);
    declare_copies(keys, body);
    keys.check([&](const Section& section) {
        if (body.fixed) body.velocity = body.spin = {};
        body.form = form_of(body, section[keys.chosen()], keys.reading());
        if (body.form) check_place(body, keys.scene());
    });
}

void OneBody::read(const Value& value, const Keys& keys, std::size_t& member) {
    member = index_named(value, keys.scene().bodies, keys.reading(), "body");
    if (const std::size_t count = keys.scene().bodies[member].count(); count > 1)
        value.refuse(fmt::format("{} names {} bodies", in_quotes(value.text()), count),
                     "give the one that is meant its own [[bodies]]");
}

void declare_rigid(Keys& keys, RigidChoices& rigid) {
    keys.optional({"solver", "", "The [constraint solver](performance.md#the-two-constraint-solvers)."}, rigid.solver,
                  Choice{constraint_solver_names});
    keys.optional({"substeps", "", "The number of substeps in a step.",
                   "enough to keep each under `0.0025 sqrt(thickness / g)` of the thinnest body, up to 256"},
                  rigid.substeps, Whole{1, 10000});
    keys.optional({"iterations", "", "The number of iterations in each half of a substep.", "1; with Jacobi 4"},
                  rigid.iterations, Whole{1, 10000});
    keys.optional({"warm_start", "", "Each solve starts from the last step's impulses."}, rigid.warm_start, Flag{});
    keys.optional({"sleep", "", "Bodies that touch or are joined sleep together, after half a second nearly still."},
                  rigid.sleep, Flag{});
}

}  // namespace talus::codec
