// A window with a panel at its side and meshes in the rest, round which the camera orbits.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "app/viewer/capture.hpp"
#include "app/viewer/draw/camera.hpp"
#include "app/viewer/settings.hpp"
#include "app/viewer/ui/window.hpp"

namespace talus {

class OrbitWindow {
public:
    virtual ~OrbitWindow() = default;
    OrbitWindow(const OrbitWindow&) = delete;
    OrbitWindow& operator=(const OrbitWindow&) = delete;

    // Until the window is closed.
    void run();
    Image picture();

protected:
    // `command` names the window and its screenshots.
    OrbitWindow(std::string command, const ViewSettings& settings, bool visible);

    virtual Box bounds() const = 0;
    virtual void press_key(int key) = 0;
    // Whether a press starts a drag of its own and not of the camera. `plain` is the left button without shift.
    virtual bool grabs(int /*modifiers*/, bool /*plain*/) { return false; }
    virtual void drag_grabbed(const glm::dvec2& /*from*/, const glm::dvec2& /*to*/) {}
    // After a frame's events. Returns whether it moves by itself.
    virtual bool update() = 0;
    virtual void draw_side() = 0;
    virtual void draw_meshes() = 0;
    // For the tests.
    virtual nlohmann::json status() const = 0;

    Window window_;
    Camera camera_;
    glm::dvec2 corner_{};  // of the picture
    std::string message_;

private:
    enum class Drag { none, orbit, pan, grabbed };

    void draw_frame(double pause);
    void handle(const Event& event);
    void write_status(const std::string& path) const;

    std::string command_;
    std::optional<double> first_zoom_;
    Drag drag_ = Drag::none;
    glm::dvec2 last_{};
    bool is_moving_ = false;
    bool wants_screenshot_ = false;
};

}  // namespace talus
