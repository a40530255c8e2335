// The side panel, the bar under the picture, and the scene chooser.
#include <fmt/format.h>

#include "app/viewer/ui/widgets.hpp"
#include "app/viewer/viewer.hpp"
#include "sim/core/words.hpp"
#include "sim/scene/read_scene.hpp"

namespace talus {
namespace {

void transport(Viewer& viewer, Source& source) {
    const int across = viewer.live != nullptr ? 3 : 4;
    if (button(source.playing() ? "Pause" : "Play", across)) source.set_playing(!source.playing());
    if (viewer.playback != nullptr && button("Back", across)) source.step(-1);
    if (button("Step", across)) source.step(1);
    if (button("Reset", across, true)) source.reset();
    if (!viewer.snapshot) return;
    faint_text(fmt::format("{} particles, step {}", viewer.snapshot->particles(), viewer.snapshot->step));
    if (viewer.live == nullptr || viewer.live->status().last_step == INT64_MAX) return;
    const double done = static_cast<double>(viewer.snapshot->step) /
                        static_cast<double>(std::max<std::int64_t>(viewer.live->status().last_step, 1));
    ImGui::ProgressBar(static_cast<float>(done), {-1, static_cast<float>(0.25 * em())}, "");
}

void save_controls(Viewer& viewer) {
    const int across = viewer.live != nullptr ? 3 : 2;
    const bool recording = viewer.live != nullptr && !viewer.live->status().recording.empty();
    if (viewer.live != nullptr && button(recording ? "Stop" : "Record", across)) viewer.toggle_recording();
    if (button(viewer.video ? "End video" : "Video", across)) viewer.attempt([&] { viewer.toggle_video(); });
    if (button("Picture", across, true)) viewer.wants_screenshot = true;
    if (recording)
        faint_text(
            fmt::format("{} frames in {}", viewer.live->status().recorded_frames, viewer.live->status().recording));
    if (viewer.video) faint_text(fmt::format("{} frames in {}", viewer.video->frames(), viewer.video->path().string()));
}

void inspector(const Viewer& viewer, const Selection& selection) {
    const auto particle = viewer.selected();
    text(fmt::format("{} {}{}", selection.kind, selection.id, particle ? "" : " is not in the world"));
    if (!particle) return;
    const auto row = [](std::string_view name, const std::string& value) {
        ImGui::TextDisabled("%s", std::string(name).c_str());
        ImGui::SameLine(
            std::max(static_cast<float>(5 * em()), ImGui::GetItemRectSize().x + static_cast<float>(1.2 * em())));
        text(value);
    };
    row("position", fmt::format("{:.4g} m", fmt::join(particle->position(), ", ")));
    const Scene& scene = *viewer.snapshot->scene;
    const bool fluid = selection.kind == "fluid";
    const std::size_t materials = fluid ? scene.fluids.size() : selection.kind == "cloth" ? 0 : scene.materials.size();
    for (const Field& field : particle->frame->fields) {
        const FieldKind& kind = kind_of(field.id);
        const auto values = std::span(field.values).subspan(particle->row * kind.components(), kind.components());
        const bool named = field.id == FieldId::material && values[0] >= 0 && values[0] < static_cast<float>(materials);
        if (named) {
            const auto index = static_cast<std::size_t>(values[0]);
            row(kind.name, fluid ? fluid_name(scene.fluids, index) : scene.materials[index].name);
        } else if (field.id != FieldId::material || selection.kind != "cloth") {
            row(kind.name, kind.whole && field.id != FieldId::material
                               ? (values[0] != 0 ? "yes" : "no")
                               : fmt::format("{:.3g} {}", fmt::join(values, ", "), kind.unit));
        }
    }
}

void side_panel(Viewer& viewer) {
    ImGui::PushItemWidth(static_cast<float>(-4.6 * em()));
    text(viewer.name.empty() ? "talus" : viewer.name);
    if (viewer.source) {
        transport(viewer, *viewer.source);
        if (heading("View")) draw_look_controls(viewer);
        if (viewer.live != nullptr && viewer.snapshot && heading("Simulation"))
            draw_live_controls(viewer, *viewer.live, *viewer.snapshot->scene);
        if (heading("Save")) save_controls(viewer);
        ImGui::Separator();
    }
    if (button("Open", 3)) viewer.show_chooser = true;
    if (viewer.live != nullptr && button("Timeline", 3)) viewer.show_timeline = !viewer.show_timeline;
    if (button("Help", 3, true)) viewer.show_help = !viewer.show_help;
    if (viewer.source) {
        for (const std::string& note : viewer.live != nullptr ? viewer.live->status().notes : viewer.playback->notes())
            faint_text("Note: " + note);
    }
    ImGui::PopItemWidth();
}

void playback_bar(Playback& playback) {
    int frame = static_cast<int>(playback.index());
    const int last = std::max(static_cast<int>(playback.count()) - 1, 0);
    ImGui::SetNextItemWidth(-1);
    if (noted("Frame", ImGui::SliderInt("##frame", &frame, 0, last, fmt::format("frame %d of {}", last).c_str(),
                                        ImGuiSliderFlags_AlwaysClamp))) {
        playback.seek(static_cast<std::size_t>(frame));
    }
    ImGui::SetNextItemWidth(static_cast<float>(14 * em()));
    ImGui::SliderFloat("##speed", &playback.speed, 0.5F, 240, "%.1f frames a second",
                       ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_AlwaysClamp);
    ImGui::SameLine();
    checkbox("Loop", playback.loops);
    ImGui::SameLine();
    if (bool backwards = playback.direction < 0; checkbox("Backwards", backwards))
        playback.direction = -playback.direction;
}

// The comment that a scene file opens with.
std::string summary_of(std::string_view scene) {
    std::string summary;
    for (std::size_t end = 0; scene.starts_with("# ") && (end = scene.find('\n')) != std::string_view::npos;
         scene.remove_prefix(end + 1)) {
        summary += scene.substr(1, end - 1);
    }
    return std::string(trimmed(summary));
}

void chooser(Viewer& viewer) {
    ImGui::SetNextWindowPos(im(viewer.corner + viewer.camera.size / 2.0), ImGuiCond_Always, {0.5F, 0.5F});
    ImGui::SetNextWindowSize({static_cast<float>(std::min(42 * em(), viewer.camera.size.x)), 0});
    ImGui::SetNextWindowSizeConstraints({0, 0}, im(viewer.camera.size));
    ImGui::Begin("chooser", nullptr, fixed_window);
    text("Choose a scene");
    std::string chosen;
    for (const EmbeddedFile& scene : shipped_scenes()) {
        ImGui::Separator();
        if (button(std::string(scene.name), 5)) chosen = scene.name;
        faint_text(summary_of(scene.text));
    }
    ImGui::Separator();
    static std::array<char, 4096> path{};
    ImGui::SetNextItemWidth(-1);
    if (noted("Path", ImGui::InputTextWithHint("##path", "or type or drop a scene file or a recording", path.data(),
                                               path.size(), ImGuiInputTextFlags_EnterReturnsTrue))) {
        chosen = path.data();
    }
    if (viewer.source && button("Cancel", 3, true)) viewer.show_chooser = false;
    ImGui::End();
    if (!chosen.empty()) viewer.attempt([&] { viewer.open_another(chosen); });
}

}  // namespace

void draw_panels(Viewer& viewer) {
    control_places().clear();
    const glm::dvec2 whole = glm::max(wide(ImGui::GetIO().DisplaySize), 2.0);
    const double side = viewer.show_panels ? std::floor(std::min(19 * em(), whole.x / 2)) : 0;
    const double lines = viewer.playback != nullptr ? 4.6 : viewer.live != nullptr && viewer.show_timeline ? 13.4 : 0;
    const double bottom = viewer.show_panels ? std::floor(std::min(lines * em(), whole.y / 2)) : 0;
    viewer.corner = {side, 0};
    const bool probes =
        viewer.show_panels && viewer.show_probes && viewer.snapshot && !viewer.snapshot->scene->probes.empty();
    const double right = probes ? std::floor(std::min(19 * em(), whole.x / 4)) : 0;
    viewer.camera.size = whole - glm::dvec2(side + right, bottom);
    if (right > 0)
        panel("probes", {whole.x - right, 0}, {right, whole.y - bottom},
              [&] { draw_probes(*viewer.snapshot, *viewer.source->probes()); });
    if (side > 0) panel("side", {0, 0}, {side, whole.y}, [&] { side_panel(viewer); });
    if (bottom > 0) {
        panel("bottom", {side, whole.y - bottom}, {whole.x - side, bottom}, [&] {
            viewer.playback != nullptr ? playback_bar(*viewer.playback) : draw_timeline(viewer.live->status());
        });
    }
    if (viewer.selection) {
        ImGui::SetNextWindowPos(im(viewer.corner + glm::dvec2(1, 2.6) * em()));
        ImGui::SetNextWindowSize({static_cast<float>(23 * em()), 0});
        ImGui::SetNextWindowBgAlpha(0.85F);
        ImGui::Begin("inspector", nullptr,
                     fixed_window | ImGuiWindowFlags_NoInputs | ImGuiWindowFlags_NoFocusOnAppearing);
        inspector(viewer, *viewer.selection);
        ImGui::End();
    }
    if (viewer.show_comparison && viewer.comparison) draw_comparison(viewer, *viewer.comparison);
    if (viewer.show_chooser) chooser(viewer);
}

}  // namespace talus
