// The controls that change a live run.
#include <fmt/core.h>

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

void drive_control(Live& live, const Drive& drive) {
    const std::string name = fmt::format("Drive {} {}", drive.name, drive.unit);
    live_control(name, static_cast<float>(drive.value), [&](float& value) {
        // The name is in the slider, which has more room for it than a label has.
        std::string format;
        for (const char letter : drive.name) format.append(letter == '%' ? 2 : 1, letter);
        format += (std::abs(value) < 1000 ? ": %.3g " : ": %.0f ") + drive.unit;
        ImGui::SetNextItemWidth(-1);
        if (ImGui::SliderFloat(fmt::format("##drive {} {}", static_cast<int>(drive.kind), drive.index).c_str(), &value,
                               static_cast<float>(drive.range[0]), static_cast<float>(drive.range[1]), format.c_str(),
                               ImGuiSliderFlags_AlwaysClamp | ImGuiSliderFlags_NoRoundToFormat)) {
            live.touch("a change of " + drive.name,
                       [drive, value](Engine& engine) { set_drive(engine, drive, value); });
        }
    });
}

// Many of them start folded, and scroll within a few rows.
void drive_controls(Live& live) {
    constexpr std::size_t most_rows = 6;
    const std::vector<Drive>& drives = live.status().drives;
    const bool are_many = drives.size() > most_rows;
    if (drives.empty()) return;
    const ImGuiTreeNodeFlags flags =
        ImGuiTreeNodeFlags_NoTreePushOnOpen | (are_many ? 0 : ImGuiTreeNodeFlags_DefaultOpen);
    if (!noted("Motors and feeds", ImGui::TreeNodeEx("Motors and feeds", flags))) return;
    if (are_many) ImGui::BeginChild("drives", {0, (most_rows + 0.5F) * ImGui::GetFrameHeightWithSpacing()});
    for (const Drive& drive : drives) drive_control(live, drive);
    if (are_many) ImGui::EndChild();
}

// The newest first.
void checkpoint_chooser(Live& live) {
    const std::vector<CheckpointLabel>& all = live.status().checkpoints;
    ImGui::BeginDisabled(all.empty());
    const std::string summary = fmt::format("{} checkpoint{}", all.size(), all.size() == 1 ? "" : "s");
    if (ImGui::BeginCombo("Back to", summary.c_str(), ImGuiComboFlags_HeightLarge)) {
        for (std::size_t k = all.size(); k-- > 0;) {
            const CheckpointLabel& each = all[k];
            const std::string label = fmt::format("{:.4g} s{}{}##{}", each.time, each.touch.empty() ? "" : ", before ",
                                                  each.touch, each.serial);
            if (noted(fmt::format("Checkpoint {}", k), ImGui::Selectable(label.c_str()))) live.go_back_to(each.serial);
        }
        ImGui::EndCombo();
    } else {
        noted("Back to", false);
    }
    ImGui::EndDisabled();
}

}  // namespace

void draw_live_controls(Viewer& viewer, Live& live, const Scene& scene) {
    live_control("Gravity", scene.world.gravity, [&](Vec3& gravity) {
        constexpr std::array<double, 2> limits{-1000, 1000};
        if (ImGui::DragScalarN("Gravity", ImGuiDataType_Double, gravity.data(), 3, 0.05F, limits.data(), &limits[1],
                               "%.2f", ImGuiSliderFlags_AlwaysClamp)) {
            live.touch("a change of gravity", [gravity](Engine& engine) { engine.set_gravity(gravity); });
        }
    });
    for (std::size_t k = 0; k < scene.materials.size(); ++k) {
        live_control("Friction " + scene.materials[k].name,
                     static_cast<float>(scene.materials[k].friction.value_or(default_friction)), [&](float& friction) {
                         ImGui::PushID(static_cast<int>(k));
                         if (ImGui::SliderFloat(scene.materials[k].name.c_str(), &friction, 0, 1.5F, "friction %.2f",
                                                ImGuiSliderFlags_AlwaysClamp)) {
                             live.touch("a change of friction",
                                        [k, friction](Engine& engine) { engine.set_friction(k, friction); });
                         }
                         ImGui::PopID();
                     });
    }
    drive_controls(live);
    checkpoint_chooser(live);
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
    if (button("Throw a ball", 2)) throw_at(viewer, viewer.camera.size / 2.0);
    if (button("Compare modes", 2, true)) viewer.toggle_comparison();
}

}  // namespace talus
