#include "sim/scene/added_ball.hpp"

#include "sim/scene/keys/plane_bodies.hpp"

namespace talus {
namespace {

constexpr const char* ball_source = "the added ball";

}  // namespace

BodyGroup ball_body(const Sphere& ball, const World& world) {
    BodyGroup body;
    body.origin = {ball_source};
    body.source = Capsule{ball.radius, 0};
    body.pose.shift = ball.position;
    body.velocity = ball.velocity;
    Form form = capsule_form(ball.radius, 0);
    if (const auto across = axis_across(form, world)) {
        form = plane_form(body, form, world, *across, {});
        body.velocity[*across] = 0;
    }
    body.form = std::make_shared<const Form>(std::move(form));
    return body;
}

bool is_added_ball(const Scene& scene, const BodyGroup& body) {
    return scene.materials[body.material].origin.source == ball_source;
}

void append_ball(Scene& scene, BodyGroup ball, double density) {
    const bool follows_like =
        !scene.bodies.empty() && is_added_ball(scene, scene.bodies.back()) && scene.materials.back().density == density;
    if (!follows_like) {
        Material material;
        material.name = "ball";
        while (std::ranges::count(scene.materials, material.name, &Material::name) > 0) material.name += "_";
        material.density = density;
        material.origin = {ball_source};
        scene.materials.push_back(std::move(material));
    }
    ball.material = scene.materials.size() - 1;
    ball.first = scene.body_count();
    scene.bodies.push_back(std::move(ball));
    if (!scene.body_nudges.empty()) scene.body_nudges.emplace_back();
}

}  // namespace talus
