#include "sim/scene/read_scene.hpp"

#include <fmt/core.h>

#include <set>

#include "scheduler/host_memory.hpp"
#include "sim/io/checkpoint.hpp"
#include "sim/io/files.hpp"
#include "sim/io/recording_files.hpp"
#include "sim/scene/overrides.hpp"
#include "sim/scene/reading.hpp"
#include "sim/scene/toml_text.hpp"

namespace talus {
namespace {

constexpr std::size_t largest_scene_file = std::size_t{32} << 20U;
constexpr Range restitution_range{0, 1, "from 0 to 1"};
constexpr Range friction_range{0, 1e4, "from 0 to 10000"};
constexpr std::array<std::string_view, 3> axes{"x", "y", "z"};

void read_world(const Value& value, Scene& scene, const Reading& reading) {
    const Section section = value.section({"min", "max", "periodic", "gravity"});
    scene.world.box = read_corners(section);
    if (const auto periodic = section.find("periodic")) {
        for (const Value& axis : periodic->list()) scene.world.periodic[axis.choice(axes)] = true;
    }
    const std::optional<Value> gravity = section.find("gravity");
    if (!gravity) return;
    if (gravity->is_text() || (gravity->is_list() && !gravity->list().empty() && gravity->list()[0].is_list()))
        scene.gravity_table =
            time_table_of(read_rows(*gravity, reading, read_gravity_table, {4}, "[time, x, y, z]"), 1);
    scene.world.gravity = scene.gravity_table.empty() ? gravity->vector() : scene.gravity_table.at(0);
}

Scene::Time read_time(const Value& value) {
    const Section section = value.section({"end", "step", "record_every", "probe_every", "checkpoint_every"});
    return {section.number("end", not_negative),          section.number("step", positive),
            section.number("record_every", positive),     section.number("probe_every", positive),
            section.number("checkpoint_every", positive), section.find("step").value_or(value).origin()};
}

void read_output(const Value& value, Scene& scene) {
    const Section section = value.section({"fields", "keep_checkpoints"});
    if (const auto kept = section.find("keep_checkpoints")) scene.kept_checkpoints = kept->integer(2);
    if (const auto fields = section.find("fields")) {
        scene.recorded_fields.clear();
        for (const Value& field : fields->list()) scene.recorded_fields.push_back(FieldId{field.choice(field_names())});
    }
}

Scene::Contact read_contact(const Value& value) {
    const Section section = value.section({"model", "stiffness", "large_radius", "skin", "max_overlap"});
    Scene::Contact contact;
    if (const auto model = section.find("model"))
        contact.model = static_cast<ContactModel>(model->choice(contact_model_names));
    contact.stiffness = contact.model == ContactModel::linear ? section["stiffness"].number(positive)
                                                              : section.number("stiffness", positive);
    contact.large_radius = section.number("large_radius", not_negative);
    contact.skin = section.number("skin", positive);
    contact.skin_origin = section.find("skin").value_or(value).origin();
    contact.max_overlap = section.number("max_overlap", {1e-6, 1, "a share of a diameter, above 0 and up to 1"})
                              .value_or(contact.max_overlap);
    return contact;
}

std::optional<double> read_surface_energy(const Section& section, ContactModel model) {
    const std::optional<double> energy = section.number("surface_energy", {0, 1e9, "from 0 to 1e9 J/m^2"});
    if (energy.value_or(0) > 0 && model == ContactModel::linear)
        section["surface_energy"].refuse("JKR cohesion rests on the Hertz contact",
                                         "remove it, or use the model hertz-mindlin");
    return energy;
}

ContactValues read_contact_values(const Section& section, ContactModel model) {
    return {section.number("restitution", restitution_range), section.number("friction", friction_range),
            section.number("rolling_friction", friction_range), section.number("twisting_friction", friction_range),
            read_surface_energy(section, model)};
}

Section material_section(const Value& value) {
    return value.section({"density", "young", "poisson", "restitution", "friction", "rigid", "rolling_friction",
                          "twisting_friction", "surface_energy"});
}

Material read_material(const std::string& name, const Value& value, ContactModel model) {
    const Section section = material_section(value);
    Material material;
    material.name = name;
    material.origin = value.origin();
    material.rigid = section.flag("rigid");
    material.density =
        section.number("density", {least_density, most_density, "a positive density (from 1e-6 to 1e12 kg/m^3)"});
    material.young = section.number("young", positive);
    material.poisson = section.number("poisson", {-0.999, 0.5, "above -1 and at most 0.5"}).value_or(material.poisson);
    static_cast<ContactValues&>(material) = read_contact_values(section, model);
    return material;
}

// Only the contacts of spheres need them.
void check_moduli(const Section& root, const Scene& scene) {
    if (scene.contact.model != ContactModel::hertz_mindlin) return;
    for (const auto& [name, value] : root["materials"].entries()) {
        const Section section = material_section(value);
        if (!section.flag("rigid")) section["young"].number(positive);
    }
}

MaterialPair read_pair(const Value& value, const Reading& reading) {
    const Scene& scene = reading.scene;
    const Section section = value.section(
        {"materials", "restitution", "friction", "rolling_friction", "twisting_friction", "surface_energy"});
    const std::vector<Value> names = section["materials"].list();
    if (names.size() != 2)
        section["materials"].refuse("a pair has two materials", R"(write it like ["sand", "steel"])");
    std::array materials{index_named(names[0], scene.materials, "material"),
                         index_named(names[1], scene.materials, "material")};
    std::ranges::sort(materials);
    if (!reading.pairs.insert(materials).second)
        value.refuse("these two materials have a pair already", "put their values in one");
    return {read_contact_values(section, scene.contact.model), materials};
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

Scene read_document(const toml::table& document, const std::filesystem::path& file, bool shipped, SceneFiles files,
                    Notes& notes) {
    const Value whole(document, "");
    // A newer format may have keys that this one does not know, so its number is checked first.
    if (const auto format = Section(whole, document).find("format")) check_format(*format);
    const Section root =
        whole.section({"format",  "world", "time",   "materials", "pairs",  "contact", "particles", "feeds",
                       "outlets", "walls", "probes", "solver",    "output", "fluids",  "sph",       "bodies",
                       "joints",  "rigid", "cloths", "continua",  "mpm",    "sources"});

    Scene scene;
    const Reading reading{scene, file.parent_path(), shipped, files, scene.table_files, notes};
    scene.origin = {file.string()};
    read_world(root["world"], scene, reading);
    if (const auto time = root.find("time")) scene.time = read_time(*time);
    if (const auto contact = root.find("contact")) scene.contact = read_contact(*contact);
    if (const auto solver = root.find("solver")) {
        if (const auto mode = solver->section({"mode"}).find("mode"))
            scene.mode = static_cast<Mode>(mode->choice(mode_names));
    }
    if (const auto output = root.find("output")) read_output(*output, scene);
    if (const auto materials = root.find("materials")) {
        check_count(*materials, materials->entries().size(), most_materials);
        for (const auto& [name, value] : materials->entries()) {
            scene.materials.push_back(read_material(name, value, scene.contact.model));
        }
    }
    const auto read_list = [&](const char* key, std::size_t most, auto& entries, const auto& read) {
        if (!root.find(key)) return;
        const std::vector<Value> values = root[key].list();
        check_count(root[key], values.size(), most);
        for (const Value& value : values) entries.push_back(read(value, reading));
    };
    read_list("pairs", most_materials * most_materials, scene.pairs, read_pair);
    std::ranges::sort(scene.pairs, {}, &MaterialPair::materials);
    read_list("particles", SIZE_MAX, scene.particles, read_group);
    read_list("feeds", most_feeds, scene.feeds, read_feed);
    read_list("outlets", most_feeds, scene.outlets, read_outlet);
    read_list("walls", most_walls, scene.walls, read_wall);
    check_servos(scene);
    read_list("fluids", most_fluids, scene.fluids, read_fluid);
    if (const auto sph = root.find("sph")) scene.sph = read_sph(*sph, scene);
    read_list("bodies", SIZE_MAX, scene.bodies, read_body);
    read_list("joints", most_joints, scene.joints, read_joint);
    if (const auto rigid = root.find("rigid")) scene.rigid = read_rigid(*rigid);
    read_list("cloths", most_cloths, scene.cloths, read_cloth);
    if (files != SceneFiles::skip) check_cloths_are_apart(scene);
    if (const auto mpm = root.find("mpm")) scene.mpm = read_mpm(*mpm);
    read_list("continua", most_continua, scene.continua, read_continuum);
    if (root.find("mpm") && scene.continua.empty())
        root["mpm"].refuse("[mpm] is for continua, and the scene has none", "add [[continua]], or remove it");
    if (!scene.materials.empty() && (scene.has_spheres() || (!scene.has_solids() && scene.continua.empty())))
        check_moduli(root, scene);
    read_list("probes", most_feeds, scene.probes, read_probe);
    if (const auto sources = root.find("sources")) {
        for (const Value& table : sources->section({"tables"})["tables"].list())
            scene.table_files.push_back(reading.folder / table.text());
    }
    return scene;
}

// A resolved scene has its tables and defaults written out, so it may be many times as long as what the user wrote. It
// is known by its name, or by how scene_to_toml() starts.
std::size_t most_bytes_of_scene(const std::filesystem::path& file) {
    const std::string start = start_of_file(file, 256);
    const bool resolved = file.filename() == recording_files::scene_name ||
                          (start.starts_with(fmt::format("format = {}\n\n[world]\nmin = [", scene_format)) &&
                           start.find("]\nperiodic = [") < start.find("]\ngravity = ["));
    return resolved ? usable_host_memory() : largest_scene_file;
}

toml::table parse_document(std::string_view text, const std::filesystem::path& file,
                           std::span<const std::string> overrides) {
    toml::table document = parse_toml(text, file);
    apply_overrides(document, overrides);
    return document;
}

}  // namespace

std::optional<std::string_view> shipped_mesh(const std::filesystem::path& path) {
    for (const EmbeddedFile& mesh : shipped_meshes()) {
        if (path.native() == shipped_prefix + std::string(mesh.name)) return mesh.text;
    }
    return std::nullopt;
}

std::vector<std::filesystem::path> files_of(const Scene& scene) {
    std::vector<std::filesystem::path> files;
    const auto add_mesh = [&](const auto& shape) {
        if (const auto* mesh = std::get_if<PlacedMesh>(&shape)) files.push_back(mesh->file);
    };
    for (const ParticleGroup& group : scene.particles) {
        if (const auto* source = std::get_if<SpheresFromFile>(&group.source)) files.push_back(source->path);
        if (const auto* source = std::get_if<SpheresFromCheckpoint>(&group.source)) files.push_back(source->path);
        if (const auto* fill = std::get_if<FilledSpheres>(&group.source)) add_mesh(fill->region);
    }
    for (const Feed& feed : scene.feeds) add_mesh(feed.region);
    for (const Fluid& fluid : scene.fluids) {
        if (const auto* region = std::get_if<Region>(&fluid.source)) add_mesh(*region);
    }
    for (const Wall& wall : scene.walls) add_mesh(wall.shape);
    std::set<std::filesystem::path> named(files.begin(), files.end());
    for (const BodyGroup& body : scene.bodies) {
        const auto* mesh = std::get_if<PlacedMesh>(&body.source);
        if (mesh != nullptr && named.insert(mesh->file).second) files.push_back(mesh->file);
    }
    for (const Cloth& cloth : scene.cloths) add_mesh(cloth.source);
    for (const Continuum& continuum : scene.continua) {
        if (const auto* region = std::get_if<Region>(&continuum.fill)) add_mesh(*region);
    }
    for (const Probe& probe : scene.probes) {
        if (const auto* measured = std::get_if<RegionProbe>(&probe.kind)) add_mesh(measured->region);
    }
    return files;
}

std::vector<std::filesystem::path> table_files_of(const Scene& scene) {
    const std::set<std::filesystem::path> files(scene.table_files.begin(), scene.table_files.end());
    return {files.begin(), files.end()};
}

Scene parse_scene(std::string_view text, const std::filesystem::path& file, std::span<const std::string> overrides,
                  Notes& notes, SceneFiles files) {
    return read_document(parse_document(text, file, overrides), file, false, files, notes);
}

Scene load_scene(const std::string& name, std::span<const std::string> overrides, Notes& notes, SceneFiles files) {
    std::error_code error;
    const bool exists = std::filesystem::exists(name, error);
    // A folder does not hide a shipped scene: `talus run boulders --out boulders` is natural.
    if (!exists || std::filesystem::is_directory(name, error)) {
        std::vector<std::string_view> names;
        for (const EmbeddedFile& shipped : shipped_scenes()) {
            if (shipped.name == name)
                return read_document(parse_document(shipped.text, name, overrides), name, true, files, notes);
            names.push_back(shipped.name);
        }
        throw BadInput({name}, exists ? "this is a folder" : "there is no such file or shipped scene",
                       "give the path of a scene file, or one of " + alternatives(names));
    }
    return parse_scene(read_file(name, most_bytes_of_scene(name)), name, overrides, notes, files);
}

Scene scene_in(const Checkpoint& checkpoint) {
    Notes repeated;
    Scene scene = parse_scene(checkpoint.archive().text("scene"), checkpoint.path(), {}, repeated, SceneFiles::skip);
    for (Wall& wall : scene.walls) {
        for (WallMotion& motion : wall.motions) {
            // Only older checkpoints do not say, and their vibrations are centred.
            if (auto* shake = std::get_if<Vibration>(&motion.kind)) shake->centred = shake->centred.value_or(true);
        }
    }
    return scene;
}

}  // namespace talus
