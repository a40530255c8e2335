#include "app/viewer/plan/plan_viewer.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "app/viewer/ui/widgets.hpp"

namespace talus {

PlanViewer::PlanViewer(std::string name, PlanFigure figure, double share, const ViewSettings& settings, bool visible)
    : OrbitWindow("plan", settings, visible),
      name_(std::move(name)),
      figure_(std::move(figure)),
      drawing_(figure_),
      share_(share),
      playing_(visible && !figure_.answer.path.empty()) {}

PlanFigure::Row PlanViewer::state() const {
    const std::vector<PlanFigure::Row>& path = figure_.answer.path;
    if (posed_ || path.empty()) return posed_.value_or(figure_.ends[0]);
    const std::vector<double>& travels = figure_.travels;
    const double travel = share_ * travels.back();
    const auto next = static_cast<std::size_t>(std::ranges::upper_bound(travels, travel) - travels.begin());
    if (next == travels.size()) return path.back();
    return figure_.between(path[next - 1], path[next],
                           (travel - travels[next - 1]) / (travels[next] - travels[next - 1]));
}

void PlanViewer::go_to(double share, bool plays) {
    share_ = std::clamp(share, 0.0, 1.0);
    playing_ = plays && !figure_.answer.path.empty();
    posed_.reset();
}

void PlanViewer::press_key(int key) {
    if (key == GLFW_KEY_SPACE) go_to(share_, !playing_);
    if (key == GLFW_KEY_RIGHT || key == GLFW_KEY_LEFT) go_to(share_ + (key == GLFW_KEY_RIGHT ? 0.005 : -0.005), false);
    if (key == GLFW_KEY_HOME || key == GLFW_KEY_END) go_to(key == GLFW_KEY_END ? 1 : 0, false);
    if (key == GLFW_KEY_R) look_.roadmap = !look_.roadmap;
    if (key == GLFW_KEY_X) look_.see_through = !look_.see_through;
}

bool PlanViewer::update() {
    const double seconds_for_path = figure_.answer.times.size() > 1 ? figure_.answer.times.back() : 12;
    if (playing_) share_ = std::fmod(share_ + ImGui::GetIO().DeltaTime / seconds_for_path, 1.0);
    return playing_;
}

void PlanViewer::draw_joints() {
    PlanFigure::Row values = state();
    for (std::size_t k = 0; k < values.size(); ++k) {
        const JointVariable& joint = figure_.joints[k];
        const double lower = joint.is_endless() ? figure_.ends[0][k] - 2 * std::numbers::pi : joint.lower;
        const double upper = joint.is_endless() ? figure_.ends[0][k] + 2 * std::numbers::pi : joint.upper;
        ImGui::PushID(static_cast<int>(k));
        ImGui::SetNextItemWidth(static_cast<float>(7 * em()));
        if (noted(joint.name,
                  ImGui::SliderScalar("##joint", ImGuiDataType_Double, &values[k], &lower, &upper,
                                      joint.is_angle ? "%.3f rad" : "%.3f m", ImGuiSliderFlags_AlwaysClamp))) {
            posed_ = values;
            playing_ = false;
        }
        ImGui::PopID();
        ImGui::SameLine();
        text(joint.name);
    }
    if (posed_) text(touch().empty() ? "Free" : "Here " + touch());
}

void PlanViewer::draw_side() {
    const PlanAnswer& answer = figure_.answer;
    ImGui::PushItemWidth(static_cast<float>(-5 * em()));
    text(name_);
    if (answer.path.empty()) {
        text(fmt::format("No path was found. A gap of {:.3g} is left.", answer.report.gap));
    } else {
        text(fmt::format("A path of {} poses, {:.4g} long", answer.path.size(), answer.report.length));
        if (!answer.times.empty())
            faint_text(fmt::format("{:.2f} of {:.2f} s", share_ * answer.times.back(), answer.times.back()));
        auto share = static_cast<float>(share_);
        if (noted("Path", ImGui::SliderFloat("Path", &share, 0, 1, "%.3f", ImGuiSliderFlags_AlwaysClamp)))
            go_to(share, false);
        if (button(playing_ ? "Pause" : "Play", 1, true)) go_to(share_, !playing_);
    }
    if (figure_.joints.empty()) {
        const auto [turn, shift] = figure_.poses_at(state())[0];
        faint_text(fmt::format("Position {:.4g}", fmt::join(shift, ", ")));
        faint_text(fmt::format("Turn {:.3f}, {:.3f}", turn.w, fmt::join(turn.v, ", ")));
    } else {
        draw_joints();
    }
    ImGui::Separator();
    checkbox("Roadmap", look_.roadmap);
    checkbox("See through", look_.see_through);
    faint_text(fmt::format("{} poses and {} edges, in {:.3g} s", answer.report.roads.poses.size(),
                           answer.report.roads.edges.size(), answer.report.search_seconds));
    for (std::size_t k = 0; k < figure_.ends.size(); ++k) {
        const glm::vec4& colour = end_colours.at(k);
        ImGui::PushStyleColor(ImGuiCol_Text, {colour.r, colour.g, colour.b, 1});
        text(fmt::format("{} at {:.4g}", k == 0 ? "Start" : "Goal", fmt::join(place_of(figure_.ends[k]), ", ")));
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
    return {{"share", share_},  {"playing", playing_}, {"position", place_of(state())},
            {"state", state()}, {"touch", touch()},    {"roadmap", look_.roadmap}};
}

}  // namespace talus
