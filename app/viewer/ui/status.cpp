// The viewer's state as JSON, which the tests read while they drive the window. It is no stable interface.
#include <nlohmann/json.hpp>

#include "app/viewer/ui/widgets.hpp"
#include "app/viewer/viewer.hpp"
#include "sim/core/words.hpp"
#include "sim/io/files.hpp"

namespace talus {

void write_status(const Viewer& viewer, const std::string& path) {
    using Json = nlohmann::json;
    const auto pair = [](const glm::dvec2& v) { return Json{v.x, v.y}; };
    const Camera& camera = viewer.camera;
    Json status{{"name", viewer.name},
                {"frames_drawn", ImGui::GetFrameCount()},
                {"settled", viewer.settled()},
                {"playing", viewer.source && viewer.source->playing()},
                {"problem", viewer.source ? viewer.source->problem().message : ""},
                {"message", viewer.message},
                {"camera", {{"target", camera.target}, {"distance", camera.distance}, {"azimuth", camera.azimuth}}},
                {"picture", {pair(viewer.corner), pair(viewer.corner + camera.size * glm::dvec2(viewer.panes(), 1))}},
                {"uploads", draw_counters().uploads},
                {"particle_draws", draw_counters().particle_draws},
                {"pictures", draw_counters().pictures}};
    status["quality"] = {{"shown", viewer.picture.level()}, {"moving", viewer.picture.moving_level()}};
    for (const auto& [name, place] : control_places()) status["controls"][name] = pair(place);
    for (const Legend* legend : viewer.picture.legends())
        status["legend"] = {{"title", legend->title}, {"categories", legend->categories}};
    if (viewer.snapshot) {
        const Scene& scene = *viewer.snapshot->scene;
        status.update({{"step", viewer.snapshot->step},
                       {"particles", viewer.snapshot->particles()},
                       {"gravity", scene.world.gravity}});
        status["probe_rows"] = viewer.source->probes()->rows();
        for (const Material& material : scene.materials)
            status["friction"][material.name] = material.friction.value_or(default_friction);
    }
    if (const auto particle = viewer.selected()) {
        status["selected"] = {{"kind", particle->frame->kind},
                              {"id", particle->frame->ids[particle->row]},
                              {"position", particle->position()}};
    }
    if (viewer.live != nullptr) {
        const LiveStatus& live = viewer.live->status();
        status.update({{"mode", name_of(mode_names, live.execution.mode)},
                       {"memory", name_of(memory_names, live.execution.executor.memory)},
                       {"recording", live.recording}});
        status["checkpoints"] = Json::array();
        for (const CheckpointLabel& each : live.checkpoints) status["checkpoints"].push_back({each.step, each.touch});
        for (const Drive& drive : live.drives) status["drives"][drive.name] = drive.value;
        for (const Span& span : live.spans)
            status["tasks"][span.name] = span.lane == Span::device_lane ? "device" : "host";
    }
    if (viewer.comparison) {
        const Comparison::Status comparison = viewer.comparison->status();
        status["comparison"] = comparison.results ? verdict_of({comparison.results.get(), 1}) : comparison.error;
        status["link_latency"] = viewer.comparison->link.latency;
    }
    if (viewer.playback != nullptr) {
        status.update({{"frame", viewer.playback->index()},
                       {"frames", viewer.playback->count()},
                       {"cached_bytes", viewer.playback->cached_bytes()}});
    }
    status["text_size"] = em();
    status["question"] = viewer.question ? viewer.question->text : "";
    if (viewer.ruler) status["ruler"] = *viewer.ruler;
    if (viewer.second && viewer.second->snapshot)
        status["times"] = {viewer.snapshot->time, viewer.second->snapshot->time};
    if (viewer.plot_marks.span) status["span"] = *viewer.plot_marks.span;
    status["readings"] = viewer.plot_marks.readings;
    if (viewer.editor) {
        const SceneDocument& document = viewer.editor->document;
        status.update({{"editing", viewer.preview != nullptr},
                       {"text", document.toml().text()},
                       {"modified", document.is_modified()},
                       {"part", dotted_name(document.toml().root(), viewer.editor->selected)}});
    }
    write_file(path, status.dump(-1, ' ', false, Json::error_handler_t::replace));
}

}  // namespace talus
