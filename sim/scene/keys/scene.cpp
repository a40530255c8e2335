// The sections of a scene in the order of reading, and the keys of those that hold settings.
#include "sim/scene/keys/sections.hpp"

namespace talus::codec {
namespace {

void declare_world(Keys& keys, Scene& scene) {
    static constexpr std::array<std::string_view, 3> axes{"x", "y", "z"};
    World& world = scene.world;
    declare_corners(keys, world.box);
    std::vector<std::size_t> periodic;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (world.periodic[axis]) periodic.push_back(axis);
    }
    keys.optional({"periodic", "", "The axes along which the world repeats."}, periodic, List{Choice{axes}});
    for (const std::size_t axis : periodic) world.periodic[axis] = true;

    std::variant<Vec3, NumberTable> gravity = world.gravity;
    if (const auto rows = rows_of(scene.gravity_table)) gravity = *rows;
    keys.optional({"gravity", "m/s²", "Gravity, or a [table](scenes.md#tables) of `[time, x, y, z]`."}, gravity,
                  Either{vector, Rows{read_gravity_table, {4}, "[time, x, y, z]"}, [](const Value& value) {
                             return value.is_text() ||
                                    (value.is_list() && !value.list().empty() && value.list()[0].is_list());
                         }});
    if (const auto* rows = std::get_if<NumberTable>(&gravity)) scene.gravity_table = time_table_of(*rows, 1);
    world.gravity = scene.gravity_table.empty() ? std::get<Vec3>(gravity) : scene.gravity_table.at(0);
}

void declare_time(Keys& keys, Scene::Time& time) {
    keys.optional({"end", "s", "The time at which the run ends.", "required without `--steps`"}, time.end,
                  zero_or_more);
    keys.optional({"step", "s", "The time step. An unstable one is refused.", "[chosen](physics.md#the-time-step)"},
                  time.step, positive_number);
    keys.optional(
        {"longest_step", "s",
         "Slow spheres take [several steps as one](physics.md#longer-steps-for-slow-spheres), up to this. With 0 "
         "they never do.",
         "chosen, or 0 if `step` is given"},
        time.longest_step, zero_or_more);
    keys.optional({"record_every", "s", "The time between frames.", "a hundredth of the run"}, time.record_every,
                  positive_number);
    keys.optional({"probe_every", "s", "The time between the rows of [probes](probes.md).",
                   "100 steps; 10 steps of the fluid or the continua if there are any, or 10 without spheres"},
                  time.probe_every, positive_number);
    keys.optional({"checkpoint_every", "s", "The simulated time between [checkpoints](checkpoints.md).",
                   "ten minutes of wall-clock time"},
                  time.checkpoint_every, positive_number);
    keys.check(
        [&](const Section& section) { time.step_origin = section.find("step").value_or(section.whole()).origin(); });
}

void declare_contact(Keys& keys, Scene::Contact& contact) {
    keys.optional({"model", "", "The [contact law](physics.md)."}, contact.model, Choice{contact_law_names()});
    keys.optional({"stiffness", "N/m", "The normal stiffness of a linear spring.", "required by the linear laws"},
                  contact.stiffness, positive_number);
    keys.optional({"large_radius", "m", "Spheres above this radius are large, and run on the host's threads.",
                   "2.5 typical radii, or [tuned](commands.md#automatic-choices)"},
                  contact.large_radius, zero_or_more);
    keys.optional({"skin", "m", "The Verlet skin of the neighbour lists, from 0.01 to 4 typical radii.",
                   "0.35 typical radii, or tuned"},
                  contact.skin, positive_number);
    keys.optional({"max_overlap", "",
                   "A run [stops](physics.md#grains-that-are-too-soft) when many contacts overlap by more than this "
                   "share of a diameter. 1 allows any overlap."},
                  contact.max_overlap, Number{{1e-6, 1}});
    keys.check([&](const Section& section) {
        if (!contact.is_hertzian()) section.require("stiffness", "It is that of the normal spring, in N/m.");
        if (contact.is_hertzian() && contact.stiffness)
            keys.reading().notes.push_back(fmt::format(
                "{}: contact.stiffness has no effect, since the stiffness of a Hertzian contact follows from young; "
                "for a linear spring, set contact.model",
                section["stiffness"].origin().text()));
        contact.skin_origin = section.find("skin").value_or(section.whole()).origin();
    });
}

void declare_solver(Keys& keys, Mode& mode) {
    keys.optional({"mode", "", "Which processors do the work. The flag `--mode` overrides it."}, mode,
                  Choice{mode_names});
}

void declare_grid(Keys& keys, FieldGrid& grid) {
    keys.required({"cell", "m", "The edge of its cells, best two or three diameters."}, grid.cell, positive_number);
    declare_corners_if_any(keys, grid.box);
    keys.check([&](const Section& section) {
        double cells = 1;
        for (const double edge : grid.box.value_or(keys.scene().world.box).size())
            cells *= std::max(std::round(edge / grid.cell), 1.0);
        if (cells > most_grid_cells)
            section["cell"].refuse(
                fmt::format("the grid would have {:.3g} cells, and the limit is {:g}", cells, most_grid_cells),
                "use larger ones, or give min and max");
    });
}

void declare_output(Keys& keys, Scene& scene) {
    static const std::vector<std::string_view> fields = field_names();
    keys.optional({"fields", "", "What [frames](files.md#recordings) hold."}, scene.recorded_fields,
                  List{Choice{fields}});
    keys.optional({"grid", "",
                   "Frames also hold the grains' density, velocity and stress [on a grid](files.md#fields-on-a-grid)."},
                  scene.grid, table(declare_grid, "grid"));
    keys.optional({"keep_checkpoints", "", "How many of the newest checkpoints are kept."}, scene.kept_checkpoints,
                  Whole{2});
}

// What only some scenes have is recorded where they have it, unless they state their fields.
void add_usual_fields(const Section& root, Scene& scene) {
    if (const auto output = root.find("output");
        output && std::ranges::count(output->entries(), "fields", [](const auto& entry) { return entry.first; }) > 0)
        return;
    if (scene.has_bonds()) scene.recorded_fields.push_back(FieldId::bonds);
    std::ranges::copy(scene.usual_attributes(), std::back_inserter(scene.recorded_fields));
}

void declare_sources(Keys& keys, Scene& scene) {
    std::vector<std::filesystem::path> files = table_files_of(scene);
    keys.required({"tables", "", "The files that its tables were read from, which no output may replace."}, files,
                  List{File{.must_exist = false}});
    scene.table_files.insert(scene.table_files.end(), files.begin(), files.end());
}

// Only the Hertzian contacts of spheres need them.
void check_moduli(const Scene& scene) {
    if (!scene.contact.is_hertzian() || !scene.has_spheres()) return;
    for (const Material& material : scene.materials) {
        if (!material.rigid && !material.young)
            throw BadInput(material.origin, fmt::format("materials.{}.young is missing", material.name),
                           "add it, in Pa, or give rigid = true");
    }
}

void declare_matter(Keys& keys, Scene& scene) {
    // A solver's settings are not written for a scene that does not use it.
    const auto settings = [&](const Key& key, auto& choices, auto declare, bool is_used) {
        if (is_used || !keys.is_writing()) keys.optional(key, choices, table(declare));
    };
    declare_entries(keys, {"particles", "", "Groups of [spheres](scenes.md#particles) that are there at the start."},
                    scene.particles, declare_group, SIZE_MAX);
    declare_entries(keys, {"feeds", "", "[Feeds](scenes.md#feeds) insert spheres during the run."}, scene.feeds,
                    declare_feed, most_feeds);
    declare_entries(keys, {"outlets", "", "[Outlets](scenes.md#outlets) remove matter."}, scene.outlets, declare_outlet,
                    most_feeds);
    declare_entries(keys, {"walls", "", "[Walls](walls.md) hold and move all kinds of matter."}, scene.walls,
                    declare_wall, most_walls);
    keys.check([&](const Section&) { check_servos(scene); });
    keys.optional({"air", "", "The [air](industrial.md#air), which drags, lifts and warms spheres."}, scene.air,
                  table(declare_air));
    keys.optional({"cell", "", "The periodic world deforms, for [element tests](industrial.md#element-tests)."},
                  scene.cell, table(declare_cell));
    declare_entries(keys, {"fluids", "", "[Liquids](fluids.md), simulated by SPH."}, scene.fluids, declare_fluid,
                    most_fluids);
    declare_entries(keys, {"absorbers", "", "[Absorbers](hydraulics.md#absorbers) take waves out of fluids."},
                    scene.absorbers, declare_absorber, most_fluids);
    settings({"sph", "", "The settings of the solver for fluids."}, scene.sph, declare_sph, !scene.fluids.empty());
    declare_entries(keys, {"bodies", "", "[Rigid bodies](bodies.md)."}, scene.bodies, declare_body, SIZE_MAX);
    declare_robots(keys, scene);
    declare_entries(keys, {"joints", "", "[Joints](bodies.md#joints) between rigid bodies."}, scene.joints,
                    declare_joint, most_joints);
    keys.check([&](const Section&) { add_joints_of_robots(scene, keys.reading()); });
    settings({"rigid", "", "The settings of the solver for exact rigid bodies."}, scene.rigid, declare_rigid,
             scene.has_exact_bodies());
    declare_entries(keys, {"cloths", "", "Sheets of [cloth](cloth.md)."}, scene.cloths, declare_cloth, most_cloths);
    keys.check([&](const Section&) {
        if (keys.reading().files == SceneFiles::read) check_cloths_are_apart(scene);
    });
    settings({"mpm", "", "The settings of the solver for continua."}, scene.mpm, declare_mpm, !scene.continua.empty());
    declare_entries(keys, {"continua", "", "Soil, snow and other [continua](continua.md), simulated by MPM."},
                    scene.continua, declare_continuum, most_continua);
    keys.check([&](const Section& root) {
        if (keys.has("mpm") && scene.continua.empty())
            root["mpm"].refuse("[mpm] is for continua, and the scene has none", "add [[continua]], or remove it");
        check_moduli(scene);
        check_air_and_heat(scene, keys.reading().notes);
        if (scene.grid && !scene.has_spheres())
            root["output"].refuse("output.grid shows spheres and clumps, and the scene has none", "remove it");
        if (scene.fluids.empty() &&
            std::ranges::any_of(scene.outlets, [](const Outlet& each) { return each.level.has_value(); }))
            root["outlets"].refuse("an outlet's level holds back [[fluids]], and the scene has none", "remove level");
        add_usual_fields(root, scene);
    });
}

}  // namespace

void declare_scene(Keys& keys, Scene& scene) {
    std::int64_t format = scene_format;
    keys.optional({"format", "", "The version of the scene format."}, format, Whole{1});
    keys.required({"world", "", "The [domain](scenes.md#the-world) of the simulation."}, scene, table(declare_world));
    keys.optional({"time", "", "The length of the run, and its intervals. All times round to the nearest step."},
                  scene.time, table(declare_time));
    keys.optional({"contact", "", "The contacts of spheres. The typical radius is the lower quartile of all radii."},
                  scene.contact, table(declare_contact));
    keys.optional({"solver", "", "Where the scene runs."}, scene.mode, table(declare_solver));
    keys.optional({"output", "", "What a run records."}, scene, table(declare_output));
    declare_materials(keys, scene);
    declare_matter(keys, scene);
    declare_entries(keys, {"probes", "", "[Probes](probes.md) measure the run. The unit is that of the result."},
                    scene.probes, declare_probe, most_feeds);
    keys.check([&](const Section& root) { check_cell(root, scene); });
    if (!keys.is_writing() || !scene.table_files.empty())
        keys.optional({"sources", "", "A resolved scene has its tables written out, and names their files here."},
                      scene, table(declare_sources));
}

}  // namespace talus::codec
