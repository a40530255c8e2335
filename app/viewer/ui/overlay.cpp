// What is drawn over the picture: the time, legend, axes, scale, selection, messages and help.
#include <fmt/core.h>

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
double draw_banner(ImDrawList& list, const Viewer& viewer, double top, const std::string& words, bool is_error) {
    const auto wrap = static_cast<float>(std::max(viewer.camera.size.x - 22 * em(), 12 * em()));
    const glm::dvec2 size = wide(ImGui::CalcTextSize(words.c_str(), nullptr, false, wrap));
    const glm::dvec2 at = glm::round(viewer.corner + glm::dvec2((viewer.camera.size.x - size.x) / 2, top));
    list.AddRectFilled(im(at - 0.5 * em()), im(at + size + 0.5 * em()),
                       is_error ? IM_COL32(128, 38, 38, 245) : IM_COL32(46, 52, 64, 245), 4);
    list.AddText(ImGui::GetFont(), ImGui::GetFontSize(), im(at), text_colour, words.c_str(), nullptr, wrap);
    return size.y + 1.4 * em();
}

void draw_help(const Viewer& viewer) {
    constexpr std::array<std::array<const char*, 2>, 21> controls{{
        {"drag", "orbit"},
        {"right or Shift drag", "pan"},
        {"wheel, F", "zoom, frame all"},
        {"click", "inspect a particle"},
        {"Ctrl drag", "drag a boulder, a body or a cloth"},
        {"T", "throw a boulder at the pointer"},
        {"M", "compare the modes"},
        {"Space", "play or pause"},
        {"Left, Right", "one step or frame"},
        {"Home, End", "reset, last frame"},
        {"Up, Down", "playback speed"},
        {"L, B", "loop, backwards"},
        {"1 to 5", "colour by speed, radius, material, force, processor"},
        {"6, 7", "colour continua by stress, plastic strain"},
        {"C, X", "force chains and bonds, clipping plane"},
        {"D", "fluid as a surface or as particles"},
        {"W, A", "walls, shading"},
        {"S, V, R", "picture, video, recording"},
        {"P, G", "panels, timeline"},
        {"O, Q", "open, quit"},
        {"H", "this list"},
    }};
    ImGui::SetNextWindowPos(im(viewer.corner + viewer.camera.size / 2.0), ImGuiCond_Always, {0.5F, 0.5F});
    ImGui::Begin("help", nullptr, fixed_window | ImGuiWindowFlags_AlwaysAutoResize);
    for (const auto& [keys, action] : controls) {
        ImGui::TextDisabled("%s", keys);
        ImGui::SameLine(static_cast<float>(10 * em()));
        ImGui::TextUnformatted(action);
    }
    ImGui::End();
}

}  // namespace

void draw_overlay(Viewer& viewer) {
    ImDrawList& list = *ImGui::GetBackgroundDrawList();
    const glm::dvec2 size = viewer.camera.size;
    const Problem problem = viewer.source ? viewer.source->problem() : Problem{};
    if (viewer.snapshot) {
        put_text(list, viewer.corner + em(), {0, 0}, text_colour, fmt::format("t = {:.6g} s", viewer.snapshot->time));
        glm::dvec2 at = viewer.corner + glm::dvec2(size.x - em(), em());
        const std::vector<const Legend*> legends = viewer.picture.legends();
        for (const Legend* legend : legends)
            at.y +=
                draw_legend(list, *legend, at, (size.y - 7 * em()) / static_cast<double>(legends.size()) + 4 * em());
        draw_axes(list, viewer.camera, viewer.corner + glm::dvec2(3.4 * em(), size.y - 3 * em()));
        draw_scale(list, viewer.camera, viewer.corner + size - 1.2 * em());
        draw_selection(list, viewer);
    } else if (viewer.source && problem.message.empty()) {
        const bool empty = viewer.playback != nullptr && viewer.playback->count() == 0;
        put_text(list, viewer.corner + size / 2.0, {0.5, 0.5}, faint_colour,
                 empty ? "Waiting for the first frame" : "Loading " + viewer.name);
    }
    double top = 1.4 * em();
    if (!problem.message.empty()) top += draw_banner(list, viewer, top, problem.message, true);
    if (ImGui::GetTime() < viewer.message_until)
        draw_banner(list, viewer, top, viewer.message, viewer.message_is_error);
    if (viewer.show_help) draw_help(viewer);
}

}  // namespace talus
