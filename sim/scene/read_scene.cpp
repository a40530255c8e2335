#include "sim/scene/read_scene.hpp"

#include <fmt/core.h>

#include <set>

#include "scheduler/host_memory.hpp"
#include "sim/io/checkpoint.hpp"
#include "sim/io/files.hpp"
#include "sim/io/recording_files.hpp"
#include "sim/scene/keys/overrides.hpp"
#include "sim/scene/keys/sections.hpp"
#include "sim/scene/keys/toml_text.hpp"
#include "sim/scene/write_scene.hpp"

namespace talus {
namespace {

constexpr std::size_t largest_scene_file = std::size_t{32} << 20U;

void check_format(const Value& format) {
    if (format.integer(1) <= scene_format) return;
    format.refuse(
        fmt::format("the scene has format {}, and this talus reads format {}", format.integer(1), scene_format),
        "use a newer talus");
}

Scene read_document(const toml::table& document, const std::filesystem::path& file, bool shipped, SceneFiles files,
                    Notes& notes) {
    const Value whole(document, "");
    // A newer format may have keys that this one does not know, so its number is checked first.
    if (const auto format = Section(whole, document).find("format")) check_format(*format);
    Scene scene;
    const Reading reading{scene, file.parent_path(), shipped, files, scene.table_files, notes};
    scene.origin = {file.string()};
    Keys keys(whole, codec::table(codec::declare_scene).listed(Keys::Pass::list), reading);
    codec::declare_scene(keys, scene);
    return scene;
}

// A resolved scene has its tables and defaults written out, so it may be many times as long as what the user wrote. It
// is known by its name, or by how scene_to_toml() starts.
std::size_t most_bytes_of_scene(const std::filesystem::path& file) {
    const bool resolved = file.filename() == recording_files::scene_name ||
                          start_of_file(file, resolved_heading.size()) == resolved_heading;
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
        if (const auto* mesh = std::get_if<PlacedMesh>(&shape); mesh != nullptr && !mesh->listed)
            files.push_back(mesh->file);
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
        if (mesh != nullptr && !mesh->listed && named.insert(mesh->file).second) files.push_back(mesh->file);
    }
    for (const SceneRobot& robot : scene.robots) {
        if (robot.files.model) std::ranges::copy(robot.files.model->files, std::back_inserter(files));
    }
    for (const Cloth& cloth : scene.cloths) add_mesh(cloth.source);
    for (const Continuum& continuum : scene.continua) {
        if (const auto* region = std::get_if<Region>(&continuum.fill)) add_mesh(*region);
    }
    for (const Probe& probe : scene.probes) {
        if (const auto* measured = std::get_if<RegionProbe>(&probe.kind)) add_mesh(measured->region);
        if (const auto* measured = std::get_if<GrainProbe>(&probe.kind)) add_mesh(measured->region);
    }
    if (scene.air && scene.air->field_file) files.push_back(*scene.air->field_file);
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

Scene scene_in(const Checkpoint& checkpoint, std::string_view section) {
    Notes repeated;
    Scene scene = parse_scene(checkpoint.archive().text(section), checkpoint.path(), {}, repeated, SceneFiles::skip);
    for (Wall& wall : scene.walls) {
        for (WallMotion& motion : wall.motions) {
            // Only older checkpoints do not say, and their vibrations are centred.
            if (auto* shake = std::get_if<Vibration>(&motion.kind)) shake->centred = shake->centred.value_or(true);
        }
    }
    return scene;
}

}  // namespace talus
