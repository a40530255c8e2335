// The controls and the keys that choose how the scene is shown.
#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include "app/viewer/ui/widgets.hpp"
#include "app/viewer/viewer.hpp"

namespace talus {
namespace {

void cut_controls(Viewer& viewer) {
    Cut& cut = viewer.look.cut;
    if (checkbox("Clipping plane", cut.on)) viewer.set_cut(cut.on, cut.axis);
    if (!cut.on || viewer.contents.is_none()) return;
    for (int axis = 0; axis < 3; ++axis) {
        const char* name = axis_names[static_cast<std::size_t>(axis)];
        if (noted(name, ImGui::RadioButton(name, cut.axis == axis))) viewer.set_cut(true, axis);
        ImGui::SameLine();
    }
    checkbox("Flip", cut.hides_above);
    const auto k = static_cast<std::size_t>(cut.axis);
    ImGui::SliderScalar("Plane at", ImGuiDataType_Double, &cut.at, &viewer.contents.min[k], &viewer.contents.max[k],
                        "%.4g m", ImGuiSliderFlags_NoRoundToFormat);
}

}  // namespace

void draw_look_controls(Viewer& viewer) {
    Look& look = viewer.look;
    if (const auto colouring = choose("Colour", colouring_names, static_cast<std::size_t>(look.colouring))) {
        look.colouring = static_cast<Colouring>(*colouring);
        look.chains = false;
    }
    const auto is_mesh = [](const Wall& wall) { return std::holds_alternative<PlacedMesh>(wall.shape); };
    if (viewer.snapshot && std::ranges::any_of(viewer.snapshot->scene->walls, is_mesh)) {
        if (const auto colouring =
                choose("Meshes", wall_colouring_names, static_cast<std::size_t>(look.wall_colouring)))
            look.wall_colouring = static_cast<WallColouring>(*colouring);
    }
    if (viewer.snapshot && std::ranges::count(viewer.snapshot->frames, "fluid", &Frame::kind) > 0) {
        if (const auto fluid = choose("Fluid", fluid_look_names, static_cast<std::size_t>(look.fluid)))
            look.fluid = static_cast<FluidLook>(*fluid);
    }
    const auto second_column = [] { ImGui::SameLine(static_cast<float>(9.6 * em())); };
    checkbox("Force chains", look.chains);
    second_column();
    checkbox("Shading", look.occlusion);
    checkbox("Walls", look.walls);
    second_column();
    checkbox("World box", look.world_box);
    if (viewer.snapshot && !viewer.snapshot->scene->probes.empty()) checkbox("Probes", viewer.preferences.probes);
    cut_controls(viewer);
    if (button("Frame all", 1, true)) viewer.frame_all();
}

void press_look_key(Viewer& viewer, int key) {
    Look& look = viewer.look;
    if (key >= GLFW_KEY_1 && key < GLFW_KEY_1 + static_cast<int>(colouring_names.size())) {
        look.colouring = static_cast<Colouring>(key - GLFW_KEY_1);
        look.chains = false;
    }
    if (key == GLFW_KEY_C) look.chains = !look.chains;
    if (key == GLFW_KEY_D) look.fluid = look.fluid == FluidLook::surface ? FluidLook::particles : FluidLook::surface;
    if (key == GLFW_KEY_X) viewer.set_cut(!look.cut.on, look.cut.axis);
    if (key == GLFW_KEY_W) look.walls = !look.walls;
    if (key == GLFW_KEY_A) look.occlusion = !look.occlusion;
}

}  // namespace talus
