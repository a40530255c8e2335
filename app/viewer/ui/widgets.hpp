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
inline constexpr ImU32 error_colour = IM_COL32(255, 138, 128, 255);
inline constexpr ImU32 accent_colour = IM_COL32(255, 176, 84, 255);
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
inline void coloured_text(ImU32 colour, const std::string& words) {
    ImGui::PushStyleColor(ImGuiCol_Text, colour);
    text(words);
    ImGui::PopStyleColor();
}
inline void faint_text(const std::string& words) { coloured_text(faint_colour, words); }

// For the control just made.
inline void tooltip(const std::string& words) {
    if (!ImGui::IsItemHovered() || ImGui::IsAnyItemActive()) return;
    ImGui::BeginTooltip();
    ImGui::PushTextWrapPos(static_cast<float>(26 * em()));
    ImGui::TextUnformatted(words.c_str());
    ImGui::PopTextWrapPos();
    ImGui::EndTooltip();
}

// The end of a text that is too wide, such as a path.
inline std::string tail_within(std::string_view words, double width) {
    std::string shown(words);
    for (; !words.empty() && ImGui::CalcTextSize(shown.c_str()).x > width; shown = "…" + std::string(words)) {
        do {
            words.remove_prefix(1);
        } while (!words.empty() && (static_cast<unsigned char>(words[0]) & 0xc0U) == 0x80U);
    }
    return shown;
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

// One that may stand out.
inline bool marked_button(const std::string& label, int across, bool is_marked, bool last = false) {
    if (is_marked) ImGui::PushStyleColor(ImGuiCol_Button, IM_COL32(44, 112, 126, 255));
    if (is_marked) ImGui::PushStyleColor(ImGuiCol_ButtonHovered, IM_COL32(56, 136, 152, 255));
    const bool pressed = button(label, across, last);
    if (is_marked) ImGui::PopStyleColor(2);
    return pressed;
}
inline bool button_if(bool can, const std::string& label, int across, bool last = false) {
    ImGui::BeginDisabled(!can);
    const bool pressed = button(label, across, last);
    ImGui::EndDisabled();
    return pressed;
}

// A row of a list. Dear ImGui would hide what follows ## in a label, so users' text is drawn apart from it.
inline bool row_of_list(const std::string& name, const std::string& words, bool is_selected, ImU32 colour = text_colour,
                        ImGuiSelectableFlags flags = 0) {
    const glm::dvec2 at = wide(ImGui::GetCursorScreenPos());
    const double width = ImGui::GetContentRegionAvail().x;
    ImGui::PushID(name.c_str());
    const bool pressed = noted(name, ImGui::Selectable("", is_selected, flags));
    ImGui::PopID();
    if (ImGui::IsItemVisible()) put_text(*ImGui::GetWindowDrawList(), at, {0, 0}, colour, tail_within(words, width));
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
