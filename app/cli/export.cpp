// talus export: one frame of a recording as a file for other programs.
#include <fmt/core.h>

#include <iostream>

#include "app/cli/commands.hpp"
#include "sim/core/words.hpp"
#include "sim/engine/recording/outputs.hpp"
#include "sim/engine/recording/recording.hpp"
#include "sim/engine/recording/state_file.hpp"
#include "sim/io/files.hpp"
#include "sim/io/vtu.hpp"
#include "sim/scene/read_scene.hpp"

namespace talus {
namespace {

bool has_kind(const Moment& moment, std::string_view kind) {
    return std::ranges::count(moment, kind, &RecordedFrame::kind) > 0;
}

// The first kind of matter. In a format for meshes, bodies are their shapes and not their centres.
std::string usual_kind(const Moment& moment, StateFormat format) {
    for (const std::string_view matter : {"grain", "fluid", "body", "cloth", "continuum"}) {
        if (!has_kind(moment, matter)) continue;
        const bool as_mesh = matter == "body" && has_kind(moment, "surface") && format_holds(format, "surface") &&
                             format != StateFormat::csv;
        return std::string(as_mesh ? "surface" : matter);
    }
    return "";
}

const RecordedFrame& frame_to_export(const Moment& moment, const ExportOptions& options, StateFormat format) {
    const std::string kind = options.kind.empty() ? usual_kind(moment, format) : lower_case(options.kind);
    const auto chosen = std::ranges::find(moment, kind, &RecordedFrame::kind);
    if (chosen == moment.end()) {
        throw BadInput(
            {options.recording}, "the frame has nothing of the kind " + in_quotes(kind),
            "use grain, fluid, body, cloth or continuum; surface or member for the shapes of bodies; wall for meshes, "
            "cylinders and moving walls; or contact, bond or grid if those were recorded");
    }
    return *chosen;
}

void check_export_format(const Frame& frame, const Moment& moment, const std::string& path) {
    const StateFormat format = state_format_of(path);
    if (format_holds(format, frame.kind)) return;
    std::vector<std::string_view> others;
    for (const RecordedFrame& each : moment) {
        if (format_holds(format, each.kind)) others.emplace_back(each.kind);
    }
    throw BadInput({"--out"}, fmt::format("{} cannot hold a frame of the kind {}", path, in_quotes(frame.kind)),
                   "use " + endings_for(frame.kind) + (others.empty() ? "" : ", or --kind " + alternatives(others)));
}

}  // namespace

void export_command(const ExportOptions& options) {
    const std::vector<Moment> moments = moments_of(list_frames(options.recording));
    const Moment& moment = moments[frame_index(options.recording, options.frame, moments.size())];
    const StateFormat format = state_format_of(options.out);
    const RecordedFrame& chosen = frame_to_export(moment, options, format);
    // It may have long tables, so it is read only for the files that it names, or for its box and densities.
    const bool needs_scene = path_exists(options.out) || format == StateFormat::dump || format == StateFormat::data;
    const std::optional<Scene> scene = needs_scene ? recorded_scene(options.recording) : std::nullopt;
    Outputs outputs;
    if (scene) outputs.protect(*scene);
    outputs.add("--out", options.out, output_kinds::state);

    const Frame frame = read_vtu(chosen.file);
    check_export_format(frame, moment, options.out);
    std::optional<AtomicFile> file;
    write_state(options.out.empty() ? std::cout : file.emplace(options.out).stream(), format,
                rows_in(frame, scene ? &*scene : nullptr));
    if (file) file->commit();
}

}  // namespace talus
