#include "app/viewer/plan/plan_drawing.hpp"

namespace talus {
namespace {

// The ends of its rims and sharp edges, which keep a see-through mesh legible.
std::vector<glm::vec4> creases_of(const Mesh& mesh, const Vec3& middle) {
    std::vector<std::pair<std::array<std::uint32_t, 2>, Vec3>> sides;
    for (std::size_t k = 0; k < 3 * mesh.triangles.size(); ++k) {
        if (is_degenerate(mesh.corners(k / 3))) continue;
        const auto [low, high] = std::minmax(mesh.triangles[k / 3][k % 3], mesh.triangles[k / 3][(k + 1) % 3]);
        sides.push_back({{low, high}, unit(area_vector(mesh.corners(k / 3)))});
    }
    std::ranges::sort(sides);
    std::vector<glm::vec4> ends;
    for (std::size_t k = 0; k < sides.size(); ++k) {
        const auto& [edge, normal] = sides[k];
        const bool is_shared = k + 1 < sides.size() && sides[k + 1].first == edge;
        if (is_shared && std::abs(dot(normal, sides[++k].second)) > 0.7) continue;
        for (const std::uint32_t vertex : edge) ends.emplace_back(relative(mesh.vertices[vertex], middle), 1);
    }
    return ends;
}

}  // namespace

PlanDrawing::Body::Body(const Mesh& mesh) : middle{{}, mesh.bounds().centre()} {
    std::vector<glm::vec4> corners;
    for (std::size_t k = 0; k < mesh.triangles.size(); ++k) {
        for (const Vec3& corner : mesh.corners(k)) corners.emplace_back(relative(corner, middle.shift), 1);
    }
    surface.upload(corners);
    creases.upload(creases_of(mesh, middle.shift));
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
