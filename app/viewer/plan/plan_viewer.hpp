// The window of talus plan --view.
#pragma once

#include "app/viewer/plan/plan_drawing.hpp"
#include "app/viewer/ui/orbit_window.hpp"

namespace talus {

class PlanViewer : public OrbitWindow {
public:
    // It starts `share` of the way along the path, and plays if it is visible.
    PlanViewer(std::string name, PlanFigure figure, double share, const ViewSettings& settings, bool visible);

private:
    Box bounds() const override { return drawing_.bounds(); }
    void press_key(int key) override;
    bool update() override;
    void draw_side() override;
    void draw_meshes() override { drawing_.draw(figure_.poses_at(state()), !touch().empty(), look_, camera_); }
    nlohmann::json status() const override;

    PlanFigure::Row state() const;
    std::string touch() const { return posed_ ? figure_.touch_at(*posed_) : ""; }
    // Of a rigid robot's origin, or of the tip of one with joints.
    Vec3 place_of(const PlanFigure::Row& row) const {
        return figure_.joints.empty() ? Roads::pose_of(row).shift : figure_.marker_at(row);
    }
    void go_to(double share, bool plays);
    void draw_joints();

    std::string name_;
    PlanFigure figure_;
    PlanDrawing drawing_;
    PlanLook look_;
    std::optional<PlanFigure::Row> posed_;  // by the sliders of the joints
    double share_;
    bool playing_;
};

}  // namespace talus
