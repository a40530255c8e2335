// The panel on the left: what is open, and the controls of a run, a recording or a scene that is being edited.
#include <fmt/format.h>

#include "app/viewer/ui/widgets.hpp"
#include "app/viewer/viewer.hpp"

namespace talus {
namespace {

void transport(Viewer& viewer, Source& source) {
    constexpr int across = 4;
    if (marked_button(source.playing() ? "Pause" : "Play", across, true)) source.set_playing(!source.playing());
    if (button("Back", across)) source.step(-1);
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

void source_controls(Viewer& viewer) {
    transport(viewer, *viewer.source);
    if (viewer.live != nullptr) {
        const bool has_edits = viewer.editor && viewer.editor->document.is_modified();
        if (button("Edit", has_edits ? 2 : 1, !has_edits)) viewer.later([&viewer] { start_editing(viewer); });
        if (has_edits && button("Save", 2, true)) viewer.later([&viewer] { save_document(viewer, false); });
    } else if (!viewer.second) {
        if (button("Compare with another", 1, true)) browse_for_second(viewer);
    } else if (button("End the comparison", 1, true)) {
        viewer.later([&viewer] { viewer.open_recordings({viewer.name}); });
    }
    if (heading("View")) draw_look_controls(viewer);
    if (viewer.live != nullptr && viewer.snapshot && heading("Simulation"))
        draw_live_controls(viewer, *viewer.live, *viewer.snapshot->scene);
    if (heading("Capture")) save_controls(viewer);
    for (const std::string& note : viewer.live != nullptr ? viewer.live->status().notes : viewer.playback->notes())
        faint_text("Note: " + note);
}

}  // namespace

void draw_side_panel(Viewer& viewer) {
    ImGui::PushItemWidth(static_cast<float>(-4.6 * em()));
    const bool has_edits = viewer.editor && viewer.editor->document.is_modified();
    const std::string name = viewer.editor ? viewer.editor->document.file().filename().string() : viewer.name;
    text(tail_within(has_edits ? name + " *" : name, ImGui::GetContentRegionAvail().x));
    tooltip(has_edits ? viewer.name + " has edits that are not saved" : viewer.name);
    if (button("Gallery", 4)) viewer.show_gallery = true;
    if (button("Open", 4)) browse_to_open(viewer);
    if (marked_button("Ruler", 4, viewer.ruler.has_value())) toggle_ruler(viewer);
    if (button("Help", 4, true)) viewer.show_help = !viewer.show_help;
    if (viewer.editor && viewer.editor->has_changed_on_disk && has_edits)
        coloured_text(accent_colour, "The file has changed on disk. Saving will ask which to keep.");
    ImGui::Separator();
    if (viewer.preview != nullptr && viewer.editor) {
        draw_outline(viewer, *viewer.editor);
        if (noted("View", ImGui::CollapsingHeader("View##edited"))) draw_look_controls(viewer);
    } else {
        source_controls(viewer);
    }
    ImGui::PopItemWidth();
}

}  // namespace talus
