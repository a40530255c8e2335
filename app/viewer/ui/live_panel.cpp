// The controls that change a live run.
#include "app/viewer/ui/widgets.hpp"
#include "app/viewer/viewer.hpp"
#include "sim/core/words.hpp"

namespace talus {
namespace {

// A control for a value that the simulation's thread takes a moment to adopt: while it is being
// dragged, it shows its own copy.
template <class Value, class Control>
void live_control(const std::string& name, const Value& actual, const Control& control) {
    static std::string active;
    static Value held{};
    Value shown = active == name ? held : actual;
    control(shown);
    noted(name, false);
    if (ImGui::IsItemActive()) {
        active = name;
        held = shown;
    } else if (active == name) {
        active.clear();
    }
}

}  // namespace

void draw_live_controls(Viewer& viewer, Live& live, const Scene& scene) {
    live_control("Gravity", scene.world.gravity, [&](Vec3& gravity) {
        constexpr std::array<double, 2> limits{-1000, 1000};
        if (ImGui::DragScalarN("Gravity", ImGuiDataType_Double, gravity.data(), 3, 0.05F, limits.data(), &limits[1],
                               "%.2f", ImGuiSliderFlags_AlwaysClamp)) {
            live.change([gravity](Engine& engine) { engine.set_gravity(gravity); });
        }
    });
    for (std::size_t k = 0; k < scene.materials.size(); ++k) {
        live_control("Friction " + scene.materials[k].name,
                     static_cast<float>(scene.materials[k].friction.value_or(default_friction)), [&](float& friction) {
                         ImGui::PushID(static_cast<int>(k));
                         if (ImGui::SliderFloat(scene.materials[k].name.c_str(), &friction, 0, 1.5F, "friction %.2f",
                                                ImGuiSliderFlags_AlwaysClamp)) {
                             live.change([k, friction](Engine& engine) { engine.set_friction(k, friction); });
                         }
                         ImGui::PopID();
                     });
    }
    const Execution& execution = live.status().execution;
    const auto modes = std::span(mode_names).subspan(1);
    if (const auto mode = choose("Mode", modes, static_cast<std::size_t>(execution.mode) - 1))
        live.set_execution(static_cast<Mode>(*mode + 1), std::nullopt);
    if (execution.mode != Mode::host) {
        if (const auto memory = choose("Memory", memory_names, static_cast<std::size_t>(execution.executor.memory))) {
            live.set_execution(execution.mode, static_cast<MemoryStrategy>(*memory));
        }
        faint_text(execution.device_name);
    }
    if (scene.has_spheres() && button("Throw a boulder", 1, true)) throw_at(viewer, viewer.camera.size / 2.0);
    if (button("Compare modes", 1, true)) viewer.toggle_comparison();
}

}  // namespace talus
