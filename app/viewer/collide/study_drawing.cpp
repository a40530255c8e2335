#include "app/viewer/collide/study_drawing.hpp"

#include <numeric>

#include "sim/geometry/collide/model.hpp"

namespace talus {
namespace {

Mesh touching_in(const Study& study, std::size_t model) {
    std::vector<std::uint32_t> triangles;
    for (const collide::IndexPair& pair : study.touching()) {
        triangles.push_back(pair[model]);
        if (!study.is_pair()) triangles.push_back(pair[1]);
    }
    std::ranges::sort(triangles);
    triangles.erase(std::unique(triangles.begin(), triangles.end()), triangles.end());
    const Mesh& whole = study.models()[model].mesh();
    Mesh part;
    for (const std::uint32_t triangle : triangles) {
        const auto first = static_cast<std::uint32_t>(part.vertices.size());
        std::ranges::copy(whole.corners(triangle), std::back_inserter(part.vertices));
        part.triangles.push_back({first, first + 1, first + 2});
    }
    return part;
}

std::vector<glm::vec4> edges_at(const collide::Hierarchy& hierarchy, int level) {
    std::vector<glm::vec4> ends;
    if (level < 0) return ends;
    for (const std::array<Vec3, 8>& box : collide::volumes_at(hierarchy, static_cast<unsigned>(level))) {
        for (const auto& [from, to] : box_edges) {
            for (const unsigned corner : {from, to}) ends.emplace_back(relative(box[corner], hierarchy.middle), 1);
        }
    }
    return ends;
}

}  // namespace

void StudyDrawing::upload(const Study& study, int level) {
    const bool reshaped = std::exchange(shapes_, study.shapes()) != study.shapes();
    const bool changed = std::exchange(changes_, study.changes()) != study.changes();
    const bool relevelled = std::exchange(level_, level) != level;
    for (std::size_t k = 0; k < study.models().size(); ++k) {
        const Mesh& mesh = study.models()[k].mesh();
        const collide::Hierarchy& hierarchy = study.models()[k].parts().hierarchy;
        Body& body = bodies_[k];
        body.middle = hierarchy.middle;
        if (reshaped) body.surface.upload(corners_of(mesh, body.middle));
        if (changed) body.touching.upload(corners_of(touching_in(study, k), body.middle));
        if (reshaped || relevelled) body.volumes.upload(edges_at(hierarchy, level));
    }
}

void StudyDrawing::draw_each(const Study& study, const Camera& camera, RecordBuffer Body::*part,
                             const std::array<glm::vec4, 2>& colours) {
    for (std::size_t k = 0; k < study.models().size(); ++k)
        program_.draw(part == &Body::volumes ? GL_LINES : GL_TRIANGLES, bodies_[k].*part,
                      study.pose_of(k) * Pose{{}, bodies_[k].middle}, colours[k], camera);
}

void StudyDrawing::draw(const Study& study, const StudyLook& look, const Camera& camera) {
    const auto clear = [](std::array<glm::vec4, 2> colours, float alpha) {
        for (glm::vec4& colour : colours) colour.a = alpha;
        return colours;
    };
    constexpr std::array<glm::vec4, 2> reds{{{1, 0.2F, 0.35F, 1}, {1, 0.36F, 0.16F, 1}}};
    upload(study, look.level);
    glEnable(GL_DEPTH_TEST);
    draw_each(study, camera, &Body::touching, reds);
    if (!look.see_through) draw_each(study, camera, &Body::surface, study_colours);
    const Blending blending;
    if (look.see_through) draw_each(study, camera, &Body::surface, clear(study_colours, 0.3F));
    draw_each(study, camera, &Body::volumes, clear(study_colours, 0.6F));
    // The touching triangles that are hidden show through.
    glDisable(GL_DEPTH_TEST);
    draw_each(study, camera, &Body::touching, clear(reds, 0.3F));
}

}  // namespace talus
