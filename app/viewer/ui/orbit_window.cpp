#include "app/viewer/ui/orbit_window.hpp"

#include "app/viewer/draw/gl.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include <nlohmann/json.hpp>

#include "app/viewer/ui/widgets.hpp"
#include "sim/core/bad_input.hpp"
#include "sim/io/files.hpp"

namespace talus {

OrbitWindow::OrbitWindow(std::string command, const ViewSettings& settings, bool visible)
    : window_({settings.size[0], settings.size[1]}, visible), command_(std::move(command)), first_zoom_(settings.zoom) {
    if (settings.angles) camera_.look_from(*settings.angles);
    window_.set_title("talus " + command_);
}

void OrbitWindow::run() {
    const char* status = std::getenv("TALUS_VIEW_STATUS");  // NOLINT(concurrency-mt-unsafe): nothing sets any
    while (!window_.closing()) {
        draw_frame(is_moving_ ? 0.005 : 0.15);
        window_.show_frame();
        if (status != nullptr) write_status(status);
    }
}

Image OrbitWindow::picture() {
    // The panel finds its layout in the first frame.
    for (int frame = 0; frame < 2; ++frame) draw_frame(0);
    return read_pixels({0, 0}, window_.pixels());
}

void OrbitWindow::draw_frame(double pause) {
    const std::vector<Event> events = window_.begin_frame(pause);
    const glm::dvec2 whole = glm::max(wide(ImGui::GetIO().DisplaySize), 2.0);
    corner_ = {std::floor(std::min(20 * em(), whole.x / 2)), 0};
    camera_.size = whole - corner_;
    if (first_zoom_) {
        camera_.frame(bounds());
        camera_.distance /= *std::exchange(first_zoom_, std::nullopt);
    }
    try {
        for (const Event& event : events) handle(event);
        is_moving_ = update();
    } catch (const BadInput& error) {
        message_ = error.what();
    }
    control_places().clear();
    panel("side", {0, 0}, {corner_.x, whole.y}, [&] { draw_side(); });

    const glm::ivec2 pixels = window_.pixels();
    const auto left = static_cast<int>(corner_.x * ImGui::GetIO().DisplayFramebufferScale.x);
    glViewport(left, 0, pixels.x - left, pixels.y);
    glClearColor(0.145F, 0.16F, 0.195F, 1);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    draw_meshes();
    Window::draw_panels();
    if (!std::exchange(wants_screenshot_, false)) return;
    try {
        const std::string file = unused_name(command_, ".png");
        write_png(file, read_pixels({0, 0}, pixels));
        message_ = "Saved " + file;
    } catch (const std::exception& error) {
        message_ = error.what();
    }
}

void OrbitWindow::handle(const Event& event) {
    const glm::dvec2 pixel = event.pointer - corner_;
    const bool ours = pixel.x >= 0 && !ImGui::GetIO().WantCaptureMouse;
    if (event.type == Event::Type::key && !ImGui::GetIO().WantTextInput) {
        if (event.code == GLFW_KEY_F) camera_.frame(bounds());
        if (event.code == GLFW_KEY_S) wants_screenshot_ = true;
        if (event.code == GLFW_KEY_Q) window_.close();
        press_key(event.code);
    }
    if (event.type == Event::Type::scroll && ours) camera_.zoom_by_notches(event.amount, pixel);
    if (event.type == Event::Type::release) drag_ = Drag::none;
    if (event.type == Event::Type::move) {
        const glm::dvec2 from = std::exchange(last_, pixel);
        if (drag_ == Drag::orbit) camera_.orbit((pixel - from) / static_cast<double>(window_.scale()));
        if (drag_ == Drag::pan) camera_.pan(pixel - from);
        if (drag_ == Drag::grabbed) drag_grabbed(from, pixel);
    }
    if (event.type != Event::Type::press || !ours) return;
    const bool plain = event.code == GLFW_MOUSE_BUTTON_LEFT && (event.modifiers & GLFW_MOD_SHIFT) == 0;
    drag_ = grabs(event.modifiers, plain) ? Drag::grabbed : plain ? Drag::orbit : Drag::pan;
    last_ = pixel;
}

void OrbitWindow::write_status(const std::string& path) const {
    nlohmann::json all = status();
    all.update({{"frames_drawn", ImGui::GetFrameCount()},
                {"settled", true},
                {"picture", {{corner_.x, 0}, {corner_.x + camera_.size.x, camera_.size.y}}}});
    for (const auto& [name, place] : control_places()) all["controls"][name] = {place.x, place.y};
    write_file(path, all.dump());
}

}  // namespace talus
