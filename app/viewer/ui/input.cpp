// The keys and the pointer. docs/viewer.md and the help panel list them.
#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <imgui.h>

#include "app/viewer/viewer.hpp"

namespace talus {
namespace {

constexpr double click_slack = 4;  // pixels

bool in_picture(const Viewer& viewer, const glm::dvec2& pixel) {
    return glm::all(glm::greaterThanEqual(pixel, glm::dvec2(0))) && glm::all(glm::lessThan(pixel, viewer.camera.size));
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
    if (key == GLFW_KEY_R) viewer.toggle_recording();
    if (key == GLFW_KEY_M) viewer.toggle_comparison();
    if (key == GLFW_KEY_V) viewer.toggle_video();
    if (viewer.playback != nullptr) playback_key(*viewer.playback, key);
}

void press_key(Viewer& viewer, int key, const glm::dvec2& pixel) {
    if (viewer.source) source_key(viewer, *viewer.source, key, pixel);
    press_look_key(viewer, key);
    if (key == GLFW_KEY_F) viewer.frame_all();
    if (key == GLFW_KEY_S) viewer.wants_screenshot = true;
    if (key == GLFW_KEY_P) viewer.show_panels = !viewer.show_panels;
    if (key == GLFW_KEY_G) viewer.show_timeline = !viewer.show_timeline;
    if (key == GLFW_KEY_H || key == GLFW_KEY_F1) viewer.show_help = !viewer.show_help;
    if (key == GLFW_KEY_O) viewer.show_chooser = !viewer.show_chooser || !viewer.source;
    if (key == GLFW_KEY_Q) viewer.window.close();
    if (key == GLFW_KEY_ESCAPE) {
        viewer.selection.reset();
        viewer.show_help = false;
        viewer.show_comparison = false;
        viewer.show_chooser = !viewer.source;
    }
}

void press_button(Viewer& viewer, const Event& event, const glm::dvec2& pixel) {
    const bool left = event.code == GLFW_MOUSE_BUTTON_LEFT;
    Gesture gesture{left && (event.modifiers & GLFW_MOD_SHIFT) == 0 ? Gesture::Action::orbit : Gesture::Action::pan,
                    event.code, pixel, pixel};
    if (left && (event.modifiers & GLFW_MOD_CONTROL) != 0 && viewer.live != nullptr) {
        if (!take_hold(viewer, gesture)) return;
    }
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
}

void release(Viewer& viewer, const Gesture& gesture) {
    if (gesture.action == Gesture::Action::hold) let_go(viewer);
    if (gesture.action == Gesture::Action::orbit && !gesture.moved) viewer.select_at(gesture.start);
    viewer.gesture.reset();
}

}  // namespace

void handle_event(Viewer& viewer, const Event& event) {
    const glm::dvec2 pixel = event.pointer - viewer.corner;
    const bool ours = in_picture(viewer, pixel) && !ImGui::GetIO().WantCaptureMouse;
    switch (event.type) {
        case Event::Type::key:
            if (!ImGui::GetIO().WantTextInput) press_key(viewer, event.code, pixel);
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
            if (ours) viewer.camera.zoom_by_notches(event.amount, pixel);
            break;
        case Event::Type::drop: viewer.open_another(event.path); break;
    }
}

}  // namespace talus
