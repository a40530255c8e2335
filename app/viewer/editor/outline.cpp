// The parts of the scene that is being edited, and the buttons that add, copy and remove them.
#include <fmt/core.h>

#include "app/editing/scene_keys.hpp"
#include "app/viewer/ui/widgets.hpp"
#include "app/viewer/viewer.hpp"

namespace talus {
namespace {

void add_menu(Viewer& viewer, Editor& editor) {
    ImGui::SetNextWindowSize({static_cast<float>(12 * em()), 0});
    if (!ImGui::BeginPopup("add")) return;
    if (row_of_list("Mesh", "Mesh…", false)) browse_for_mesh(viewer);
    for (const Starter& starter : starters()) {
        const std::string name(starter.name);
        if (!row_of_list(name, name, false)) continue;
        edit_scene(viewer, [&](TomlFile& scene) {
            if (scene.find({"world"}) == nullptr)
                scene.add_table({"world"}, {{"min", "[-0.5, -0.5, -0.5]"}, {"max", "[0.5, 0.5, 0.5]"}});
            return starter.add(scene, editor.site(scene));
        });
    }
    ImGui::Separator();
    if (noted("Any section", ImGui::BeginMenu("Any section"))) {
        for (const KeyInfo& section : scene_type().keys) {
            const KeyPath path{std::string(section.name)};
            const bool is_list = section.type->kind == ValueType::Kind::list;
            if (!is_list && section.type->kind != ValueType::Kind::table) continue;
            const bool pressed = noted("Section " + path[0], ImGui::Selectable(path[0].c_str()));
            tooltip(section.plain_help());
            if (!pressed) continue;
            edit_scene(viewer, [&editor, &section, path, is_list](TomlFile& scene) {
                const Members members = first_members(scene, editor.site(scene), is_list ? path / "0" : path,
                                                      is_list ? section.type->parts[0] : *section.type);
                if (is_list) return scene.append_table(path, members);
                if (scene.find(path) == nullptr) scene.add_table(path, members);
                return KeyPath(path);
            });
        }
        ImGui::EndMenu();
    }
    ImGui::EndPopup();
}

void part_row(Editor& editor, const KeyPath& part) {
    const TomlFile& scene = editor.document.toml();
    const bool is_blamed = editor.blamed && is_within(*editor.blamed, part);
    if (row_of_list("Part " + dotted_name(scene.root(), part), label_of(scene, part), part == editor.selected,
                    is_blamed ? error_colour : text_colour))
        editor.select(part);
}

void part_rows(Editor& editor) {
    const TomlFile& scene = editor.document.toml();
    // These can be edited before the file has them.
    const std::array<KeyPath, 3> usual{{{"world"}, {"time"}, {"contact"}}};
    for (const KeyPath& part : usual) part_row(editor, part);
    for (const KeyPath& section : children_of(scene.root(), {})) {
        if (std::ranges::count(usual, section) > 0 || section[0] == "format") continue;
        const std::vector<KeyPath> entries = children_of(scene.root(), section);
        if (entries.empty() || part_of(entries[0]) == section) {
            part_row(editor, section);
            continue;
        }
        faint_text(section[0]);
        ImGui::Indent();
        ImGuiListClipper clipper;
        for (clipper.Begin(static_cast<int>(entries.size())); clipper.Step();) {
            for (int k = clipper.DisplayStart; k < clipper.DisplayEnd; ++k)
                part_row(editor, entries[static_cast<std::size_t>(k)]);
        }
        ImGui::Unindent();
    }
}

}  // namespace

std::string label_of(const TomlFile& scene, const KeyPath& part) {
    const toml::node* node = scene.find(part);
    if (part.size() == 1 || node == nullptr || !node->is_table() || part[0] == "materials") return part.back();
    const toml::table& table = *node->as_table();
    if (const auto name = table["name"].value<std::string>()) return *name;
    const ValueType* type = type_at(scene.root(), part);
    const std::string form = type != nullptr ? form_of(*type, table) : "";
    const auto material = table["material"].value<std::string>();
    return fmt::format("{}: {}{}{}", part[1], form, material && !form.empty() ? " of " : "", material.value_or(""));
}

void draw_outline(Viewer& viewer, Editor& editor) {
    if (marked_button("Run", 3, true)) viewer.later([&viewer] { run_document(viewer, true); });
    if (button("Save", 3)) viewer.later([&viewer] { save_document(viewer, false); });
    if (button("Save as", 3, true)) viewer.later([&viewer] { save_document(viewer, true); });
    if (button("Add", 3)) ImGui::OpenPopup("add");
    if (button_if(editor.document.can_undo(), "Undo", 3)) step_history(viewer, false);
    if (button_if(editor.document.can_redo(), "Redo", 3, true)) step_history(viewer, true);
    add_menu(viewer, editor);
    for (std::size_t k = 0; k < tool_names.size(); ++k) {
        if (marked_button(tool_names[k], 3, editor.tool == static_cast<Tool>(k), k + 1 == tool_names.size()))
            editor.tool = static_cast<Tool>(k);
    }
    ImGui::PushStyleColor(ImGuiCol_ChildBg, well_colour);
    const double height = std::max(ImGui::GetContentRegionAvail().y - 7 * em(), 8 * em());
    ImGui::BeginChild("parts", im({0, height}), false, ImGuiWindowFlags_AlwaysUseWindowPadding);
    part_rows(editor);
    ImGui::EndChild();
    ImGui::PopStyleColor();
    if (button_if(editor.selected.size() > 1, "Copy", 2))
        edit_scene(viewer, [part = editor.selected](TomlFile& scene) { return copy_part(scene, part); });
    if (button_if(editor.selected != KeyPath{"world"}, "Remove", 2, true)) remove_selected(viewer);
}

}  // namespace talus
