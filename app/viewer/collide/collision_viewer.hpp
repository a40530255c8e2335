// The window of talus collide --view.
#pragma once

#include "app/viewer/collide/study_drawing.hpp"
#include "app/viewer/ui/orbit_window.hpp"

namespace talus {

class CollisionViewer : public OrbitWindow {
public:
    CollisionViewer(Study& study, std::array<std::string, 2> names, const ViewSettings& settings, bool visible);

    StudyLook look;

private:
    Box bounds() const override;
    void press_key(int key) override;
    bool grabs(int modifiers, bool plain) override;
    void drag_grabbed(const glm::dvec2& from, const glm::dvec2& to) override;
    bool update() override;
    void draw_side() override;
    void draw_meshes() override;
    nlohmann::json status() const override;

    void separate();
    void go_to(int index);
    void draw_answers() const;
    void draw_motion_controls();
    void draw_points() const;

    Study& study_;
    std::array<std::string, 2> names_;
    StudyDrawing drawing_;
    bool drag_shifts_ = false;    // or else it turns
    std::optional<Pose> wanted_;  // by a drag, whose events in one frame make one query
    int index_ = 0;               // among the given poses
};

}  // namespace talus
