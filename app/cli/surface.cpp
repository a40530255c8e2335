// talus surface: the matter of a recording's frames as meshes.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "app/cli/matter_mesh.hpp"
#include "app/cli/progress.hpp"
#include "sim/core/words.hpp"
#include "sim/engine/recording/state_file.hpp"
#include "sim/io/files.hpp"
#include "sim/io/mesh_file.hpp"
#include "sim/scene/read_scene.hpp"

namespace talus {
namespace {

// Its place among the recorded scene's fluids.
std::size_t fluid_named(const SurfaceOptions& options) {
    Notes repeated;
    const Scene scene = load_scene(resolved_scene_path(options.recording).string(), {}, repeated, SceneFiles::skip);
    std::vector<std::string> names;
    for (std::size_t k = 0; k < scene.fluids.size(); ++k) {
        if (names.emplace_back(fluid_name(scene.fluids, k)) == options.fluid || std::to_string(k) == options.fluid)
            return k;
    }
    throw BadInput({"--fluid"}, "the recording has no fluid " + in_quotes(options.fluid),
                   fmt::format("use a place from 0, or one of: {}", fmt::join(names, ", ")));
}

std::vector<std::string> kinds_to_mesh(const SurfaceOptions& options, const Moment& moment, const Scene* scene) {
    std::vector<std::string> present;
    for (const std::string_view kind : mesh_kinds) {
        if (has_mesh_of(moment, kind, scene)) present.emplace_back(kind);
    }
    std::vector<std::string> wanted;
    for (const std::string& kind : options.kinds) wanted.push_back(lower_case(kind));
    if (wanted.empty() && (!options.fluid.empty() || has_mesh_of(moment, "fluid", scene))) wanted = {"fluid"};
    for (const std::string& kind : wanted) {
        if (kind != "all" && std::ranges::count(present, kind) == 0)
            throw BadInput({options.recording}, "the recording has no " + (kind == "fluid" ? kind : in_quotes(kind)),
                           fmt::format("use --kind all, or some of: {}", fmt::join(present, ", ")));
    }
    if (present.empty()) throw BadInput({options.recording}, "the recording has no matter", "record a scene anew");
    if (!wanted.empty() && std::ranges::count(wanted, "all") == 0)
        std::erase_if(present, [&](const std::string& kind) { return std::ranges::count(wanted, kind) == 0; });
    return present;
}

std::filesystem::path mesh_path(const SurfaceOptions& options, const std::string& kind, std::size_t frame) {
    return std::filesystem::path(options.out) / fmt::format("{}_{:06}.{}", kind == "fluid" ? "surface" : kind, frame,
                                                            name_of(surface_format_names, options.format));
}

// Going by one frame's mesh, and by fewer bytes for a triangle than either format takes.
void check_disk_space(const SurfaceOptions& options, const Mesh& mesh, std::size_t frames) {
    const double least_bytes_per_triangle = options.format == SurfaceFormat::ply ? 25 : 45;
    const double needed = least_bytes_per_triangle * static_cast<double>(mesh.triangles.size() * frames);
    std::error_code unknown;
    const auto free = static_cast<double>(std::filesystem::space(options.out, unknown).available);
    if (unknown || needed <= free) return;
    throw BadInput({options.out},
                   fmt::format("{} meshes of {} triangles need over {:.3g} GB, and the disk has {:.3g} GB free", frames,
                               mesh.triangles.size(), needed / 1e9, free / 1e9),
                   "choose one --frame, a lower --detail, --envelope, or another disk");
}

void write_matter_mesh(const std::filesystem::path& path, MatterMesh matter, double time) {
    if (!matter.has_edges) return write_mesh(path, matter.mesh);
    const Frame frame = triangle_frame(std::move(matter), time);
    AtomicFile file(path);
    write_state(file.stream(), state_format_of(path), rows_in(frame, nullptr));
    file.commit();
}

}  // namespace

void surface_command(const SurfaceOptions& options) {
    const std::vector<Moment> moments = moments_of(list_frames(options.recording));
    const std::size_t first = frame_index(options.recording, options.frame.value_or(0), moments.size());
    const std::size_t end = options.frame ? first + 1 : moments.size();
    const std::optional<Scene> recorded = recorded_scene(options.recording);
    const Scene* scene = recorded ? &*recorded : nullptr;
    // What was thrown in during the run is only in its later frames.
    const std::vector<std::string> kinds = kinds_to_mesh(options, moments[end - 1], scene);
    for (std::size_t k = first; k < end; ++k) {
        for (const std::string& kind : kinds) {
            if (const auto target = mesh_path(options, kind, k); path_exists(target))
                throw BadInput({target.string()}, "the file is there already", "remove it, or choose another folder");
        }
    }
    const auto fluid = options.fluid.empty() ? std::nullopt : std::optional(fluid_named(options));
    std::error_code error;
    std::filesystem::create_directories(options.out, error);
    if (error) throw BadInput({options.out}, "the folder cannot be made: " + error.message(), "choose another");
    check_writable(mesh_path(options, kinds[0], first));

    const std::size_t meshes = (end - first) * kinds.size();
    std::size_t triangles = 0;
    {
        Progress progress(static_cast<std::int64_t>(end - first), options.quiet);
        for (std::size_t k = first; k < end; ++k) {
            for (const std::string& kind : kinds) {
                MatterMesh matter = matter_mesh(moments[k], kind, scene, options.mesh, fluid);
                check_disk_space(options, matter.mesh, end - k);
                triangles += matter.mesh.triangles.size();
                write_matter_mesh(mesh_path(options, kind, k), std::move(matter), moments[k].front().time);
            }
            progress.update(static_cast<std::int64_t>(k + 1 - first));
        }
    }
    fmt::print("{}\n",
               options.json
                   ? nlohmann::json{{"frames", end - first}, {"triangles", triangles}, {"kinds", kinds}}.dump()
                   : fmt::format("{} of {} triangles in {}", meshes == 1 ? "a mesh" : fmt::format("{} meshes", meshes),
                                 triangles, options.out));
}

}  // namespace talus
