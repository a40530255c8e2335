// talus export: one frame of a recording as a file for other programs.
#include <fmt/core.h>

#include <iostream>

#include "app/cli/matter_mesh.hpp"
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

[[noreturn]] void refuse_kind(const ExportOptions& options, const std::string& kind) {
    throw BadInput(
        {options.recording}, "the frame has nothing of the kind " + in_quotes(kind),
        "use grain, fluid, body, cloth or continuum; surface or member for the shapes of bodies; wall for meshes, "
        "cylinders and moving walls; or contact, bond or grid if those were recorded");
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

// OBJ has no points, so there it goes without saying.
bool wants_mesh(const ExportOptions& options, StateFormat format, const std::string& kind) {
    const bool is_asked = options.as_mesh || options.mesh.envelope || options.mesh.detail;
    const bool can_be = std::ranges::count(mesh_kinds, kind) > 0 || kind == "surface" || kind == "member";
    if (is_asked && format != StateFormat::ply && format != StateFormat::obj)
        throw BadInput({"--out"}, "a mesh needs a file of triangles", "name one that ends in .ply or .obj");
    if (is_asked && !can_be)
        throw BadInput({"--kind"}, "there is no mesh of the kind " + in_quotes(kind),
                       "use " + alternatives(mesh_kinds));
    return is_asked || (can_be && format == StateFormat::obj && !format_holds(format, kind));
}

Frame mesh_to_export(const Moment& moment, const std::string& kind, const Scene* scene, const ExportOptions& options) {
    if (!has_mesh_of(moment, kind, scene)) refuse_kind(options, kind);
    MatterMesh matter = matter_mesh(moment, kind, scene, options.mesh);
    // Other programs choke on an object for each grain.
    if (kind == "grain" && state_format_of(options.out) == StateFormat::obj) std::ranges::fill(matter.owners, 0);
    return triangle_frame(std::move(matter), moment.front().time);
}

}  // namespace

void export_command(const ExportOptions& options) {
    const std::vector<Moment> moments = moments_of(list_frames(options.recording));
    const Moment& moment = moments[frame_index(options.recording, options.frame, moments.size())];
    const StateFormat format = state_format_of(options.out);
    const std::string kind = options.kind.empty() ? usual_kind(moment, format) : lower_case(options.kind);
    const bool as_mesh = wants_mesh(options, format, kind);
    if (!as_mesh && !has_kind(moment, kind)) refuse_kind(options, kind);
    // It may have long tables, so it is read only for the files that it names, or for its box, densities and walls.
    const bool needs_scene = path_exists(options.out) || format == StateFormat::dump || format == StateFormat::data ||
                             (as_mesh && kind == "wall");
    const std::optional<Scene> scene = needs_scene ? recorded_scene(options.recording) : std::nullopt;
    Outputs outputs;
    if (scene) outputs.protect(*scene);
    outputs.add("--out", options.out, output_kinds::state);

    const Frame frame = as_mesh ? mesh_to_export(moment, kind, scene ? &*scene : nullptr, options)
                                : read_vtu(std::ranges::find(moment, kind, &RecordedFrame::kind)->file);
    check_export_format(frame, moment, options.out);
    std::optional<AtomicFile> file;
    write_state(options.out.empty() ? std::cout : file.emplace(options.out).stream(), format,
                rows_in(frame, scene ? &*scene : nullptr));
    if (file) file->commit();
}

}  // namespace talus
