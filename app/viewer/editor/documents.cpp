// Opening, running and saving scenes from the window, and the questions that keep work from being lost.
#include <fmt/format.h>

#include "app/editing/scene_keys.hpp"
#include "app/viewer/viewer.hpp"
#include "sim/core/words.hpp"
#include "sim/io/files.hpp"
#include "sim/io/mesh_file.hpp"
#include "sim/io/recording_files.hpp"

namespace talus {
namespace {

namespace fs = std::filesystem;

bool is_scene_file(const fs::path& path) { return lower_case(path.extension().string()) == ".toml"; }
bool holds_recording(const fs::path& path) { return path_exists(path / recording_files::index_name); }

void browse(Viewer& viewer, FileDialog::Purpose purpose) {
    const bool has_file = viewer.editor && viewer.editor->document.has_file();
    viewer.file_dialog.emplace(std::move(purpose),
                               has_file ? viewer.editor->document.file().parent_path() : viewer.last_folder);
}

void show_preview(Viewer& viewer) {
    viewer.show(std::make_unique<Preview>(), viewer.editor->document.file().string());
    follow_document(viewer);
}

void write_document(Viewer& viewer, const fs::path& target, const Action& then) {
    Editor& editor = *viewer.editor;
    editor.document.save(target);
    editor.has_changed_on_disk = false;
    viewer.name = editor.document.file().string();
    viewer.preferences.add_recent(target);
    viewer.say("Saved " + target.string());
    follow_document(viewer);
    if (then) then();
}

void save_to(Viewer& viewer, const fs::path& target, const Action& then) {
    const SceneDocument& document = viewer.editor->document;
    if (!document.would_overwrite(target)) return write_document(viewer, target, then);
    const bool is_own = document.has_file() && is_same_path(target, document.file());
    viewer.question = {
        target.string() + (is_own ? " has changed on disk since it was read." : " is there already."),
        {{"Overwrite", [&viewer, target, then] { write_document(viewer, target, then); }, "What is on disk is lost."},
         {"Other name", [&viewer, then] { save_document(viewer, true, then); }, "Both are kept."}}};
    if (!is_own) return;
    const auto reload = [&viewer] {
        viewer.editor->document.reload();
        show_preview(viewer);
    };
    viewer.question->answers.push_back({"Load from disk", reload, "Undo brings your edits back."});
}

void add_mesh(Viewer& viewer, const fs::path& file) {
    const Box bounds = read_mesh(file).bounds();
    const double size = std::ranges::max(bounds.size());
    if (!(size > 0)) throw BadInput({file.string()}, "the mesh has no size", "export the surface again");
    if (viewer.live != nullptr) return start_editing(viewer, [&viewer, file] { add_mesh(viewer, file); });
    if (!viewer.editor) open_document(viewer, SceneDocument::blank());
    viewer.show_gallery = false;
    const auto add_at = [&](double scale) {
        return [&viewer, file, bounds, scale] {
            const std::string path = viewer.editor->document.path_to(file);
            edit_scene(viewer, [=](TomlFile& scene) { return add_mesh_wall(scene, path, bounds, scale); });
        };
    };
    if (!has_odd_size(viewer.editor->document.toml(), bounds)) return add_at(1)();
    viewer.question = {fmt::format("{} measures {:.4g}. In which unit was it drawn?", file.filename().string(),
                                   fmt::join(bounds.size(), " × ")),
                       {}};
    for (const auto& [unit, metres] : length_units) {
        viewer.question->answers.push_back(
            {std::string(unit), add_at(metres), fmt::format("{:.3g} m", fmt::join(bounds.size() * metres, " × "))});
    }
}

}  // namespace

void after_saving(Viewer& viewer, const Action& action) {
    if (!viewer.editor || !viewer.editor->document.is_modified()) return action();
    const auto discard = [&viewer, action] {
        // The copy stays if the action fails, since the document then stays too.
        UnsavedCopy copy = viewer.editor->unsaved;
        action();
        copy.remove();
    };
    viewer.question = {
        viewer.editor->document.file().filename().string() + " has edits that are not saved.",
        {{"Save them", [&viewer, action] { save_document(viewer, false, action); }}, {"Discard them", discard}}};
}

void open_document(Viewer& viewer, SceneDocument document) {
    if (document.has_file()) viewer.preferences.add_recent(document.file());
    viewer.forget_view();
    // For a scene that cannot be read.
    viewer.camera.frame(world_in(document.toml()));
    viewer.camera.distance *= 1.5;
    viewer.editor.emplace(std::move(document));
    show_preview(viewer);
}

void new_scene(Viewer& viewer) {
    after_saving(viewer, [&viewer] { open_document(viewer, SceneDocument::blank()); });
}

void start_editing(Viewer& viewer, const Action& then) {
    // A slip of a finger must not end a long run.
    constexpr double long_run = 60;
    const auto edit = [&viewer, then] {
        if (viewer.live != nullptr) {
            if (!viewer.editor) viewer.editor.emplace(SceneDocument::open(viewer.name));
            if (!viewer.scene_settings.overrides.empty()) viewer.say("This is the scene without the changes of --set");
            show_preview(viewer);
        }
        if (then) then();
    };
    if (viewer.live == nullptr || !viewer.snapshot || viewer.snapshot->step == viewer.live->status().last_step ||
        viewer.snapshot->step == 0 || ImGui::GetTime() < viewer.shown_since + long_run)
        return edit();
    viewer.question = {"Editing the scene ends this run.", {{"End it and edit", edit}}};
}

void run_document(Viewer& viewer, bool playing) {
    if (!viewer.editor) return;
    if (viewer.preview != nullptr && !viewer.editor->problem.empty()) {
        if (viewer.editor->blamed) viewer.editor->select(part_of(*viewer.editor->blamed));
        return viewer.say("The scene cannot run until its error is corrected");
    }
    const SceneDocument& document = viewer.editor->document;
    LiveSettings settings = viewer.live_settings;
    settings.scene = document.file().string();
    settings.text = document.toml().text();
    viewer.editor->drag.reset();
    viewer.start_run(settings);
    viewer.source->set_playing(playing);
}

void save_document(Viewer& viewer, bool under_new_name, const Action& then) {
    if (!viewer.editor) return;
    const SceneDocument& document = viewer.editor->document;
    if (document.has_file() && !under_new_name) return save_to(viewer, document.file(), then);
    const auto take = [&viewer, then](fs::path target) {
        save_to(viewer, is_scene_file(target) ? target : target += ".toml", then);
    };
    browse(viewer, {"Save the scene", "Save here", is_scene_file, take, document.file().filename().string()});
}

void take_file(Viewer& viewer, const std::string& name) {
    if (names_mesh(name)) return add_mesh(viewer, name);
    after_saving(viewer, [&viewer, name] {
        try {
            viewer.open(name, viewer.live_settings);
            viewer.source->set_playing(true);
        } catch (const BadInput&) {
            if (!is_scene_file(name)) throw;
            // Its error then stands beside the field.
            open_document(viewer, SceneDocument::open(name));
        }
    });
}

void browse_to_open(Viewer& viewer) {
    browse(viewer,
           {"Open a scene or a recording, or take a mesh as a wall", "Open this",
            [](const fs::path& path) { return is_scene_file(path) || names_mesh(path) || holds_recording(path); },
            [&viewer](const fs::path& path) { take_file(viewer, path.string()); }});
}

void browse_for_mesh(Viewer& viewer) {
    browse(viewer, {"Take a mesh as a wall", "Open this", names_mesh,
                    [&viewer](const fs::path& path) { add_mesh(viewer, path); }});
}

void browse_for_second(Viewer& viewer) {
    browse(viewer, {"Choose a recording to play beside this one", "Open this", holds_recording,
                    [&viewer](const fs::path& path) {
                        viewer.open_recordings({viewer.name, path.string()});
                    }});
}

void browse_for_value(Viewer& viewer, std::function<void(const std::string&)> take) {
    const auto offers = [](const fs::path& path) {
        std::error_code unseen;
        return fs::is_regular_file(path, unseen) || holds_recording(path);
    };
    browse(viewer, {"Choose a file", "Open this", offers, [&viewer, take = std::move(take)](const fs::path& path) {
                        take(viewer.editor->document.path_to(path));
                    }});
}

}  // namespace talus
