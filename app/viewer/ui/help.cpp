// The list of the keys and the gestures.
#include "app/viewer/ui/widgets.hpp"
#include "app/viewer/viewer.hpp"

namespace talus {
namespace {

using HelpLine = std::array<const char*, 2>;

constexpr auto general_help = std::to_array<HelpLine>({
    {"drag", "orbit"},
    {"right or Shift drag", "pan"},
    {"wheel, F", "zoom, frame all"},
    {"U", "ruler"},
    {"0, 9", "natural colours, colour by temperature"},
    {"1 to 5", "colour by speed, radius, material, force, processor"},
    {"6, 7", "colour continua by stress, plastic strain"},
    {"C, X", "force chains and bonds, clipping planes"},
    {"D, J", "fluids, continua as surfaces or particles"},
    {"N", "vectors, streaks or none"},
    {"W, A, K", "walls, shading, shadows"},
    {"P, G", "panels, timeline"},
    {"Ctrl +, Ctrl -", "larger and smaller text"},
    {"O, Ctrl O, Ctrl N", "gallery, open a file, new scene"},
    {"H, Q", "this list, quit"},
});

constexpr auto run_help = std::to_array<HelpLine>({
    {"Space", "play or pause"},
    {"Right, Left", "one step or frame; back to a checkpoint"},
    {"Home, End", "reset, last frame"},
    {"Up, Down, L, B", "playback speed, loop, backwards"},
    {"click", "inspect a particle"},
    {"Ctrl drag, T", "pull with a spring, throw a ball at the pointer"},
    {"drag in a plot", "the means over that time"},
    {"S, V, R", "picture, video, recording"},
    {"E, M", "edit the scene, compare the modes"},
});

constexpr auto editing_help = std::to_array<HelpLine>({
    {"click", "select a part"},
    {"drag a handle", "move, turn or size it; Esc cancels"},
    {"T", "the next kind of handle"},
    {"Delete", "remove the part"},
    {"Ctrl Z, Ctrl Y", "undo, redo"},
    {"Ctrl S", "save; with Shift, under another name"},
    {"Space or E", "run the scene"},
});

void help_lines(std::span<const HelpLine> lines) {
    for (const auto& [keys, action] : lines) {
        ImGui::TextDisabled("%s", keys);
        ImGui::SameLine(static_cast<float>(10 * em()));
        ImGui::TextUnformatted(action);
    }
}

}  // namespace

void draw_help(const Viewer& viewer) {
    ImGui::SetNextWindowPos(im(wide(ImGui::GetIO().DisplaySize) / 2.0), ImGuiCond_Always, {0.5F, 0.5F});
    ImGui::Begin("help", nullptr, fixed_window | ImGuiWindowFlags_AlwaysAutoResize);
    viewer.preview != nullptr ? help_lines(editing_help) : help_lines(run_help);
    ImGui::Separator();
    help_lines(general_help);
    ImGui::End();
}

}  // namespace talus
