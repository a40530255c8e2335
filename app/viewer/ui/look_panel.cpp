// The controls and the keys that choose how the scene is shown.
#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include "app/viewer/ui/widgets.hpp"
#include "app/viewer/viewer.hpp"

namespace talus {
namespace {

// Whether a new choice was made.
template <class Choice>
bool choose_into(const char* label, std::span<const std::string_view> names, Choice& target) {
    const auto chosen = choose(label, names, static_cast<std::size_t>(target));
    if (chosen) target = static_cast<Choice>(*chosen);
    return chosen.has_value();
}

template <class Choice>
void take_next(std::span<const std::string_view> names, Choice& target) {
    target = static_cast<Choice>((static_cast<std::size_t>(target) + 1) % names.size());
}

// The controls of the planes after the first have a hidden number in their names.
void plane_controls(Viewer& viewer, Cut& cut, const std::string& number) {
    for (int axis = 0; axis < 3; ++axis) {
        const std::string name = axis_names[static_cast<std::size_t>(axis)] + number;
        if (noted(name, ImGui::RadioButton(name.c_str(), cut.axis == axis)))
            cut = cut_through({axis}, viewer.contents, viewer.camera);
        ImGui::SameLine();
    }
    checkbox(("Flip" + number).c_str(), cut.hides_above);
    const auto k = static_cast<std::size_t>(cut.axis);
    const std::string name = "Plane at" + number;
    noted(name, ImGui::SliderScalar(name.c_str(), ImGuiDataType_Double, &cut.at, &viewer.contents.min[k],
                                    &viewer.contents.max[k], "%.4g m", ImGuiSliderFlags_NoRoundToFormat));
}

void cut_controls(Viewer& viewer) {
    Look& look = viewer.look;
    if (checkbox("Clipping plane", look.cut.on)) viewer.set_cut(look.cut.on, look.cut.axis);
    if (!look.cut.on || viewer.contents.is_none()) return;
    plane_controls(viewer, look.cut, "");
    for (int k = 0; k < 2; ++k) {
        Cut& cut = look.further_cuts[static_cast<std::size_t>(k)];
        if (k == 1 && !cut.on && !look.further_cuts[0].on) break;
        if (checkbox(k == 0 ? "Second plane" : "Third plane", cut.on) && cut.on)
            cut = cut_through({(look.cut.axis + 2 - k) % 3}, viewer.contents, viewer.camera);
        if (cut.on) plane_controls(viewer, cut, "##" + std::to_string(k + 2));
    }
}

}  // namespace

void draw_look_controls(Viewer& viewer) {
    Look& look = viewer.look;
    const auto has = [&](const char* kind) {
        return viewer.snapshot && std::ranges::count(viewer.snapshot->frames, kind, &Frame::kind) > 0;
    };
    if (choose_into("Colour", colouring_names, look.colouring)) look.chains = false;
    const auto is_mesh = [](const Wall& wall) { return std::holds_alternative<PlacedMesh>(wall.shape); };
    if (viewer.snapshot && std::ranges::any_of(viewer.snapshot->scene->walls, is_mesh))
        choose_into("Meshes", wall_colouring_names, look.wall_colouring);
    if (has("wall")) choose_into("Opacity", wall_look_names, look.wall_look);
    if (has("fluid")) choose_into("Fluid", fluid_look_names, look.fluid);
    if (has("continuum")) choose_into("Continua", continuum_look_names, look.continuum);
    choose_into("Motion", motion_mark_names, look.motion);
    const auto second_column = [] { ImGui::SameLine(static_cast<float>(9.6 * em())); };
    checkbox("Shadows", look.shadows);
    second_column();
    checkbox("Shading", look.occlusion);
    checkbox("Walls", look.walls);
    second_column();
    checkbox("World box", look.world_box);
    checkbox("Force chains", look.chains);
    if (viewer.snapshot && !viewer.snapshot->scene->probes.empty()) {
        second_column();
        checkbox("Probes", viewer.preferences.probes);
    }
    cut_controls(viewer);
    if (button("Frame all", 1, true)) viewer.frame_all();
}

void press_look_key(Viewer& viewer, int key) {
    Look& look = viewer.look;
    if (key >= GLFW_KEY_0 && key <= GLFW_KEY_9) {
        look.colouring = key == GLFW_KEY_0 ? Colouring::natural : static_cast<Colouring>(key - GLFW_KEY_1);
        look.chains = false;
    }
    if (key == GLFW_KEY_C) look.chains = !look.chains;
    if (key == GLFW_KEY_D) take_next(fluid_look_names, look.fluid);
    if (key == GLFW_KEY_J) take_next(continuum_look_names, look.continuum);
    if (key == GLFW_KEY_N) take_next(motion_mark_names, look.motion);
    if (key == GLFW_KEY_X) viewer.set_cut(!look.cut.on, look.cut.axis);
    if (key == GLFW_KEY_W) look.walls = !look.walls;
    if (key == GLFW_KEY_A) look.occlusion = !look.occlusion;
    if (key == GLFW_KEY_K) look.shadows = !look.shadows;
}

}  // namespace talus
