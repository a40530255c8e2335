// Small helpers over Dear ImGui that the panels share.
#pragma once

#include <imgui.h>

#include <array>
#include <functional>
#include <glm/glm.hpp>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "app/viewer/draw/colours.hpp"

namespace talus {

inline constexpr ImU32 text_colour = IM_COL32(225, 228, 235, 255);
inline constexpr ImU32 faint_colour = IM_COL32(148, 156, 173, 255);
inline constexpr ImU32 well_colour = IM_COL32(18, 20, 26, 255);
inline constexpr std::array<ImU32, 3> axis_colours{IM_COL32(238, 120, 110, 255), IM_COL32(130, 205, 130, 255),
                                                   IM_COL32(120, 170, 245, 255)};
inline constexpr ImGuiWindowFlags fixed_window = ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize |
                                                 ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoSavedSettings;

inline ImVec2 im(const glm::dvec2& v) { return {static_cast<float>(v.x), static_cast<float>(v.y)}; }
inline glm::dvec2 wide(const ImVec2& v) { return {v.x, v.y}; }
inline ImU32 im(const Colour& colour) { return IM_COL32(colour.r, colour.g, colour.b, colour.a); }
// The unit of layout, so that everything follows the screen's density.
inline double em() { return ImGui::GetFontSize(); }

// Users' text never goes in as a format.
inline void text(const std::string& words) { ImGui::TextWrapped("%s", words.c_str()); }
inline void faint_text(const std::string& words) {
    ImGui::PushStyleColor(ImGuiCol_Text, faint_colour);
    text(words);
    ImGui::PopStyleColor();
}

// `anchor` is the point of the text's box that goes to `at`: (0, 0) for its top left, (1, 1) for its bottom right.
inline void put_text(ImDrawList& list, const glm::dvec2& at, const glm::dvec2& anchor, ImU32 colour,
                     const std::string& words) {
    list.AddText(im(glm::round(at - anchor * wide(ImGui::CalcTextSize(words.c_str())))), colour, words.c_str());
}

// The middles of the controls of this frame by name, for tests that click them.
inline std::map<std::string, glm::dvec2>& control_places() {
    static std::map<std::string, glm::dvec2> places;
    return places;
}

// Notes where the control just made is, and passes on whether it was used.
inline bool noted(const std::string& name, bool used) {
    control_places()[name] = (wide(ImGui::GetItemRectMin()) + wide(ImGui::GetItemRectMax())) / 2.0;
    return used;
}

// One of `across` buttons that share the width.
inline bool button(const std::string& label, int across, bool last = false) {
    const ImGuiStyle& style = ImGui::GetStyle();
    const float width = (ImGui::GetWindowContentRegionMax().x - style.WindowPadding.x + style.ItemSpacing.x) /
                        static_cast<float>(across);
    const bool pressed = noted(label, ImGui::Button(label.c_str(), {width - style.ItemSpacing.x, 0}));
    if (!last) ImGui::SameLine();
    return pressed;
}

inline bool checkbox(const char* label, bool& value) { return noted(label, ImGui::Checkbox(label, &value)); }
inline bool heading(const char* label) { return ImGui::CollapsingHeader(label, ImGuiTreeNodeFlags_DefaultOpen); }

// The choice that was just made, if one was.
inline std::optional<std::size_t> choose(const char* label, std::span<const std::string_view> names,
                                         std::size_t current) {
    std::optional<std::size_t> chosen;
    if (!ImGui::BeginCombo(label, std::string(names[current]).c_str())) {
        noted(label, false);
        return chosen;
    }
    for (std::size_t k = 0; k < names.size(); ++k) {
        const std::string name(names[k]);
        if (noted(name, ImGui::Selectable(name.c_str(), k == current)) && k != current) chosen = k;
    }
    ImGui::EndCombo();
    return chosen;
}

inline void panel(const char* name, const glm::dvec2& at, const glm::dvec2& size,
                  const std::function<void()>& contents) {
    ImGui::SetNextWindowPos(im(at));
    ImGui::SetNextWindowSize(im(size));
    ImGui::Begin(name, nullptr, fixed_window | ImGuiWindowFlags_NoBringToFrontOnFocus);
    contents();
    ImGui::End();
}

}  // namespace talus
