#include "sim/plan/scene_obstacles.hpp"

#include <fmt/core.h>

#include "sim/core/words.hpp"
#include "sim/geometry/shape/form.hpp"

namespace talus {
namespace {

constexpr std::size_t most_body_triangles = 5'000'000;

Mesh moved(Mesh mesh, const Pose& pose) {
    for (Vec3& vertex : mesh.vertices) vertex = pose(vertex);
    return mesh;
}

// Its facets lie outside the true surface.
Mesh mesh_round(double radius, double straight) {
    const Mesh ball = capsule_form(1, 0).surface;
    double nearest = 1;
    for (std::size_t k = 0; k < ball.triangles.size(); ++k) {
        if (!is_degenerate(ball.corners(k)))
            nearest = std::min(nearest, std::abs(dot(ball.corners(k)[0], unit(area_vector(ball.corners(k))))));
    }
    return capsule_form(radius / nearest, straight).surface;
}

Mesh surface_of(const BodyGroup& group) {
    if (const auto* capsule = std::get_if<Capsule>(&group.source))
        return moved(mesh_round(capsule->radius, capsule->length), group.form->mass.frame.inverse());
    Mesh mesh = group.form->surface;
    if (!mesh.triangles.empty()) return mesh;
    for (const auto& [centre, radius] : std::get<ClumpTemplate>(group.source).spheres)
        mesh.append(moved(mesh_round(radius, 0), group.form->mass.frame.inverse() * Pose{{}, centre}));
    return mesh;
}

std::string name_for(const char* kind, const std::string& name, std::size_t index) {
    return name.empty() ? fmt::format("{} {}", kind, index) : fmt::format("the {} {}", kind, in_quotes(name));
}

}  // namespace

std::vector<Obstacle> obstacles_of(const Scene& scene, double time, const Origin& origin, const SceneRobot* skipped) {
    std::vector<Obstacle> obstacles;
    for (std::size_t k = 0; k < scene.walls.size(); ++k) {
        const Wall& wall = scene.walls[k];
        if (time < wall.from || time >= wall.until.value_or(HUGE_VAL)) continue;
        Mesh mesh = moved(surface_of(wall, scene.world), pose_at(wall, time));
        mesh.merge_vertices();
        if (!mesh.triangles.empty()) obstacles.push_back({name_for("wall", wall.name, k), Solid::of(std::move(mesh))});
    }
    std::size_t triangles = 0;
    for (std::size_t k = 0; k < scene.bodies.size(); ++k) {
        const BodyGroup& group = scene.bodies[k];
        if (group.form->is_bare ||
            (skipped != nullptr && k >= skipped->first_body && k < skipped->first_body + skipped->links.size()))
            continue;
        const Mesh one = surface_of(group);
        triangles += one.triangles.size() * group.count();
        if (triangles > most_body_triangles)
            throw BadInput(origin, "the scene's bodies have too many triangles to plan among",
                           fmt::format("the limit is {}", most_body_triangles));
        Mesh all;
        for (std::size_t copy = 0; copy < group.count(); ++copy) all.append(moved(one, group.pose_of(copy)));
        if (!all.triangles.empty()) obstacles.push_back({name_for("body", group.name, k), Solid::of(std::move(all))});
    }
    return obstacles;
}

}  // namespace talus
