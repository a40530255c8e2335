// The words and controls of the collision viewer, and its state for the tests.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "app/viewer/collide/collision_viewer.hpp"
#include "app/viewer/ui/widgets.hpp"

namespace talus {
namespace {

std::string pose_text(const Pose& pose) {
    const std::array numbers{pose.shift[0],      pose.shift[1],      pose.shift[2],     pose.rotation.w,
                             pose.rotation.v[0], pose.rotation.v[1], pose.rotation.v[2]};
    return fmt::format("{}", fmt::join(numbers, ","));
}

}  // namespace

void CollisionViewer::draw_answers() const {
    const std::size_t count = study_.touching().size();
    if (count > 0) {
        text(fmt::format("Intersecting, in {} {} of triangles", count, count == 1 ? "pair" : "pairs"));
    } else if (!study_.is_pair()) {
        text("No self-intersection");
    } else {
        const collide::Containment containment = study_.containment();
        const char* state = containment == collide::Containment::neither        ? "Apart"
                            : containment == collide::Containment::first_inside ? "A is inside B"
                                                                                : "B is inside A";
        text(fmt::format("{}, at a distance of {:.6g}", state, study_.separation().distance));
    }
    if (!study_.deforms()) return;
    const auto& impact = study_.first_impact();
    text(impact ? fmt::format("First impact at {:.6g}, of {}", impact->time,
                              impact->edges ? "two edges" : "a vertex on a face")
                : "No impact on the way");
}

void CollisionViewer::draw_motion_controls() {
    if (study_.deforms()) {
        auto time = static_cast<float>(study_.time());
        if (noted("Time", ImGui::SliderFloat("Time", &time, 0, 1, "%.3f", ImGuiSliderFlags_AlwaysClamp)))
            study_.set_time(time);
        if (study_.first_impact() && button("Go to the impact", 1, true)) study_.set_time(study_.first_impact()->time);
    }
    if (!study_.is_pair()) return;
    const int last = static_cast<int>(study_.given_poses().size()) - 1;
    if (last > 0 && noted("Pose", ImGui::SliderInt("Pose", &index_, 0, last))) go_to(index_);
    if (button("Separate", 3)) separate();
    if (button("Put back", 3)) go_to(index_);
    if (button("Copy pose", 3, true)) ImGui::SetClipboardText(pose_text(study_.pose()).c_str());
    const auto& [turn, shift] = study_.pose();
    faint_text(fmt::format("Shift {:.4g}, {:.4g}, {:.4g}", shift[0], shift[1], shift[2]));
    faint_text(fmt::format("Turn {:.3f}, {:.3f}, {:.3f}, {:.3f}", turn.w, turn.v[0], turn.v[1], turn.v[2]));
}

void CollisionViewer::draw_side() {
    ImGui::PushItemWidth(static_cast<float>(-5 * em()));
    for (std::size_t k = 0; k < study_.models().size(); ++k) {
        const glm::vec4& colour = study_colours[k];
        ImGui::PushStyleColor(ImGuiCol_Text, {colour.r, colour.g, colour.b, 1});
        text(fmt::format("{}: {}, {} triangles", "AB"[k], std::filesystem::path(names_[k]).filename().string(),
                         study_.models()[k].mesh().triangles.size()));
        ImGui::PopStyleColor();
    }
    ImGui::Separator();
    draw_motion_controls();
    noted("Hierarchy", ImGui::SliderInt("Hierarchy", &look.level, -1, deepest_level_shown,
                                        look.level < 0 ? "hidden" : "level %d", ImGuiSliderFlags_AlwaysClamp));
    checkbox("See through", look.see_through);
    ImGui::Separator();
    draw_answers();
    if (!message_.empty()) text(message_);
    ImGui::Separator();
    if (study_.is_pair())
        faint_text("Ctrl and drag: move B\nCtrl and right drag: turn B\nSpace: separate\nHome: put B back");
    if (study_.deforms() || study_.given_poses().size() > 1) faint_text("Left, right: back and on");
    faint_text(
        "Drag, right drag, wheel: the camera\nUp, down: the hierarchy's level\nX: see through\nF: frame all\nS: "
        "screenshot\nQ: quit");
    ImGui::PopItemWidth();
}

// The closest points, or the vertices of the first impact.
void CollisionViewer::draw_points() const {
    std::vector<Vec3> points;
    if (study_.is_pair() && study_.touching().empty())
        points = {study_.separation().points[0], study_.separation().points[1]};
    if (const auto& impact = study_.first_impact()) {
        for (const std::uint32_t vertex : impact->vertices)
            points.push_back(study_.models()[0].mesh().vertices[vertex]);
    }
    std::vector<glm::dvec2> shown;
    for (const Vec3& point : points) {
        if (const auto pixel = camera_.project(point)) shown.push_back(corner_ + *pixel);
    }
    constexpr ImU32 green = IM_COL32(110, 240, 150, 255);
    ImDrawList& list = *ImGui::GetBackgroundDrawList();
    for (const glm::dvec2& pixel : shown) list.AddCircleFilled(im(pixel), static_cast<float>(0.25 * em()), green);
    if (!study_.is_pair() || shown.size() != 2) return;
    list.AddLine(im(shown[0]), im(shown[1]), green, 2 * window_.scale());
    put_text(list, (shown[0] + shown[1]) / 2.0 - glm::dvec2(0, em()), {0.5, 1}, green,
             fmt::format("{:.4g}", study_.separation().distance));
}

nlohmann::json CollisionViewer::status() const {
    return {{"pose", pose_text(study_.pose())},
            {"time", study_.time()},
            {"level", look.level},
            {"triangle_pairs", study_.touching().size()},
            {"distance", study_.separation().distance}};
}

}  // namespace talus
