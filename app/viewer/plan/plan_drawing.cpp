#include "app/viewer/plan/plan_drawing.hpp"

namespace talus {

PlanDrawing::Body::Body(const Mesh& mesh) : middle{{}, mesh.bounds().centre()} {
    surface.upload(corners_of(mesh, middle.shift));
    std::vector<glm::vec4> ends;
    for (const std::uint32_t end : sharp_edges_of(mesh))
        ends.emplace_back(relative(mesh.vertices[end], middle.shift), 1);
    creases.upload(ends);
}

PlanDrawing::PlanDrawing(const PlanProblem& problem, const PlanResult& result)
    : obstacles_(problem.all_obstacles()),
      robot_(problem.robot),
      ends_{problem.ends[0].pose, problem.ends[1].pose},
      bounds_(problem.all_obstacles().bounds()) {
    constexpr std::size_t most_roads = 200'000;
    constexpr int parts_of_edge = 8;
    const auto point_of = [&](const Pose& pose) {
        return glm::vec4(relative(pose(robot_.middle.shift), obstacles_.middle.shift), 1);
    };
    std::vector<glm::vec4> points;
    for (std::size_t k = 0; k < result.roads.edges.size(); k += 1 + result.roads.edges.size() / most_roads) {
        for (const std::uint32_t end : result.roads.edges[k]) points.push_back(point_of(result.roads.poses[end]));
    }
    roads_.upload(points);
    points.clear();
    for (std::size_t k = 1; k < result.path.size(); ++k) {
        for (int part = 0; part <= parts_of_edge; ++part)
            points.push_back(point_of(pose_between(result.path[k - 1], result.path[k], 1.0 * part / parts_of_edge)));
    }
    path_.upload(points);
    const double radius = length(problem.robot.bounds().size()) / 4;
    for (const Pose& pose : result.path) bounds_.include(pose(robot_.middle.shift), radius);
    for (const Pose& pose : ends_) bounds_.include(pose(robot_.middle.shift), radius);
}

void PlanDrawing::draw(const Pose& robot, const PlanLook& look, const Camera& camera) {
    constexpr glm::vec3 slate{0.5F, 0.64F, 0.8F};
    constexpr glm::vec3 gold{1, 0.85F, 0.3F};
    glEnable(GL_DEPTH_TEST);
    program_.draw(GL_TRIANGLES, robot_.surface, robot * robot_.middle, {0.9F, 0.75F, 0.5F, 1}, camera);
    if (!look.see_through) program_.draw(GL_TRIANGLES, obstacles_.surface, obstacles_.middle, {slate, 1}, camera);
    const Blending blending;
    if (look.see_through) program_.draw(GL_TRIANGLES, obstacles_.surface, obstacles_.middle, {slate, 0.12F}, camera);
    program_.draw(GL_LINES, obstacles_.creases, obstacles_.middle, {slate, 0.6F}, camera);
    for (std::size_t k = 0; k < 2; ++k)
        program_.draw(GL_TRIANGLES, robot_.surface, ends_.at(k) * robot_.middle, {glm::vec3(end_colours.at(k)), 0.2F},
                      camera);
    // The more roads, the fainter each.
    const float alpha = std::clamp(20 / std::sqrt(1.0F + static_cast<float>(roads_.count())), 0.04F, 0.4F);
    if (look.roadmap) program_.draw(GL_LINES, roads_, obstacles_.middle, {0.8F, 0.6F, 1, alpha}, camera);
    glDisable(GL_DEPTH_TEST);
    program_.draw(GL_LINE_STRIP, path_, obstacles_.middle, {gold, 1}, camera);
}

}  // namespace talus
