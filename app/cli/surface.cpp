// talus surface: the fluid of a recording's frames as meshes.
#include "sim/solvers/sph/surface.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "app/cli/commands.hpp"
#include "app/cli/progress.hpp"
#include "sim/core/words.hpp"
#include "sim/engine/recording/recording.hpp"
#include "sim/io/files.hpp"
#include "sim/io/mesh_file.hpp"
#include "sim/io/vtu.hpp"
#include "sim/scene/read_scene.hpp"

namespace talus {
namespace {

// Its place among the recorded scene's fluids.
float fluid_named(const SurfaceOptions& options) {
    Notes repeated;
    const Scene scene = load_scene(resolved_scene_path(options.recording).string(), {}, repeated, SceneFiles::skip);
    std::vector<std::string> names;
    for (std::size_t k = 0; k < scene.fluids.size(); ++k) {
        if (names.emplace_back(fluid_name(scene.fluids, k)) == options.fluid || std::to_string(k) == options.fluid)
            return static_cast<float>(k);
    }
    throw BadInput({"--fluid"}, "the recording has no fluid " + in_quotes(options.fluid),
                   fmt::format("use a place from 0, or one of: {}", fmt::join(names, ", ")));
}

Mesh mesh_of(const std::filesystem::path& file, std::optional<float> fluid, double cell) {
    Frame frame = read_vtu(file);
    if (frame.ids.empty()) return {};
    const float* materials = frame.find(FieldId::material);
    if (fluid && materials == nullptr)
        throw BadInput({file.string()}, "the frame does not say which fluid is which",
                       "record the field material, or leave --fluid out");
    if (fluid)
        std::erase_if(frame.positions,
                      [&](const Vec3& each) { return materials[&each - frame.positions.data()] != *fluid; });
    const double spacing = 2 * *frame.find(FieldId::radius);
    return surface_of(frame.positions, spacing, cell * spacing);
}

}  // namespace

void surface_command(const SurfaceOptions& options) {
    const std::vector<Moment> moments = moments_of(list_frames(options.recording));
    const std::size_t first = frame_index(options.recording, options.frame.value_or(0), moments.size());
    const std::size_t end = options.frame ? first + 1 : moments.size();
    std::vector<std::pair<std::filesystem::path, std::filesystem::path>> jobs;
    for (std::size_t k = first; k < end; ++k) {
        const auto frame = std::ranges::find(moments[k], "fluid", &RecordedFrame::kind);
        if (frame == moments[k].end())
            throw BadInput({options.recording}, "the recording has no fluid", "record a scene with [[fluids]]");
        const auto target = std::filesystem::path(options.out) /
                            fmt::format("surface_{:06}.{}", k, name_of(surface_format_names, options.format));
        if (std::error_code unseen; std::filesystem::exists(target, unseen))
            throw BadInput({target.string()}, "the file is there already", "remove it, or choose another folder");
        jobs.emplace_back(frame->file, target);
    }
    const auto fluid = options.fluid.empty() ? std::nullopt : std::optional(fluid_named(options));
    std::error_code error;
    std::filesystem::create_directories(options.out, error);
    if (error) throw BadInput({options.out}, "the folder cannot be made: " + error.message(), "choose another");
    check_writable(jobs[0].second);

    std::size_t triangles = 0;
    {
        Progress progress(std::ssize(jobs), options.quiet);
        for (std::int64_t done = 0; const auto& [source, target] : jobs) {
            const Mesh mesh = mesh_of(source, fluid, options.cell);
            write_mesh(target, mesh);
            triangles += mesh.triangles.size();
            progress.update(++done);
        }
    }
    fmt::print("{}\n", options.json ? nlohmann::json{{"frames", jobs.size()}, {"triangles", triangles}}.dump()
                                    : fmt::format("{} of {} triangles in {}",
                                                  jobs.size() == 1 ? "a mesh" : fmt::format("{} meshes", jobs.size()),
                                                  triangles, options.out));
}

}  // namespace talus
