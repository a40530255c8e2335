#include "sim/scene/read_scene.hpp"

#include <fmt/core.h>

#include "sim/io/files.hpp"
#include "sim/scene/overrides.hpp"
#include "sim/scene/section.hpp"
#include "sim/words.hpp"

namespace talus {
namespace {

constexpr std::size_t largest_scene_file = std::size_t{32} << 20U;
constexpr Range radius_range{least_radius, most_radius, "a positive length (from 1e-8 to 1e6 m)"};
constexpr std::array<std::string_view, 3> axes{"x", "y", "z"};

[[noreturn]] void refuse_feature(const Value& value) {
    value.refuse(value.name() + " is not available in this version of talus",
                 "remove it: this version simulates spheres with friction, planes and tanks");
}

Box read_corners(const Section& section) {
    const Box box{section["min"].vector(), section["max"].vector()};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (box.max[axis] > box.min[axis]) continue;
        section["max"].refuse(fmt::format("{} has no extent along {}: min is {} and max is {}", section.whole().name(),
                                          axes[axis], box.min[axis], box.max[axis]),
                              "make max greater than min");
    }
    return box;
}

Box read_box(const Value& value) { return read_corners(value.section({"min", "max"})); }

World read_world(const Value& value) {
    const Section section = value.section({"min", "max", "periodic", "gravity"});
    World world;
    world.box = read_corners(section);
    world.gravity = section.vector_or("gravity", world.gravity);
    if (const auto periodic = section.find("periodic")) {
        for (const Value& axis : periodic->list()) world.periodic[axis.choice(axes)] = true;
    }
    return world;
}

Scene::Time read_time(const Value& value, Notes& notes) {
    const Section section = value.section({"end", "step", "record_every", "probe_every", "checkpoint_every"});
    for (const char* key : {"probe_every", "checkpoint_every"}) {
        if (!section.number(key, positive)) continue;
        notes.push_back(fmt::format("{}: time.{} has no effect: this version writes no probes or checkpoints",
                                    section[key].origin().text(), key));
    }
    return {section.number("end", not_negative), section.number("step", positive),
            section.number("record_every", positive), section.find("step").value_or(value).origin()};
}

Scene::Contact read_contact(const Value& value) {
    const Section section = value.section({"model", "stiffness", "large_radius", "skin"});
    Scene::Contact contact;
    if (const auto model = section.find("model"))
        contact.model = static_cast<ContactModel>(model->choice(contact_model_names));
    contact.stiffness = contact.model == ContactModel::linear ? section["stiffness"].number(positive)
                                                              : section.number("stiffness", positive);
    contact.large_radius = section.number("large_radius", not_negative);
    contact.skin = section.number("skin", positive);
    contact.skin_origin = section.find("skin").value_or(value).origin();
    return contact;
}

Material read_material(const std::string& name, const Value& value, ContactModel model) {
    const Section section = value.section(
        {"density", "young", "poisson", "restitution", "friction", "rigid", "rolling_friction", "surface_energy"});
    for (const char* key : {"rolling_friction", "surface_energy"}) {
        if (section.number(key, not_negative).value_or(0) > 0) refuse_feature(section[key]);
    }
    Material material;
    material.name = name;
    material.origin = value.origin();
    material.rigid = section.flag("rigid");
    material.density =
        section.number("density", {least_density, most_density, "a positive density (from 1e-6 to 1e12 kg/m^3)"});
    const bool needs_modulus = model == ContactModel::hertz_mindlin && !material.rigid;
    material.young = needs_modulus ? section["young"].number(positive) : section.number("young", positive);
    material.poisson = section.number("poisson", {-0.999, 0.5, "above -1 and at most 0.5"}).value_or(material.poisson);
    material.restitution = section.number("restitution", {0, 1, "from 0 to 1"}).value_or(material.restitution);
    material.friction = section.number("friction", {0, 1e4, "from 0 to 10000"}).value_or(material.friction);
    return material;
}

std::size_t material_named(const Value& value, const Scene& scene) {
    const std::string name = value.text();
    std::vector<std::string_view> names;
    for (const Material& material : scene.materials) {
        if (material.name == name) return names.size();
        names.emplace_back(material.name);
    }
    value.refuse("the scene has no material " + in_quotes(name),
                 names.empty() ? fmt::format("add a [materials.{}] table", name)
                               : "the nearest is " + in_quotes(nearest_word(name, names)));
}

ListedSpheres read_listed(const Section& group) {
    ListedSpheres listed;
    for (const Value& value : group["spheres"].list()) {
        const Section section = value.section({"position", "radius", "velocity", "spin"});
        listed.spheres.push_back({section["position"].vector(), section.vector_or("velocity", {}),
                                  section.vector_or("spin", {}), section["radius"].number(radius_range)});
    }
    return listed;
}

SpheresFromFile read_from_file(const Section& group, const std::filesystem::path& folder) {
    SpheresFromFile source;
    source.path = folder / group["file"].text();
    if (std::error_code error; !std::filesystem::exists(source.path, error)) {
        group["file"].refuse("there is no file " + source.path.string(),
                             "correct the path, which counts from the scene file's folder");
    }
    if (const auto types = group.find("types")) {
        for (const Value& type : types->list()) source.types.push_back(type.integer(0));
        if (source.types.empty())
            types->refuse(types->name() + " is empty", "name a type, or leave it out to take all");
    }
    if (const auto replicate = group.find("replicate")) {
        static_cast<void>(replicate->vector());
        const std::vector<Value> copies = replicate->list();
        source.replicate = {copies[0].integer(1), copies[1].integer(1), copies[2].integer(1)};
    }
    return source;
}

FilledSpheres read_filled(const Section& group) {
    FilledSpheres fill;
    fill.region = read_box(group["fill"]);
    const Value radius = group["radius"];
    if (radius.is_table()) {
        const Section range = radius.section({"min", "max"});
        fill.radius_min = range["min"].number(radius_range);
        fill.radius_max = range["max"].number(radius_range);
        if (fill.radius_max < fill.radius_min) radius.refuse(radius.name() + " has max below min", "swap them");
    } else {
        fill.radius_min = fill.radius_max = radius.number(radius_range);
    }
    fill.count = group["count"].integer(0);
    if (const auto seed = group.find("seed")) fill.seed = seed->integer(0);
    fill.velocity = group.vector_or("velocity", {});
    return fill;
}

// Refuses a key that belongs to another source of spheres than the group's.
void check_company(const Section& group, std::string_view source, std::string_view owner, Keys keys) {
    for (const std::string_view key : keys) {
        if (source == owner || !group.find(key)) continue;
        group[key].refuse(fmt::format("{} goes with '{}', not with '{}'", group[key].name(), owner, source),
                          "remove it");
    }
}

ParticleGroup read_group(const Value& value, const Scene& scene, const std::filesystem::path& folder) {
    const Section section = value.section(
        {"material", "fixed", "spheres", "file", "types", "replicate", "fill", "radius", "count", "seed", "velocity"});
    ParticleGroup group{material_named(section["material"], scene), section.flag("fixed"), {}, value.origin()};
    const std::string_view source = section.one_of({"spheres", "file", "fill"});
    check_company(section, source, "file", {"types", "replicate"});
    check_company(section, source, "fill", {"radius", "count", "seed", "velocity"});
    if (source == "spheres") group.source = read_listed(section);
    if (source == "file") group.source = read_from_file(section, folder);
    if (source == "fill") group.source = read_filled(section);
    return group;
}

Plane read_plane(const Value& value, const World& world) {
    const Section section = value.section({"point", "normal"});
    const Vec3 normal = section["normal"].vector();
    if (!(length(normal) > 1e-30)) section["normal"].refuse("the normal has no length", "point it at the open side");
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (!world.periodic[axis] || normal[axis] == 0) continue;
        section["normal"].refuse(fmt::format("the plane does not repeat along the periodic axis {}", axes[axis]),
                                 fmt::format("make the normal's {} zero; for a slope, tilt world.gravity", axes[axis]));
    }
    // A normal that is already of unit length keeps its bits, so that a resolved scene repeats its run.
    const bool unit = std::abs(length(normal) - 1) < 1e-14;
    return {section["point"].vector(), unit ? normal : normal * (1 / length(normal))};
}

