// The keys and the pointer. docs/viewer.md and the help panel list them.
#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <imgui.h>
#include <imgui_internal.h>

#include "app/viewer/viewer.hpp"

namespace talus {
namespace {

constexpr double click_slack = 4;  // pixels

bool in_picture(const Viewer& viewer, const glm::dvec2& pixel) {
    return !viewer.show_gallery && glm::all(glm::greaterThanEqual(pixel, glm::dvec2(0))) &&
           glm::all(glm::lessThan(pixel, viewer.camera.size * glm::dvec2(viewer.panes(), 1)));
}

// From the corner of the pane that it is in.
glm::dvec2 within_pane(const Viewer& viewer, const glm::dvec2& pixel) {
    return {std::fmod(pixel.x, viewer.camera.size.x), pixel.y};
}

// What is being typed goes into the scene first, which takes the frame that follows.
void after_typing(Viewer& viewer, const Action& action) {
    ImGui::ClearActiveID();
    viewer.later([&viewer, action] { viewer.later(action); });
}

void quit(Viewer& viewer) {
    after_typing(viewer, [&viewer] { after_saving(viewer, [&viewer] { viewer.window.close(); }); });
}

void playback_key(Playback& playback, int key) {
    if (key == GLFW_KEY_END) playback.seek(SIZE_MAX);
    if (key == GLFW_KEY_L) playback.loops = !playback.loops;
    if (key == GLFW_KEY_B) playback.direction = -playback.direction;
    if (key == GLFW_KEY_UP) playback.speed = std::min(playback.speed * 2, 240.0F);
    if (key == GLFW_KEY_DOWN) playback.speed = std::max(playback.speed / 2, 0.5F);
}

void source_key(Viewer& viewer, Source& source, int key, const glm::dvec2& pixel) {
    if (key == GLFW_KEY_SPACE) source.set_playing(!source.playing());
    if (key == GLFW_KEY_RIGHT || key == GLFW_KEY_LEFT) source.step(key == GLFW_KEY_RIGHT ? 1 : -1);
    if (key == GLFW_KEY_HOME) source.reset();
    if (key == GLFW_KEY_T) throw_at(viewer, in_picture(viewer, pixel) ? pixel : viewer.camera.size / 2.0);
    if (key == GLFW_KEY_E) viewer.later([&viewer] { start_editing(viewer); });
    if (key == GLFW_KEY_R) viewer.toggle_recording();
    if (key == GLFW_KEY_M) viewer.toggle_comparison();
    if (key == GLFW_KEY_V) viewer.toggle_video();
    if (viewer.playback != nullptr) playback_key(*viewer.playback, key);
}

void editing_key(Viewer& viewer, Editor& editor, int key) {
    if (key == GLFW_KEY_SPACE || key == GLFW_KEY_E) viewer.later([&viewer] { run_document(viewer, true); });
    if (key == GLFW_KEY_DELETE) remove_selected(viewer);
    if (key == GLFW_KEY_T && !editor.drag)
        editor.tool = static_cast<Tool>((static_cast<std::size_t>(editor.tool) + 1) % tool_names.size());
    if (key == GLFW_KEY_ESCAPE && editor.drag) {
        drag_handle(viewer, editor, editor.drag->start);
        editor.drag.reset();
    }
}

void press_control_key(Viewer& viewer, int key, bool shifted) {
    if (viewer.editor && key < GLFW_KEY_ESCAPE) viewer.editor->drag.reset();
    if (key == GLFW_KEY_S) after_typing(viewer, [&viewer, shifted] { save_document(viewer, shifted); });
    if (key == GLFW_KEY_O) after_typing(viewer, [&viewer] { browse_to_open(viewer); });
    if (key == GLFW_KEY_N) after_typing(viewer, [&viewer] { new_scene(viewer); });
    if (key == GLFW_KEY_Q) quit(viewer);
    if ((key == GLFW_KEY_Z || key == GLFW_KEY_Y) && !ImGui::GetIO().WantTextInput)
        step_history(viewer, key == GLFW_KEY_Y || shifted);
    const int larger = key == GLFW_KEY_EQUAL || key == GLFW_KEY_KP_ADD        ? 1
                       : key == GLFW_KEY_MINUS || key == GLFW_KEY_KP_SUBTRACT ? -1
                                                                              : 0;
    double& scale = viewer.preferences.text_scale;
    scale = key == GLFW_KEY_0 ? 1 : std::clamp(scale + 0.1 * larger, least_text_scale, most_text_scale);
}

void press_key(Viewer& viewer, int key, const glm::dvec2& pixel) {
    if (viewer.source && !viewer.show_gallery) {
        viewer.preview != nullptr ? editing_key(viewer, *viewer.editor, key)
                                  : source_key(viewer, *viewer.source, key, pixel);
        press_look_key(viewer, key);
    }
    if (key == GLFW_KEY_F) viewer.frame_all();
    if (key == GLFW_KEY_U) toggle_ruler(viewer);
    if (key == GLFW_KEY_S) viewer.wants_screenshot = true;
    if (key == GLFW_KEY_P) viewer.show_panels = !viewer.show_panels;
    if (key == GLFW_KEY_G) viewer.preferences.timeline = !viewer.preferences.timeline;
    if (key == GLFW_KEY_H || key == GLFW_KEY_F1) viewer.show_help = !viewer.show_help;
    if (key == GLFW_KEY_O) viewer.show_gallery = !viewer.show_gallery || !viewer.source;
    if (key == GLFW_KEY_Q) quit(viewer);
    if (key == GLFW_KEY_ESCAPE) {
        ImGui::ClosePopupsOverWindow(nullptr, false);
        viewer.selection.reset();
        viewer.ruler.reset();
        viewer.show_help = false;
        viewer.show_comparison = false;
        viewer.show_gallery = !viewer.source;
    }
}

void press_button(Viewer& viewer, const Event& event, const glm::dvec2& pixel) {
    const bool left = event.code == GLFW_MOUSE_BUTTON_LEFT;
    Gesture gesture{left && (event.modifiers & GLFW_MOD_SHIFT) == 0 ? Gesture::Action::orbit : Gesture::Action::pan,
                    event.code, pixel, pixel};
    if (left && (event.modifiers & GLFW_MOD_CONTROL) != 0 && viewer.live != nullptr) {
        if (!take_hold(viewer, gesture)) return;
    }
    if (gesture.action == Gesture::Action::orbit && viewer.preview != nullptr && !viewer.ruler &&
        grab_handle(viewer, *viewer.editor, pixel))
        gesture.action = Gesture::Action::handle;
    viewer.gesture = gesture;
}

void drag(Viewer& viewer, Gesture& gesture, const glm::dvec2& pixel) {
    gesture.moved = gesture.moved || glm::distance(pixel, gesture.start) > click_slack;
    if (!gesture.moved) return;
    const glm::dvec2 step = pixel - std::exchange(gesture.last, pixel);
    Camera& camera = viewer.camera;
    if (gesture.action == Gesture::Action::orbit) camera.orbit(step / static_cast<double>(viewer.window.scale()));
    if (gesture.action == Gesture::Action::pan) camera.pan(step);
    if (gesture.action == Gesture::Action::hold) move_hold(viewer, gesture);
    if (gesture.action == Gesture::Action::handle) drag_handle(viewer, *viewer.editor, pixel);
}

void click(Viewer& viewer, const glm::dvec2& pixel) {
    if (viewer.ruler) return place_ruler(viewer, within_pane(viewer, pixel), pixel.x >= viewer.camera.size.x);
    if (viewer.preview != nullptr) {
        return after_typing(viewer, [&viewer, pixel] {
            if (viewer.preview != nullptr) select_part_at(viewer, *viewer.editor, pixel);
        });
    }
    viewer.select_at(within_pane(viewer, pixel));
}

// One after the other, since each may ask a question. Its answer acts in one frame, and edits in the next.
void take_dropped(Viewer& viewer, std::vector<std::string> paths, int frames_to_wait = 0) {
    if (paths.empty()) return;
    const bool is_due = frames_to_wait == 0 && !viewer.has_dialog();
    if (is_due) {
        viewer.attempt([&] { take_file(viewer, paths.front()); });
        paths.erase(paths.begin());
    }
    const int left = is_due || viewer.has_dialog() ? 2 : frames_to_wait - 1;
    viewer.later([&viewer, paths, left] { take_dropped(viewer, paths, left); });
}

void release(Viewer& viewer, const Gesture& gesture) {
    if (gesture.action == Gesture::Action::hold) let_go(viewer);
    if (gesture.action == Gesture::Action::orbit && !gesture.moved) click(viewer, gesture.start);
    if (viewer.editor) viewer.editor->drag.reset();
    viewer.gesture.reset();
}

}  // namespace

void handle_event(Viewer& viewer, const Event& event) {
    const glm::dvec2 pixel = event.pointer - viewer.corner;
    const bool ours = in_picture(viewer, pixel) && !ImGui::GetIO().WantCaptureMouse;
    // Ctrl is down for that.
    const bool is_holding = viewer.gesture && viewer.gesture->action == Gesture::Action::hold;
    switch (event.type) {
        case Event::Type::key:
            if (viewer.has_dialog()) break;
            if ((event.modifiers & (GLFW_MOD_CONTROL | GLFW_MOD_SUPER)) != 0 && !is_holding) {
                press_control_key(viewer, event.code, (event.modifiers & GLFW_MOD_SHIFT) != 0);
            } else if (!ImGui::GetIO().WantTextInput) {
                press_key(viewer, event.code, pixel);
            }
            break;
        case Event::Type::press:
            if (ours && !viewer.gesture) press_button(viewer, event, pixel);
            break;
        case Event::Type::move:
            if (viewer.gesture) drag(viewer, *viewer.gesture, pixel);
            break;
        case Event::Type::release:
            if (viewer.gesture && viewer.gesture->button == event.code) release(viewer, *viewer.gesture);
            break;
        case Event::Type::scroll:
            if (ours) viewer.camera.zoom_by_notches(event.amount, within_pane(viewer, pixel));
            break;
        case Event::Type::drop: take_dropped(viewer, event.paths); break;
        case Event::Type::close:
            viewer.window.stay_open();
            quit(viewer);
            break;
    }
}

}  // namespace talus
