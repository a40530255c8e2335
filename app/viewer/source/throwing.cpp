#include "app/viewer/source/throwing.hpp"

#include "sim/model/fill/fill.hpp"
#include "sim/model/frame_spheres.hpp"

namespace talus {

void throw_boulder_at(Engine& engine, const Vec3& target, const Vec3& direction) {
    const Scene& scene = engine.scene();
    const GranularSettings& settings = engine.settings();
    const std::vector<Sphere> spheres =
        spheres_of(engine.frame({.fields = {FieldId::material, FieldId::fixed}, .by_id = false, .members = true}));
    const auto model =
        std::ranges::max_element(spheres, {}, [](const Sphere& sphere) { return sphere.fixed ? 0 : sphere.radius; });
    const Obstacles obstacles = engine.obstacles();
    Sphere boulder;
    boulder.radius = settings.large_radius_min;
    if (model != spheres.end()) {
        boulder.material = model->material;
        boulder.radius = is_large(model->radius, settings.large_radius) && !model->fixed
                             ? std::max(0.7 * model->radius, 1.01 * settings.large_radius)
                             : 2.5 * settings.large_radius;
    }
    // As from a fall of ten diameters on Earth, if the step resolves that.
    const double speed = std::min(std::sqrt(40 * 9.81 * boulder.radius), 0.05 * settings.radius_min / settings.step);
    for (const Vec3& way : {direction, direction * 0.6 + Vec3{0, 0, -0.8}, Vec3{0, 0, -1}}) {
        for (const double radii : {5.0, 4.0, 3.0, 2.0, 7.0, 10.0, 1.2}) {
            boulder.position = scene.world.wrap(target - way * (radii * boulder.radius / length(way)));
            boulder.velocity = way * (speed / length(way));
            if (!has_room(scene, obstacles, spheres, boulder)) continue;
            engine.add_sphere(boulder);
            return;
        }
    }
    throw BadInput({"throw"}, "there is no room for a boulder there", "aim at a more open place, inside the world");
}

}  // namespace talus
