// talus view: simulates live in a window or plays a recording, or saves pictures of either.
#include "app/cli/commands.hpp"

#ifdef TALUS_VIEWER

#include <cstdlib>

#include "app/cli/print.hpp"
#include "app/cli/progress.hpp"
#include "app/cli/signals.hpp"
#include "app/viewer/viewer.hpp"
#include "sim/core/words.hpp"
#include "sim/engine/recording/run_outputs.hpp"
#include "sim/io/mesh_file.hpp"
#include "sim/scene/read_scene.hpp"

namespace talus {
namespace {

bool starts_in_editor(const ViewOptions& options) { return options.edit || names_mesh(options.run.scene); }

// All that can be refused before a window opens.
void check_options(const ViewOptions& options) {
    const RunOptions& run = options.run;
    const bool recording = names_recording(run.scene);
    const bool simulates = run.steps || run.fields ||
                           !(run.overrides.empty() && run.out.empty() && run.final_state.empty() && run.trace.empty());
    if (!options.beside.empty() && !recording)
        throw BadInput({"--beside"}, "only recordings play side by side", "record each scene with talus run --out");
    if (!options.beside.empty()) list_frames(options.beside);
    if (starts_in_editor(options) && recording)
        throw BadInput({run.scene}, "a recording cannot be edited", "give its scene, or leave out --edit");
    if (starts_in_editor(options) && (simulates || run.resume || !options.video.empty()))
        throw BadInput({"talus view"}, "the editor does not start a run",
                       "leave out --steps, --set, --out, --resume, --fields, --final, --trace and --video");
    if (run.scene.empty() && !options.edit && (simulates || !options.screenshot.empty() || !options.video.empty())) {
        throw BadInput({"talus view"}, "these flags need something to show", "name a scene or a recording");
    }
    if (recording && simulates)
        throw BadInput({run.scene}, "a recording is not simulated",
                       "leave out --steps, --set, --out, --fields, --final and --trace; pick a frame with --frame");
    if (options.frame && !recording)
        throw BadInput({"--frame"}, "only a recording has frames", "use --steps with a scene");
    Notes notes;
    const Scene scene = recording || run.scene.empty() || starts_in_editor(options)
                            ? Scene{}
                            : load_scene(run.scene, run.overrides, notes);
    if (!recording && !options.video.empty() && !run.steps && !scene.time.end)
        throw BadInput(scene.origin, "time.end is missing", "add it, or give --steps");
    if (recording) {
        const std::size_t count = moments_of(list_frames(run.scene)).size();
        if (options.beside.empty() && (options.frame || !options.screenshot.empty() || !options.video.empty()))
            frame_index(run.scene, options.frame.value_or(0), count);
    }
    Outputs outputs = check_run_outputs(run, scene);
    outputs.add("--screenshot", options.screenshot, output_kinds::screenshot);
    outputs.add("--video", options.video, output_kinds::video);
    if (!options.video.empty()) Video::check_ffmpeg();
}

[[noreturn]] void raise(const Problem& problem) {
    if (problem.bad_input) throw BadInput(problem.message);
    throw std::runtime_error(problem.message);
}

// A recording ends with a checkpoint, as it does when the window is closed.
void stop_if_asked(Viewer& viewer) {
    if (!stop_is_asked()) return;
    const bool records = viewer.live != nullptr && !viewer.live->status().recording.empty();
    if (viewer.live != nullptr) viewer.live->finish();
    viewer.finish_video();
    throw std::runtime_error(records ? "interrupted; the recording is whole up to there, and --resume goes on from it"
                                     : "interrupted");
}

// Returns false where a damaged frame of a recording was passed over.
bool settle(Viewer& viewer, bool may_skip = false) {
    // Drawing while the source works would only take its cores.
    for (viewer.source->poll(); !viewer.source->settled(); viewer.source->poll()) {
        stop_if_asked(viewer);
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    do {
        stop_if_asked(viewer);
        viewer.draw_frame();
    } while (!viewer.settled());
    const Problem problem = viewer.source->problem();
    if (problem.message.empty() || viewer.preview != nullptr) return true;
    if (may_skip) {
        tell("talus: note: left out: {}\n", problem.message);
        return false;
    }
    raise(problem);
}

void film(Viewer& viewer, const ViewOptions& options) {
    std::optional<Video> video;
    std::optional<Progress> progress;
    do {
        if (!settle(viewer, viewer.playback != nullptr)) continue;
        const Image image = viewer.picture_alone();
        if (!video) video.emplace(options.video, image.size, options.window.frames_per_second);
        video->add(image);
        const bool live = viewer.live != nullptr;
        if (!progress)
            progress.emplace(
                live ? viewer.live->status().last_step + 1 : static_cast<std::int64_t>(viewer.playback->count()),
                options.run.quiet);
        progress->update(1 + (live ? viewer.snapshot->step : static_cast<std::int64_t>(viewer.playback->index())));
    } while (viewer.source->next_frame());
    if (!video) throw BadInput({options.run.scene}, "no frame can be read", "record it again");
    video->finish();
}

void export_pictures(Viewer& viewer, const ViewOptions& options) {
    if (!options.video.empty()) film(viewer, options);
    if (options.screenshot.empty()) return;
    if (viewer.live != nullptr && options.run.steps) viewer.live->run_to_end();
    settle(viewer);
    viewer.frame_all();
    viewer.camera.distance /= options.window.zoom;
    settle(viewer);
    write_png(options.screenshot, viewer.whole_window());
}

void interact(Viewer& viewer, bool paused) {
    const char* status_file = std::getenv("TALUS_VIEW_STATUS");  // NOLINT(concurrency-mt-unsafe): nothing sets any
    if (viewer.source && !paused) viewer.source->set_playing(true);
    std::string told;
    while (!viewer.window.closing()) {
        stop_if_asked(viewer);
        viewer.draw_frame();
        const std::string problem = viewer.source && viewer.preview == nullptr ? viewer.source->problem().message : "";
        if (std::exchange(told, problem) != problem && !problem.empty()) tell("talus: {}\n", problem);
        if (status_file != nullptr) write_status(viewer, status_file);
    }
    viewer.window.close();
    viewer.finish_video();
}

}  // namespace

void view_command(const ViewOptions& options) {
    watch_stop_signals();
    check_options(options);
    const RunOptions& run = options.run;
    Viewer viewer(options.window, !options.screenshot.empty() || !options.video.empty());
    viewer.live_settings.execution = run.execution;
    LiveSettings first{run.scene, run.overrides, run.execution, run.steps, run.fields, run.out, run.resume};
    if (!run.trace.empty()) first.execution.timeline = spans_in_trace;
    defer_stop_signals();
    viewer.preferences.timeline = viewer.preferences.timeline || options.timeline;
    if (names_mesh(run.scene)) {
        take_file(viewer, run.scene);
    } else if (options.edit) {
        open_document(viewer, run.scene.empty() ? SceneDocument::blank() : SceneDocument::open(run.scene));
    } else if (!options.beside.empty()) {
        viewer.open_recordings({run.scene, options.beside});
    } else if (!run.scene.empty()) {
        viewer.open(run.scene, first);
    }
    if (options.frame) viewer.playback->seek(frame_index(run.scene, *options.frame, viewer.playback->count()));
    if (viewer.exporting) {
        export_pictures(viewer, options);
    } else {
        interact(viewer, options.paused || options.frame);
    }
    if (viewer.live == nullptr) return;
    Notes notes = viewer.live->status().notes;
    print_notes(notes);
    const std::unique_ptr<Engine> engine = viewer.live->finish();
    if (!engine) raise(viewer.live->problem());
    notes = write_trace(*engine, run.trace);
    print_notes(notes);
    write_final(*engine, run.final_state);
}

}  // namespace talus

#else

void talus::view_command(const ViewOptions& /*options*/) {
    throw std::runtime_error(
        "this talus was built without the viewer; scripts/run installs its libraries and builds it");
}

#endif
