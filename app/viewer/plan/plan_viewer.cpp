#include "app/viewer/plan/plan_viewer.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "app/viewer/ui/widgets.hpp"

namespace talus {

PlanViewer::PlanViewer(std::string name, const PlanProblem& problem, const PlanResult& result, double share,
                       const ViewSettings& settings, bool visible)
    : OrbitWindow("plan", settings, visible),
      name_(std::move(name)),
      problem_(problem),
      result_(result),
      drawing_(problem, result),
      travels_{0},
      share_(share),
      playing_(visible && !result.path.empty()) {
    const double radius = length(problem.robot.bounds().size()) / 2;
    for (std::size_t k = 1; k < result.path.size(); ++k)
        travels_.push_back(travels_.back() + travel_between(result.path[k - 1], result.path[k], radius));
}

Pose PlanViewer::pose() const {
    if (result_.path.empty()) return problem_.ends[0].pose;
    const double travel = share_ * travels_.back();
    const auto next = static_cast<std::size_t>(std::ranges::upper_bound(travels_, travel) - travels_.begin());
    if (next == travels_.size()) return result_.path.back();
    return pose_between(result_.path[next - 1], result_.path[next],
                        (travel - travels_[next - 1]) / (travels_[next] - travels_[next - 1]));
}

void PlanViewer::press_key(int key) {
    const auto stop_at = [&](double share) {
        share_ = std::clamp(share, 0.0, 1.0);
        playing_ = false;
    };
    if (key == GLFW_KEY_SPACE) playing_ = !playing_ && !result_.path.empty();
    if (key == GLFW_KEY_RIGHT || key == GLFW_KEY_LEFT) stop_at(share_ + (key == GLFW_KEY_RIGHT ? 0.005 : -0.005));
    if (key == GLFW_KEY_HOME || key == GLFW_KEY_END) stop_at(key == GLFW_KEY_END ? 1 : 0);
    if (key == GLFW_KEY_R) look_.roadmap = !look_.roadmap;
    if (key == GLFW_KEY_X) look_.see_through = !look_.see_through;
}

bool PlanViewer::update() {
    constexpr double seconds_for_path = 12;
    if (playing_) share_ = std::fmod(share_ + ImGui::GetIO().DeltaTime / seconds_for_path, 1.0);
    return playing_;
}

void PlanViewer::draw_side() {
    ImGui::PushItemWidth(static_cast<float>(-5 * em()));
    text(name_);
    if (result_.path.empty()) {
        text(fmt::format("No path was found. A gap of {:.3g} is left.", result_.gap));
    } else {
        text(fmt::format("A path of {} poses, {:.4g} long", result_.path.size(), result_.length));
        auto share = static_cast<float>(share_);
        if (noted("Path", ImGui::SliderFloat("Path", &share, 0, 1, "%.3f", ImGuiSliderFlags_AlwaysClamp))) {
            share_ = share;
            playing_ = false;
        }
        if (button(playing_ ? "Pause" : "Play", 1, true)) playing_ = !playing_;
    }
    const auto [turn, shift] = pose();
    faint_text(fmt::format("Position {:.4g}", fmt::join(shift, ", ")));
    faint_text(fmt::format("Turn {:.3f}, {:.3f}", turn.w, fmt::join(turn.v, ", ")));
    ImGui::Separator();
    checkbox("Roadmap", look_.roadmap);
    checkbox("See through", look_.see_through);
    faint_text(fmt::format("{} poses and {} edges, in {:.3g} s", result_.roads.poses.size(), result_.roads.edges.size(),
                           result_.search_seconds));
    for (std::size_t k = 0; k < 2; ++k) {
        const glm::vec4& colour = end_colours.at(k);
        ImGui::PushStyleColor(ImGuiCol_Text, {colour.r, colour.g, colour.b, 1});
        text(fmt::format("{} at {:.4g}", k == 0 ? "Start" : "Goal", fmt::join(problem_.ends.at(k).pose.shift, ", ")));
        ImGui::PopStyleColor();
    }
    if (!message_.empty()) text(message_);
    ImGui::Separator();
    faint_text(
        "Space: play and pause\nLeft, right: back and on\nHome, end: start and goal\nDrag, right drag, wheel: the "
        "camera\nR: roadmap\nX: see through\nF: frame all\nS: screenshot\nQ: quit");
    ImGui::PopItemWidth();
}

nlohmann::json PlanViewer::status() const {
    return {{"share", share_}, {"playing", playing_}, {"position", pose().shift}, {"roadmap", look_.roadmap}};
}

}  // namespace talus