Wall read_wall(const Value& value, const Scene& scene) {
    const Section section = value.section({"name", "material", "plane", "tank", "until", "mesh", "scale"});
    for (const char* key : {"mesh", "scale"}) {
        if (section.find(key)) refuse_feature(section[key]);
    }
    Wall wall;
    wall.origin = value.origin();
    if (const auto name = section.find("name")) wall.name = name->text();
    if (!wall.name.empty() && std::ranges::count(scene.walls, wall.name, &Wall::name) > 0) {
        section["name"].refuse("there is already a wall named " + in_quotes(wall.name), "give each its own name");
    }
    wall.material = material_named(section["material"], scene);
    wall.until = section.number("until", not_negative);
    if (section.one_of({"plane", "tank"}) == "plane") {
        wall.shape = read_plane(section["plane"], scene.world);
    } else {
        wall.shape = Tank{read_box(section["tank"])};
        const auto tanks = std::ranges::count_if(
            scene.walls, [](const Wall& other) { return std::holds_alternative<Tank>(other.shape); });
        if (static_cast<std::size_t>(tanks) == most_tanks)
            value.refuse("there are too many tanks", fmt::format("the limit is {}", most_tanks));
    }
    return wall;
}

void check_format(const Value& format) {
    if (format.integer(1) <= scene_format) return;
    format.refuse(
        fmt::format("the scene has format {}, and this talus reads format {}", format.integer(1), scene_format),
        "use a newer talus");
}

