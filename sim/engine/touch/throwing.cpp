#include "sim/engine/touch/throwing.hpp"

#include "sim/engine/touch/scale.hpp"
#include "sim/model/fill/fill.hpp"
#include "sim/scene/added_ball.hpp"

namespace talus {
namespace {

// That of the largest sphere that moves, for which the step is known to be stable.
Sphere sphere_like(const Scene& scene, std::span<const Sphere> spheres) {
    Sphere ball;
    const auto largest =
        std::ranges::max_element(spheres, {}, [](const Sphere& sphere) { return sphere.fixed ? 0 : sphere.radius; });
    if (largest != spheres.end()) ball.material = largest->material;
    if ((largest == spheres.end() || largest->fixed) && !scene.feeds.empty())
        ball.material = static_cast<std::uint16_t>(scene.feeds[0].material);
    return ball;
}

// Half as dense again as the densest matter, so that it sinks in any of it.
double density_of_ball(const Scene& scene, double radius) {
    const auto is_own = [&](const BodyGroup& body) { return !body.fixed && !is_added_ball(scene, body); };
    double densest = 0;
    for (const Fluid& fluid : scene.fluids) densest = std::max(densest, fluid.density);
    for (const BodyGroup& body : scene.bodies) densest = std::max(densest, is_own(body) ? scene.density_of(body) : 0);
    for (const Continuum& continuum : scene.continua)
        densest = std::max(densest, scene.materials[continuum.material].density.value_or(0));
    // As heavy as a patch of the cloth of four times its radius.
    for (const Cloth& cloth : scene.cloths) densest = std::max(densest, 12 * cloth.area_density / radius);
    return densest > 0 ? 1.5 * densest : 1000;
}

bool is_clear_of_particles(std::span<const Frame> matter, const World& world, const Sphere& ball) {
    return std::ranges::none_of(matter, [&](const Frame& frame) {
        if ((frame.kind != "fluid" && frame.kind != "continuum") || frame.ids.empty()) return false;
        const double reach = ball.radius + 2 * frame.find(FieldId::radius)[0];
        return std::ranges::any_of(frame.positions, [&](const Vec3& position) {
            return length(world.separation(position, ball.position)) < reach;
        });
    });
}

// Whether its centre gets from there to the target through no wall. The target may lie on one.
bool has_free_flight(Obstacles& walls, const World& world, const Vec3& target, const Vec3& way, double radius,
                     double radii) {
    constexpr int probes_in_radius = 16;
    for (int k = 2; k < radii * probes_in_radius; ++k) {
        const double probe = radius / probes_in_radius;
        if (!walls.admit(world.wrap(target - way * (k * probe)), 0.6 * probe, nullptr)) return false;
    }
    return true;
}

}  // namespace

Sphere throw_ball_at(Engine& engine, const Vec3& target, const Vec3& direction) {
    const Scene& scene = engine.scene();
    const World& world = scene.world;
    const std::vector<Frame> matter = matter_of(engine);
    const std::vector<Sphere> spheres =
        spheres_of(engine.frame({.fields = {FieldId::material, FieldId::fixed}, .by_id = false, .members = true}));
    const Obstacles obstacles = engine.obstacles();
    Obstacles walls(scene, obstacles.poses(), {world, {}, {}});
    const double fitting = touch_radius(engine.model(), matter);
    const Vec3 gravity = scene.gravity_at(engine.time());
    const Vec3 down = gravity == Vec3{} ? Vec3{0, 0, -1} : unit(gravity);
    const Vec3 ahead = unit(direction);
    const Vec3 aim = world.box.clamp(world.box.centre() + within_plane(target - world.box.centre(), world, fitting));
    Sphere ball = sphere_like(scene, spheres);
    for (const double shrinking : {1.0, 0.7, 0.5, 0.35}) {
        ball.radius = fitting * shrinking;
        // The step is that of the smallest sphere so far.
        if (shrinking < 1 && ball.radius < engine.settings().radius_min) break;
        // As from a fall of ten diameters.
        const double speed = std::min(std::sqrt(40 * reference_gravity(world) * ball.radius),
                                      top_touch_speed(engine.model(), ball.radius));
        for (const Vec3& heading : {ahead, ahead + down, down, ahead - down * dot(ahead, down), down * -1}) {
            const Vec3 flat = within_plane(heading, world, ball.radius);
            if (length(flat) < 0.3) continue;
            const Vec3 way = unit(flat);
            for (const double radii : {5.0, 4.0, 3.0, 2.0, 7.0, 10.0, 14.0, 20.0}) {
                ball.position = world.wrap(aim - way * (radii * ball.radius));
                if (!has_free_flight(walls, world, aim, way, ball.radius, radii) ||
                    !has_room(scene, obstacles, spheres, ball) || !is_clear_of_particles(matter, world, ball))
                    continue;
                // On a parabola through the target, unless that needs more than its speed again.
                const Vec3 lift = gravity * (-radii * ball.radius / (2 * speed));
                ball.velocity = way * speed + lift * std::min(1.0, speed / std::max(length(lift), 1e-300));
                if (!scene.has_spheres()) ball.density = density_of_ball(scene, ball.radius);
                scene.has_spheres() ? engine.add_sphere(ball) : engine.add_ball(ball);
                return ball;
            }
        }
    }
    if (scene.cell) throw BadInput({"throw"}, "grains fill the periodic cell, so a ball has no room", "drag them");
    throw BadInput({"throw"}, "there is no room for a ball there", "aim at a more open place, inside the world");
}

}  // namespace talus
