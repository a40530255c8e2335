// A scene that is being built in the window: its document, the part that is selected, and what is being typed or
// dragged.
#pragma once

#include <glm/glm.hpp>

#include "app/editing/part_edits.hpp"
#include "app/viewer/editor/unsaved_copy.hpp"

namespace talus {

struct Viewer;

enum class Tool { move, turn, size };
inline constexpr std::array<const char*, 3> tool_names{"Move", "Turn", "Size"};

// One arrow, ring or knob of the selected part.
struct Handle {
    Tool tool;
    std::size_t axis;
    bool is_upper;  // of a knob: on which face of the part it sits
    Vec3 origin;
    Vec3 direction;  // that it slides along, or turns about
    double size;     // m
};

struct HandleDrag {
    Handle handle;
    glm::dvec2 start;
    bool has_edited = false;
    std::string amount = {};  // so far, in words
};

// What was typed into a field and is not in the scene.
struct Typed {
    std::string text;
    std::string refusal = {};  // empty while it is still being typed
};

struct Editor {
    explicit Editor(SceneDocument opened) : document(std::move(opened)) {}

    Site site(const TomlFile& scene) { return site_in(scene, document.file(), meshes); }
    std::optional<Figure> figure(const TomlFile& scene, const KeyPath& part) {
        return figure_of(scene, part, document.file(), meshes);
    }
    void select(KeyPath part) {
        selected = std::move(part);
        typed.clear();
    }

    SceneDocument document;
    UnsavedCopy unsaved;
    MeshBounds meshes;
    KeyPath selected{"world"};
    Tool tool = Tool::move;
    std::optional<HandleDrag> drag;
    std::map<std::string, Typed> typed;  // by the name of the control

    // These follow the text.
    std::vector<Figure> figures;
    std::map<std::filesystem::path, std::filesystem::file_time_type> named_files;
    std::string told_problem;  // by the preview
    std::string problem;       // as it is shown
    std::optional<KeyPath> blamed;

    bool has_changed_on_disk = false;
    double next_look_at_disk = 0;
};

// One step to undo, at the start of the next frame. It selects the part that the change returns, if any.
void edit_scene(Viewer& viewer, std::function<KeyPath(TomlFile&)> change);
// After the document's text has changed.
void follow_document(Viewer& viewer);
void step_history(Viewer& viewer, bool forwards);
void remove_selected(Viewer& viewer);
// Takes the preview's problem, and what other programs do to the file. Once a frame.
void watch_document(Viewer& viewer);

// The document and the window, in documents.cpp. What would drop unsaved work asks first.

void new_scene(Viewer& viewer);
void open_document(Viewer& viewer, SceneDocument document);
// From a run to its scene, and back.
void start_editing(Viewer& viewer, const std::function<void()>& then = {});
void run_document(Viewer& viewer, bool playing);
void save_document(Viewer& viewer, bool under_new_name, const std::function<void()>& then = {});
void after_saving(Viewer& viewer, const std::function<void()>& action);
// A mesh becomes a wall. Anything else is opened.
void take_file(Viewer& viewer, const std::string& name);
void browse_to_open(Viewer& viewer);
void browse_for_mesh(Viewer& viewer);
void browse_for_second(Viewer& viewer);
// For a key of the scene.
void browse_for_value(Viewer& viewer, std::function<void(const std::string&)> take);

void draw_outline(Viewer& viewer, Editor& editor);
void draw_inspector(Viewer& viewer, Editor& editor);
std::string label_of(const TomlFile& scene, const KeyPath& part);

// Pixels count from the picture's corner.
void draw_handles(Viewer& viewer, Editor& editor);
bool grab_handle(Viewer& viewer, Editor& editor, const glm::dvec2& pixel);
void drag_handle(Viewer& viewer, Editor& editor, const glm::dvec2& pixel);
void select_part_at(Viewer& viewer, Editor& editor, const glm::dvec2& pixel);

}  // namespace talus
