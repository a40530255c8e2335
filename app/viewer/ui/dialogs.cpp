#include "app/viewer/ui/dialogs.hpp"

#include <imgui_stdlib.h>

#include "app/viewer/ui/widgets.hpp"
#include "sim/core/words.hpp"
#include "sim/io/files.hpp"

namespace talus {
namespace {

std::optional<Action> modal(const char* name, double width, const std::function<std::optional<Action>()>& contents) {
    const glm::dvec2 whole = wide(ImGui::GetIO().DisplaySize);
    ImGui::SetNextWindowPos(im(whole / 2.0), ImGuiCond_Always, {0.5F, 0.5F});
    ImGui::SetNextWindowSize({static_cast<float>(std::min(width * em(), whole.x)), 0});
    if (!ImGui::IsPopupOpen(name)) ImGui::OpenPopup(name);
    if (!ImGui::BeginPopupModal(name, nullptr, fixed_window)) return std::nullopt;
    std::optional<Action> chosen = contents();
    if (ImGui::IsKeyPressed(ImGui::GetKeyIndex(ImGuiKey_Escape), false)) chosen = Action();
    if (chosen) ImGui::CloseCurrentPopup();
    ImGui::EndPopup();
    return chosen;
}

std::filesystem::path home_folder() {
    const char* home = std::getenv("HOME");  // NOLINT(concurrency-mt-unsafe): nothing sets any
    return home != nullptr ? home : "/";
}

}  // namespace

std::optional<Action> Question::draw() const {
    return modal("question", 32, [&] {
        std::optional<Action> chosen;
        talus::text(text);
        ImGui::Spacing();
        for (const Answer& answer : answers) {
            if (button(answer.label, 3, answer.detail.empty())) chosen = answer.action;
            if (!answer.detail.empty()) faint_text(answer.detail);
        }
        if (button("Cancel", 3, true)) chosen = Action();
        return chosen;
    });
}

FileDialog::FileDialog(Purpose purpose, const std::filesystem::path& folder)
    : purpose_(std::move(purpose)), name_(purpose_.name) {
    enter(folder);
}

void FileDialog::enter(const std::filesystem::path& folder) {
    constexpr std::size_t most_listed = 20000;
    std::error_code error;
    folder_ = std::filesystem::weakly_canonical(folder, error);
    entries_.clear();
    for (std::filesystem::directory_iterator each(folder_, error), end;
         !error && each != end && entries_.size() < most_listed; each.increment(error)) {
        const std::string name = each->path().filename().string();
        if (name.starts_with('.')) continue;
        std::error_code unseen;
        const bool is_offered = purpose_.offers(each->path());
        if (is_offered || each->is_directory(unseen)) entries_.push_back({is_offered, name});
    }
    std::ranges::sort(entries_, {},
                      [](const Entry& entry) { return std::pair(entry.is_offered, lower_case(entry.name)); });
    if (folder_.has_relative_path()) entries_.insert(entries_.begin(), {false, ".."});
    error_ = error ? "The folder cannot be read: " + error.message() : "";
}

std::optional<Action> FileDialog::accept(std::string name) {
    wants_focus_ = true;
    if (name.empty()) return std::nullopt;
    if (name == "~" || name.starts_with("~/")) name.replace(0, 1, home_folder().string());
    const std::filesystem::path path = folder_ / name;
    if (std::error_code unseen; std::filesystem::is_directory(path, unseen) && !purpose_.offers(path)) {
        enter(path);
        name_ = purpose_.name;
        return std::nullopt;
    }
    if (purpose_.name.empty() && !path_exists(path)) {
        error_ = "There is no " + in_quotes(name) + " here.";
        return std::nullopt;
    }
    return [take = purpose_.take, path] { take(path); };
}

std::optional<Action> FileDialog::draw() {
    return modal("files", 40, [&] {
        std::optional<std::string> chosen;
        text(purpose_.title);
        if (noted("Home folder", ImGui::Button("Home"))) enter(home_folder());
        ImGui::SameLine();
        faint_text(tail_within(folder_.string(), ImGui::GetContentRegionAvail().x));
        ImGui::PushStyleColor(ImGuiCol_ChildBg, well_colour);
        const double height = std::clamp(ImGui::GetIO().DisplaySize.y - 12 * em(), 3 * em(), 22 * em());
        ImGui::BeginChild("entries", im({0, height}), false, ImGuiWindowFlags_AlwaysUseWindowPadding);
        ImGuiListClipper clipper;
        for (clipper.Begin(static_cast<int>(entries_.size())); clipper.Step();) {
            for (int k = clipper.DisplayStart; k < clipper.DisplayEnd; ++k) {
                const auto& [is_offered, name] = entries_[static_cast<std::size_t>(k)];
                if (!row_of_list("File " + name, is_offered ? name : name + "/", name == name_,
                                 is_offered ? text_colour : faint_colour,
                                 is_offered ? ImGuiSelectableFlags_AllowDoubleClick : 0))
                    continue;
                if (is_offered) name_ = name;
                if (!is_offered || ImGui::IsMouseDoubleClicked(0)) chosen = name;
            }
        }
        ImGui::EndChild();
        ImGui::PopStyleColor();
        if (!ImGui::IsWindowAppearing() && std::exchange(wants_focus_, false)) ImGui::SetKeyboardFocusHere();
        ImGui::SetNextItemWidth(-1);
        constexpr ImGuiInputTextFlags flags = ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll;
        if (noted("Path", ImGui::InputTextWithHint("##path", "a name, or a whole path", &name_, flags))) chosen = name_;
        if (!error_.empty()) coloured_text(error_colour, error_);
        if (marked_button(purpose_.verb, 4, true)) chosen = name_;
        if (button("Cancel", 4, true)) return std::optional(Action());
        return chosen ? accept(*chosen) : std::nullopt;
    });
}

}  // namespace talus
