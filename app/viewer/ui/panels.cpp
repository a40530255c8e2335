// The layout of the window: the panels round the picture, the edges that size them, and the dialogs over them.
#include <fmt/format.h>

#include "app/viewer/ui/widgets.hpp"
#include "app/viewer/viewer.hpp"

namespace talus {
namespace {

// In heights of the font.
constexpr double least_panel = 12;
constexpr double folded_timeline = 2.3;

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

void timeline_bar(Viewer& viewer) {
    bool& is_open = viewer.preferences.timeline;
    const LiveStatus& status = viewer.live->status();
    ImGui::SetCursorPosY(static_cast<float>(0.45 * em()));
    ImGui::SetNextItemOpen(is_open);
    is_open = ImGui::TreeNodeEx("Timeline", ImGuiTreeNodeFlags_NoTreePushOnOpen | ImGuiTreeNodeFlags_FramePadding);
    noted("Timeline", false);
    if (!is_open && status.history.size() > 1) {
        ImGui::SameLine(0, static_cast<float>(em()));
        faint_text(with_unit(status.history.back().step_seconds, "s") + " a step");
    }
    if (is_open) draw_timeline(status);
}

// An edge that the pointer drags, along x or y. `side` is 1 if the panel lies before it, and else -1.
void splitter(const char* name, const glm::dvec2& at, double length, int axis, double side, double& size) {
    glm::dvec2 extent(length);
    extent[axis] = std::round(0.4 * em());
    glm::dvec2 corner = at;
    corner[axis] -= side < 0 ? extent[axis] : 0;
    ImGui::SetNextWindowPos(im(corner));
    ImGui::SetNextWindowSize(im(extent));
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {0, 0});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowMinSize, {1, 1});
    ImGui::Begin(name, nullptr, fixed_window | ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoFocusOnAppearing);
    noted(name, ImGui::InvisibleButton(name, im(glm::max(extent, 1.0))));
    if (ImGui::IsItemHovered() || ImGui::IsItemActive())
        ImGui::SetMouseCursor(axis == 0 ? ImGuiMouseCursor_ResizeEW : ImGuiMouseCursor_ResizeNS);
    if (ImGui::IsItemActive() && ImGui::IsMouseDragging(0)) {
        const double pointer = wide(ImGui::GetIO().MousePos)[axis];
        size = std::max((side > 0 ? pointer : wide(ImGui::GetIO().DisplaySize)[axis] - pointer) / em(), least_panel);
    }
    ImGui::End();
    ImGui::PopStyleVar(2);
}

void lay_out(Viewer& viewer) {
    Preferences& layout = viewer.preferences;
    const glm::dvec2 whole = glm::max(wide(ImGui::GetIO().DisplaySize), 8.0);
    const auto pixels = [&](double size, double most) {
        return viewer.show_panels ? std::floor(std::min(size * em(), most)) : 0;
    };
    const bool edits = viewer.preview != nullptr && viewer.editor;
    const bool plots = !edits && layout.probes && viewer.snapshot && !viewer.snapshot->scene->probes.empty();
    const bool unfolded = viewer.live != nullptr && layout.timeline;
    double& right_width = edits ? layout.inspector_width : layout.probes_width;
    const double side = pixels(std::max(layout.side_width, least_panel), 0.4 * whole.x);
    const double right = edits || plots ? pixels(std::max(right_width, least_panel), 0.4 * whole.x) : 0;
    const double bottom = pixels(viewer.playback != nullptr ? 4.6
                                 : unfolded                 ? std::max(layout.timeline_height, least_panel)
                                 : edits                    ? 0
                                                            : folded_timeline,
                                 whole.y / 2);
    viewer.corner = {side, 0};
    viewer.camera.size = {std::floor((whole.x - side - right) / viewer.panes()), whole.y - bottom};
    if (!viewer.show_panels) return;
    panel("side", {0, 0}, {side, whole.y}, [&] { draw_side_panel(viewer); });
    splitter("Side edge", {side, 0}, whole.y, 0, 1, layout.side_width);
    if (right > 0) {
        panel(edits ? "inspector" : "probes", {whole.x - right, 0}, {right, whole.y - bottom},
              [&] { edits ? draw_inspector(viewer, *viewer.editor) : draw_probes(viewer); });
        splitter("Right edge", {whole.x - right, 0}, whole.y - bottom, 0, -1, right_width);
    }
    if (bottom == 0) return;
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, im(glm::dvec2(0.8, viewer.live != nullptr ? 0.3 : 0.65) * em()));
    panel("bottom", {side, whole.y - bottom}, {whole.x - side, bottom},
          [&] { viewer.playback != nullptr ? playback_bar(*viewer.playback) : timeline_bar(viewer); });
    ImGui::PopStyleVar();
    if (unfolded) splitter("Bottom edge", {side, whole.y - bottom}, whole.x - side, 1, -1, layout.timeline_height);
}

template <class Dialog>
void draw_dialog(Viewer& viewer, std::optional<Dialog>& dialog) {
    const std::optional<Action> chosen = dialog ? dialog->draw() : std::nullopt;
    if (!chosen) return;
    dialog.reset();
    if (*chosen) viewer.later(*chosen);
}

}  // namespace

void draw_panels(Viewer& viewer) {
    control_places().clear();
    if (viewer.show_gallery || !viewer.source) {
        viewer.gallery.draw(viewer);
    } else {
        lay_out(viewer);
        draw_selected_particle(viewer);
        if (viewer.show_comparison && viewer.comparison) draw_comparison(viewer, *viewer.comparison);
    }
    if (viewer.show_help) draw_help(viewer);
    if (viewer.file_dialog) viewer.last_folder = viewer.file_dialog->folder();
    viewer.question ? draw_dialog(viewer, viewer.question) : draw_dialog(viewer, viewer.file_dialog);
}

}  // namespace talus
