// The window of talus collide --view.
#pragma once

#include "app/viewer/capture.hpp"
#include "app/viewer/collide/study_drawing.hpp"
#include "app/viewer/settings.hpp"
#include "app/viewer/ui/window.hpp"

namespace talus {

class CollisionViewer {
public:
    CollisionViewer(Study& study, std::array<std::string, 2> names, const ViewSettings& settings, bool visible);

    // Until the window is closed.
    void run();
    Image picture();

    StudyLook look;

private:
    enum class Drag { none, orbit, pan, shift, turn };

    void draw_frame(double pause);
    void handle(const Event& event);
    void press_key(int key);
    void drag_to(const glm::dvec2& pixel);
    void frame_all();
    void separate();
    void go_to(int index);

    void draw_side();
    void draw_answers() const;
    void draw_motion_controls();
    void draw_points() const;
    void write_status(const std::string& path) const;

    Study& study_;
    std::array<std::string, 2> names_;
    Window window_;
    StudyDrawing drawing_;
    Camera camera_;
    std::optional<double> first_zoom_;
    glm::dvec2 corner_{};
    Drag drag_ = Drag::none;
    glm::dvec2 last_{};
    std::optional<Pose> wanted_;  // by a drag, whose events in one frame make one query
    int index_ = 0;               // among the given poses
    bool wants_screenshot_ = false;
    std::string message_;
};

}  // namespace talus
