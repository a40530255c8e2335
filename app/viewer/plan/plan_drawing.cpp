#include "app/viewer/plan/plan_drawing.hpp"

namespace talus {

PlanDrawing::Body::Body(const Mesh& mesh) : middle{{}, mesh.vertices.empty() ? Vec3{} : mesh.bounds().centre()} {
    surface.upload(corners_of(mesh, middle.shift));
    std::vector<glm::vec4> ends;
    for (const std::uint32_t end : sharp_edges_of(mesh))
        ends.emplace_back(relative(mesh.vertices[end], middle.shift), 1);
    creases.upload(ends);
}

PlanDrawing::PlanDrawing(const PlanFigure& figure) : obstacles_(figure.obstacles), bounds_(figure.obstacles.bounds()) {
    constexpr std::size_t most_roads = 200'000;
    for (const Mesh& part : figure.parts) parts_.emplace_back(part);
    std::ranges::transform(figure.ends, std::back_inserter(ends_), figure.poses_at);
    const auto point_of = [&](const PlanFigure::Row& row) {
        return glm::vec4(relative(figure.marker_at(row), obstacles_.middle.shift), 1);
    };
    const Roads& roads = figure.answer.report.roads;
    std::vector<glm::vec4> points;
    for (std::size_t k = 0; k < roads.edges.size(); k += 1 + roads.edges.size() / most_roads) {
        for (const std::uint32_t end : roads.edges[k]) points.push_back(point_of(roads.poses[end]));
    }
    roads_.upload(points);
    points.clear();
    const std::vector<PlanFigure::Row>& path = figure.answer.path;
    const std::size_t parts_of_edge = 1 + 400 / (1 + path.size());
    for (std::size_t k = 1; k < path.size(); ++k) {
        for (std::size_t part = 0; part <= parts_of_edge; ++part)
            points.push_back(point_of(
                figure.between(path[k - 1], path[k], static_cast<double>(part) / static_cast<double>(parts_of_edge))));
    }
    path_.upload(points);
    for (std::size_t k = 0; k < parts_.size(); ++k) {
        if (figure.parts[k].vertices.empty()) continue;
        const double radius = length(figure.parts[k].bounds().size()) / 4;
        for (const std::vector<Pose>& end : ends_) bounds_.include(end[k](parts_[k].middle.shift), radius);
        for (std::size_t row = 0; row < path.size(); row += 1 + path.size() / 200)
            bounds_.include(figure.poses_at(path[row])[k](parts_[k].middle.shift), radius);
    }
}

void PlanDrawing::draw_robot(std::span<const Pose> parts, const glm::vec4& colour, const Camera& camera) {
    for (std::size_t k = 0; k < parts.size(); ++k)
        program_.draw(GL_TRIANGLES, parts_[k].surface, parts[k] * parts_[k].middle, colour, camera);
}

void PlanDrawing::draw(std::span<const Pose> parts, bool collides, const PlanLook& look, const Camera& camera) {
    constexpr glm::vec3 slate{0.5F, 0.64F, 0.8F};
    constexpr glm::vec3 gold{1, 0.85F, 0.3F};
    glEnable(GL_DEPTH_TEST);
    draw_robot(parts, collides ? glm::vec4{1, 0.3F, 0.7F, 1} : glm::vec4{0.9F, 0.75F, 0.5F, 1}, camera);
    if (!look.see_through) program_.draw(GL_TRIANGLES, obstacles_.surface, obstacles_.middle, {slate, 1}, camera);
    const Blending blending;
    if (look.see_through) program_.draw(GL_TRIANGLES, obstacles_.surface, obstacles_.middle, {slate, 0.12F}, camera);
    program_.draw(GL_LINES, obstacles_.creases, obstacles_.middle, {slate, 0.6F}, camera);
    for (std::size_t k = 0; k < ends_.size(); ++k) draw_robot(ends_[k], {glm::vec3(end_colours.at(k)), 0.2F}, camera);
    // The more roads, the fainter each.
    const float alpha = std::clamp(20 / std::sqrt(1.0F + static_cast<float>(roads_.count())), 0.04F, 0.4F);
    if (look.roadmap) program_.draw(GL_LINES, roads_, obstacles_.middle, {0.8F, 0.6F, 1, alpha}, camera);
    glDisable(GL_DEPTH_TEST);
    program_.draw(GL_LINE_STRIP, path_, obstacles_.middle, {gold, 1}, camera);
}

}  // namespace talus
