// What a user may change during a run.
#include "sim/engine/engine.hpp"
#include "sim/engine/tuning/tuning.hpp"
#include "sim/model/fill/fill.hpp"

namespace talus {

void Engine::set_gravity(const Vec3& gravity) {
    model_.scene.world.gravity = gravity;
    model_.scene.gravity_table = {};
    apply(ConstantsChanged{});
}

void Engine::set_friction(std::size_t material, double friction) {
    model_.scene.materials.at(material).friction = friction;
    apply(ConstantsChanged{});
}

void Engine::rebuild_solvers(const std::function<void(Population&)>& change) {
    probes_.disconnect();
    solvers_.rebuild(change);
    connect_solvers();
}

void Engine::set_execution(const ExecutionRequest& request, Notes& notes) {
    const ParticleCounts counts = particle_counts();
    const Execution chosen =
        choose_execution(request, scene(), counts, may_gain_on_device(scene(), request, counts), notes);
    auto executor = std::make_unique<Executor>(chosen.executor, Solvers::first_program(scene()));
    execution_ = chosen;
    rebuild_solvers([&](Population&) { adopt(std::move(executor)); });
}

std::uint32_t Engine::add_sphere(Sphere sphere) {
    Scene& scene = model_.scene;
    const Origin origin{"the added sphere"};
    Population all{spheres_of(frame({.fields = {FieldId::velocity, FieldId::material, FieldId::fixed, FieldId::mass},
                                     .members = true})),
                   {},
                   {},
                   0,
                   {}};
    if (!scene.has_spheres())
        throw BadInput(origin, "the step of a scene without spheres is too long for one", "add one to the scene file");
    if (scene.materials.empty()) throw BadInput(origin, "the scene has no material for it", "add one");
    sphere.position = scene.world.wrap(sphere.position);
    for (const Sphere& other : all.spheres) {
        if (other.material == sphere.material) sphere.density = std::max(sphere.density, other.density);
    }
    sphere.density = scene.materials.at(sphere.material).density.value_or(sphere.density);
    if (sphere.density == 0) throw BadInput(origin, "its material has no density", "choose another");
    all.expected = expected_spheres(scene);
    if (!has_room(scene, obstacles(), all.spheres, sphere))
        throw BadInput(origin, "there is no room for it there", "choose another place");
    all.spheres.push_back(sphere);
    Notes repeated;
    const GranularSettings settings = choose_settings(scene, all, repeated);

    const auto id = static_cast<std::uint32_t>(environment_.ids.all++);
    rebuild_solvers([&](Population& population) {
        model_.settings = settings;
        if (model_.first_body() == id) model_.groups.add(1);
        scene.particles.push_back({sphere.material, sphere.fixed, ListedSpheres{{sphere}}, origin});
        population.spheres.push_back(sphere);
        population.ids.push_back(id);
    });
    return id;
}

}  // namespace talus
