#include "app/viewer/editor/editor.hpp"

#include <imgui.h>

#include "app/editing/file_time.hpp"
#include "app/editing/scene_keys.hpp"
#include "app/viewer/viewer.hpp"

namespace talus {
namespace {

void take_problem(Editor& editor, const std::string& problem) {
    const TomlFile& scene = editor.document.toml();
    editor.problem = editor.told_problem = problem;
    editor.blamed = blamed_by(problem, scene, editor.document.file());
    if (editor.blamed && scene.written(*editor.blamed) == R"("")")
        editor.problem = dotted_name(scene.root(), *editor.blamed) + " is empty; choose or type one";
}

}  // namespace

void edit_scene(Viewer& viewer, std::function<KeyPath(TomlFile&)> change) {
    viewer.later([&viewer, change = std::move(change)] {
        if (!viewer.editor) return;
        KeyPath part;
        viewer.editor->document.edit([&](TomlFile& scene) { part = change(scene); });
        if (!part.empty()) viewer.editor->select(part);
        follow_document(viewer);
    });
}

void follow_document(Viewer& viewer) {
    // More outlines would only hide the scene.
    constexpr std::size_t most_figures = 300;
    Editor& editor = *viewer.editor;
    const TomlFile& scene = editor.document.toml();
    if (editor.selected.size() > 1 && scene.find(editor.selected) == nullptr) editor.select({"world"});
    editor.figures.clear();
    for (const KeyPath& section : children_of(scene.root(), {})) {
        if (!scene.find(section)->is_array()) continue;
        for (const KeyPath& part : children_of(scene.root(), section)) {
            const auto figure = editor.figures.size() < most_figures ? editor.figure(scene, part) : std::nullopt;
            if (figure) editor.figures.push_back(*figure);
        }
    }
    editor.named_files.clear();
    for_each_text(scene.root(), "path", [&](const KeyPath&, const std::string& name) {
        const std::filesystem::path file = editor.document.file().parent_path() / name;
        if (!name.empty()) editor.named_files[file] = time_written(file);
    });
    editor.problem = editor.told_problem = "";
    editor.blamed.reset();
    if (viewer.preview != nullptr) viewer.preview->show(scene.text(), editor.document.file());
    editor.unsaved.follow(editor.document);
}

void step_history(Viewer& viewer, bool forwards) {
    viewer.later([&viewer, forwards] {
        if (viewer.preview == nullptr || viewer.editor->drag) return;
        forwards ? viewer.editor->document.redo() : viewer.editor->document.undo();
        viewer.editor->typed.clear();
        follow_document(viewer);
    });
}

void remove_selected(Viewer& viewer) {
    if (viewer.editor->selected == KeyPath{"world"} || viewer.editor->drag) return;
    edit_scene(viewer, [part = viewer.editor->selected](TomlFile& scene) {
        scene.erase(part);
        return KeyPath{"world"};
    });
}

void watch_document(Viewer& viewer) {
    Editor& editor = *viewer.editor;
    SceneDocument& document = editor.document;
    if (viewer.preview != nullptr && viewer.preview->settled() &&
        editor.told_problem != viewer.preview->problem().message)
        take_problem(editor, viewer.preview->problem().message);
    if (ImGui::GetTime() < editor.next_look_at_disk || editor.drag) return;
    editor.next_look_at_disk = ImGui::GetTime() + 0.3;
    if (std::ranges::any_of(editor.named_files,
                            [](const auto& file) { return time_written(file.first) != file.second; }))
        follow_document(viewer);
    // An editor may write in several goes, so a change counts from the second look.
    const bool was_seen = std::exchange(editor.has_changed_on_disk, document.has_changed_on_disk());
    if (!was_seen || !editor.has_changed_on_disk || document.is_modified()) return;
    try {
        document.reload();
    } catch (const BadInput& error) {
        if (viewer.message != error.what()) throw;
        return;
    }
    editor.has_changed_on_disk = false;
    follow_document(viewer);
    if (viewer.live != nullptr) run_document(viewer, viewer.live->playing());
}

}  // namespace talus
