// What is drawn over the picture: the time, legend, axes, scale, selection and messages.
#include <fmt/core.h>

#include "app/editing/scene_keys.hpp"
#include "app/viewer/ui/legend.hpp"
#include "app/viewer/ui/widgets.hpp"
#include "app/viewer/viewer.hpp"

namespace talus {
namespace {

void draw_axes(ImDrawList& list, const Camera& camera, const glm::dvec2& centre) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const glm::dvec2 way = glm::dvec2(camera.right()[axis], -camera.up()[axis]) * em();
        list.AddLine(im(centre), im(centre + 1.9 * way), axis_colours[axis], static_cast<float>(0.13 * em()));
        put_text(list, centre + 2.6 * way, {0.5, 0.5}, axis_colours[axis], axis_names[axis]);
    }
}

// True at the distance of the point that the camera orbits.
void draw_scale(ImDrawList& list, const Camera& camera, const glm::dvec2& end) {
    const double metres = round_number_above(4 * em() * camera.metres_per_pixel());
    const glm::dvec2 start = end - glm::dvec2(metres / camera.metres_per_pixel(), 0);
    const glm::dvec2 tick(0, 0.35 * em());
    for (const glm::dvec2& point : {start - tick, start, end, end - tick}) list.PathLineTo(im(point));
    list.PathStroke(text_colour, 0, static_cast<float>(0.1 * em()));
    put_text(list, (start + end) / 2.0 - tick, {0.5, 1}, text_colour, with_unit(metres, "m"));
}

void draw_selection(ImDrawList& list, const Viewer& viewer) {
    const auto particle = viewer.selected();
    const auto centre = particle ? viewer.camera.project(particle->position()) : std::nullopt;
    if (!particle || !centre) return;
    const double pixels = particle->value(FieldId::radius) * viewer.look.radius_scale() * viewer.camera.focal_length() /
                          length(particle->position() - viewer.camera.eye());
    constexpr ImU32 ring = IM_COL32(255, 130, 90, 255);
    list.AddCircle(im(viewer.corner + *centre), static_cast<float>(pixels + 0.25 * em()), ring, 48,
                   static_cast<float>(0.15 * em()));
    if (viewer.gesture && viewer.gesture->action == Gesture::Action::hold) {
        list.AddLine(im(viewer.corner + *centre), im(viewer.corner + viewer.gesture->last), ring,
                     static_cast<float>(0.15 * em()));
    }
}

// Returns its height.
double draw_banner(const Viewer& viewer, double top, const std::string& words, bool is_error) {
    ImDrawList& list = *(viewer.show_gallery ? ImGui::GetForegroundDrawList() : ImGui::GetBackgroundDrawList());
    const double left = viewer.show_gallery ? 0 : viewer.corner.x;
    const double width = viewer.show_gallery ? ImGui::GetIO().DisplaySize.x : viewer.camera.size.x * viewer.panes();
    const auto wrap = static_cast<float>(std::max(width - 22 * em(), std::min(22 * em(), width - 2 * em())));
    const glm::dvec2 size = wide(ImGui::CalcTextSize(words.c_str(), nullptr, false, wrap));
    const glm::dvec2 at = glm::round(glm::dvec2(left + (width - size.x) / 2, top));
    list.AddRectFilled(im(at - 0.5 * em()), im(at + size + 0.5 * em()),
                       is_error ? IM_COL32(128, 38, 38, 245) : IM_COL32(46, 52, 64, 245), 4);
    list.AddText(ImGui::GetFont(), ImGui::GetFontSize(), im(at), text_colour, words.c_str(), nullptr, wrap);
    return size.y + 1.4 * em();
}

// Returns its height.
double draw_editing_banner(const Viewer& viewer, const Editor& editor, double top) {
    if (!editor.blamed && !has_matter(editor.document.toml()))
        return draw_banner(viewer, top, "Add grains, water or other matter. Drop a mesh here to make it a wall.",
                           false);
    // The inspector has it beside its field, where that is on show.
    if (editor.problem.empty() || (viewer.show_panels && editor.blamed && is_within(*editor.blamed, editor.selected)))
        return 0;
    return draw_banner(viewer, top, without_place(editor.problem, editor.document.file()), true);
}

void draw_pane(Viewer& viewer, const Picture& picture, const Snapshot& snapshot, const std::string& name,
               const glm::dvec2& corner) {
    ImDrawList& list = *ImGui::GetBackgroundDrawList();
    const glm::dvec2 size = viewer.camera.size;
    list.PushClipRect(im(corner), im(corner + size));
    if (viewer.preview == nullptr)
        put_text(list, corner + em(), {0, 0}, text_colour, fmt::format("t = {:.6g} s", snapshot.time));
    if (viewer.second)
        put_text(list, corner + glm::dvec2(1, 2.3) * em(), {0, 0}, faint_colour, tail_within(name, size.x - 14 * em()));
    glm::dvec2 at = corner + glm::dvec2(size.x - em(), em());
    const std::vector<const Legend*> legends = picture.legends();
    for (const Legend* legend : legends)
        at.y += draw_legend(list, *legend, at, (size.y - 7 * em()) / static_cast<double>(legends.size()) + 4 * em());
    draw_axes(list, viewer.camera, corner + glm::dvec2(3.4 * em(), size.y - 3 * em()));
    if (size.x > 18 * em()) draw_scale(list, viewer.camera, corner + size - 1.2 * em());
    draw_ruler(viewer, corner);
    list.PopClipRect();
}

}  // namespace

void draw_overlay(Viewer& viewer) {
    ImDrawList& list = *ImGui::GetBackgroundDrawList();
    const glm::dvec2 size = viewer.camera.size;
    const Problem problem = viewer.source && !viewer.show_gallery ? viewer.source->problem() : Problem{};
    const bool edits = viewer.preview != nullptr && viewer.editor;
    if (viewer.snapshot) {
        draw_pane(viewer, viewer.picture, *viewer.snapshot, viewer.name, viewer.corner);
        draw_selection(list, viewer);
    } else if (viewer.source && problem.message.empty()) {
        const bool empty = viewer.playback != nullptr && viewer.playback->count() == 0;
        put_text(list, viewer.corner + size / 2.0, {0.5, 0.5}, faint_colour,
                 empty ? "Waiting for the first frame" : "Loading " + viewer.name);
    }
    if (viewer.second && viewer.second->snapshot) {
        const glm::dvec2 corner = viewer.corner + glm::dvec2(size.x, 0);
        draw_pane(viewer, viewer.second->picture, *viewer.second->snapshot, viewer.second->name, corner);
        list.AddLine(im(corner), im(corner + glm::dvec2(0, size.y)), well_colour, static_cast<float>(0.2 * em()));
    }
    if (edits && !viewer.show_gallery) draw_handles(viewer, *viewer.editor);
    double top = 1.4 * em();
    if (edits && !viewer.show_gallery) top += draw_editing_banner(viewer, *viewer.editor, top);
    if (!edits && !problem.message.empty()) top += draw_banner(viewer, top, problem.message, true);
    if (ImGui::GetTime() < viewer.message_until) draw_banner(viewer, top, viewer.message, viewer.message_is_error);
}

}  // namespace talus
