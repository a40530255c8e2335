// The window of talus plan --view.
#pragma once

#include "app/viewer/plan/plan_drawing.hpp"
#include "app/viewer/ui/orbit_window.hpp"

namespace talus {

class PlanViewer : public OrbitWindow {
public:
    // It starts `share` of the way along the path, and plays if it is visible.
    PlanViewer(std::string name, const PlanProblem& problem, const PlanResult& result, double share,
               const ViewSettings& settings, bool visible);

private:
    Box bounds() const override { return drawing_.bounds(); }
    void press_key(int key) override;
    bool update() override;
    void draw_side() override;
    void draw_meshes() override { drawing_.draw(pose(), look_, camera_); }
    nlohmann::json status() const override;

    Pose pose() const;

    std::string name_;
    const PlanProblem& problem_;
    const PlanResult& result_;
    PlanDrawing drawing_;
    PlanLook look_;
    std::vector<double> travels_;  // to each pose of the path
    double share_;
    bool playing_;
};

}  // namespace talus
