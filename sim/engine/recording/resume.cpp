#include "sim/engine/recording/resume.hpp"

#include <fmt/core.h>

#include "sim/model/fill/saved_grains.hpp"
#include "sim/scene/difference.hpp"
#include "sim/scene/read_scene.hpp"

namespace talus {
namespace {

[[noreturn]] void refuse(const Scene& scene, const std::filesystem::path& folder, const std::string& difference) {
    throw BadInput(
        scene.origin, fmt::format("the run in {} was of another scene: {}", folder.string(), difference),
        "resume with the scene as it was; a changed scene can start from that run's spheres with another --out and a "
        "[[particles]] group that names the checkpoint");
}

void continue_from(Scene& scene, const Scene& before, const std::filesystem::path& folder) {
    adopt_choices(scene, before);
    if (const auto difference = difference_between(scene, before)) refuse(scene, folder, *difference);
    if (scene.mode == Mode::automatic && (before.mode == Mode::host || !list_devices().empty()))
        scene.mode = before.mode;
}

void note_losses(const Scene& scene, const std::filesystem::path& folder, const RecordedSoFar& kept, Notes& notes) {
    std::error_code missing;
    if (const std::uintmax_t size = std::filesystem::file_size(probe_log_path(folder), missing);
        (missing ? 0 : size) < kept.probe_bytes)
        notes.push_back(fmt::format("{} has lost rows from before the checkpoint, which will stay missing",
                                    probe_log_path(folder).string()));
    const char* kind = has_loose_spheres(scene) ? "grain"
                       : !scene.fluids.empty()  ? "fluid"
                       : has_bodies(scene)      ? "body"
                       : !scene.cloths.empty()  ? "cloth"
                                                : "continuum";
    if (const auto frame = missing_frame(folder, kind, kept.frame_times.size()))
        notes.push_back(
            fmt::format("{} is gone; frames from before the checkpoint are not made again", frame->string()));
}

}  // namespace

Resumed resume(Scene scene, const std::filesystem::path& folder, const ExecutionRequest& request, Notes& notes) {
    Resumed resumed;
    Ranks& ranks = *request.ranks;
    if (ranks.is_first()) Recorder::check_is_idle(folder);
    const auto seen = static_cast<double>(list_checkpoints(folder).size());
    if (ranks.most(seen) > seen)
        throw BadInput({folder.string()}, "this rank does not see the checkpoint that another does",
                       "put --out on a file system that all the machines share");
    if (const auto newest = newest_checkpoint(folder, notes, ranks)) {
        const Checkpoint checkpoint(*newest, ranks);
        const bool was_steered = checkpoint.archive().has("scene.first");
        continue_from(scene, scene_in(checkpoint, was_steered ? "scene.first" : "scene"), folder);
        const std::vector<std::uint64_t> digests = digests_of(scene);
        const std::vector<std::filesystem::path> files = files_of(scene);
        const auto before = checkpoint.archive().all<std::uint64_t>("scene.digests");
        if (before.size() != digests.size()) checkpoint.damaged("it does not name the scene's files");
        for (std::size_t k = 0; k < digests.size(); ++k) {
            // A bed that has gone on since may have dropped the checkpoint that this run began with.
            if (digests[k] != before[k] && (shipped_mesh(files[k]) || std::filesystem::exists(files[k])))
                refuse(scene, folder, fmt::format("the contents of {} differ", files[k].string()));
        }
        std::optional<Scene> first = was_steered ? std::optional(scene) : std::nullopt;
        if (was_steered) adopt_steering(scene, scene_in(checkpoint));
        resumed.engine = std::make_unique<Engine>(std::move(scene), request, checkpoint, notes);
        if (first) resumed.engine->set_first_scene(std::move(*first));
        resumed.kept = recorded_until(checkpoint, resumed.engine->time());
        resumed.checkpoint = *newest;
        note_losses(resumed.engine->scene(), folder, *resumed.kept, notes);
        return resumed;
    }
    std::error_code missing;
    const std::filesystem::path stored = resolved_scene_path(folder / "");
    // A run that was killed at once may have left it empty.
    if (const std::uintmax_t size = std::filesystem::file_size(stored, missing); !missing) {
        Notes repeated;
        if (size > 0) continue_from(scene, load_scene(stored.string(), {}, repeated, SceneFiles::skip), folder);
        resumed.kept.emplace();
    } else if (ranks.is_first()) {
        Recorder::check_folder(folder);
    }
    resumed.engine = std::make_unique<Engine>(std::move(scene), request, notes);
    return resumed;
}

}  // namespace talus