void check_count(const Value& value, std::size_t count, std::size_t most) {
    if (count > most)
        value.refuse(fmt::format("there are {} {}", count, value.name()), fmt::format("the limit is {}", most));
}

Scene read_document(const toml::table& document, const std::filesystem::path& file, Notes& notes) {
    const Value whole(document, "");
    // A newer format may have keys that this one does not know, so its number is checked first.
    if (const auto format = Section(whole, document).find("format")) check_format(*format);
    const Section root = whole.section({"format", "world", "time", "materials", "contact", "particles", "walls",
                                        "solver", "output", "fluids", "bodies", "cloths", "continua", "probes"});
    for (const char* key : {"fluids", "bodies", "cloths", "continua", "probes"}) {
        if (root.find(key)) refuse_feature(root[key]);
    }
    Scene scene;
    scene.origin = {file.string()};
    scene.world = read_world(root["world"]);
    if (const auto time = root.find("time")) scene.time = read_time(*time, notes);
    if (const auto contact = root.find("contact")) scene.contact = read_contact(*contact);
    if (const auto solver = root.find("solver")) {
        if (const auto mode = solver->section({"mode"}).find("mode"))
            scene.mode = static_cast<Mode>(mode->choice(mode_names));
    }
    if (const auto output = root.find("output")) {
        if (const auto fields = output->section({"fields"}).find("fields")) {
            scene.recorded_fields.clear();
            for (const Value& field : fields->list())
                scene.recorded_fields.push_back(FieldId{field.choice(field_names())});
        }
    }
    if (const auto materials = root.find("materials")) {
        check_count(*materials, materials->entries().size(), most_materials);
        for (const auto& [name, value] : materials->entries()) {
            scene.materials.push_back(read_material(name, value, scene.contact.model));
        }
    }
    if (const auto particles = root.find("particles")) {
        for (const Value& group : particles->list())
            scene.particles.push_back(read_group(group, scene, file.parent_path()));
    }
    if (const auto walls = root.find("walls")) {
        check_count(*walls, walls->list().size(), most_walls);
        for (const Value& wall : walls->list()) scene.walls.push_back(read_wall(wall, scene));
    }
    return scene;
}

}  // namespace

Scene parse_scene(std::string_view text, const std::filesystem::path& file, std::span<const std::string> overrides,
                  Notes& notes) {
    check_is_text(text, file);
    toml::table document;
    try {
        document = toml::parse(text, file.string());
    } catch (const toml::parse_error& error) {
        throw BadInput({file.string(), error.source().begin.line}, std::string(error.description()),
                       "correct the TOML on or before that line");
    }
    for (const std::string& assignment : overrides) apply_override(document, assignment);
    return read_document(document, file, notes);
}

Scene load_scene(const std::string& name, std::span<const std::string> overrides, Notes& notes) {
    std::error_code error;
    const bool exists = std::filesystem::exists(name, error);
    // A folder does not hide a shipped scene: `talus run boulders --out boulders` is natural.
    if (!exists || std::filesystem::is_directory(name, error)) {
        std::vector<std::string_view> names;
        for (const EmbeddedFile& shipped : shipped_scenes()) {
            if (shipped.name == name) return parse_scene(shipped.text, name, overrides, notes);
            names.push_back(shipped.name);
        }
        throw BadInput({name}, exists ? "this is a folder" : "there is no such file or shipped scene",
                       "give the path of a scene file, or one of " + alternatives(names));
    }
    return parse_scene(read_file(name, largest_scene_file), name, overrides, notes);
}

}  // namespace talus
