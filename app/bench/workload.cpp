#include "app/bench/workload.hpp"

#include <fmt/format.h>

#include "app/bench/agreement.hpp"
#include "scheduler/cache.hpp"
#include "scheduler/stopwatch.hpp"
#include "sim/engine/engine.hpp"
#include "sim/engine/tuning/sample.hpp"
#include "sim/model/materials.hpp"

namespace talus {
namespace {

// To five digits, since machines round a fill's radii differently in the last place.
std::string fingerprint_of(Engine& engine) {
    const Scene& scene = engine.scene();
    std::string text;
    const auto add = [&](const auto& values) { text += fmt::format("{:.5g};", fmt::join(values, " ")); };
    add(scene.world.box.size());
    add(scene.world.gravity);
    add(std::array{engine.settings().step, scene.contact.stiffness.value_or(0)});
    text += fmt::format("{} {};", fmt::join(scene.world.periodic, " "), engine.id_count());
    for (const Material& each : scene.materials)
        add(std::array{each.density.value_or(0), each.young.value_or(0), each.poisson,
                       each.restitution.value_or(default_restitution), each.friction.value_or(default_friction)});
    for (const Wall& wall : scene.walls) {
        const auto* plane = std::get_if<Plane>(&wall.shape);
        add(plane != nullptr ? plane->point : bounds_of(wall, scene.world).min);
        add(plane != nullptr ? plane->normal : bounds_of(wall, scene.world).max);
        if (const auto* mesh = std::get_if<PlacedMesh>(&wall.shape))
            text += fmt::format("{};", mesh->surface->mesh().triangles.size());
        if (!wall.motions.empty()) add(std::array{top_speed_of(wall, scene.world)});
    }
    for (const Feed& feed : scene.feeds) add(std::array{feed.rate, feed.sizes.min, feed.sizes.max});
    for (const Material& each : scene.materials) {
        if (needs_full_law(scene)) add(std::array{each.rolling_friction.value_or(0), each.surface_energy.value_or(0)});
    }
    const Frame frame = engine.frame({.fields = {FieldId::velocity}, .by_id = false});
    std::array<double, 5> sums{};
    for (std::size_t i = 0; i < frame.ids.size(); ++i) {
        for (std::size_t axis = 0; axis < 3; ++axis) sums[axis] += frame.positions[i][axis] - scene.world.box.min[axis];
        sums[3] += frame.find(FieldId::radius)[i];
        sums[4] += length(frame.vector(FieldId::velocity, i));
    }
    add(sums);
    return fmt::format("{:016x}", hash_of(text));
}

}  // namespace

Workload::Workload(Scene scene, const Effort& effort, std::optional<std::int64_t> warm_up, unsigned threads,
                   const Heartbeat& beat, Notes& notes) {
    const std::filesystem::path source = scene.origin.source;
    facts_.name = source.filename().string();
    {
        Engine engine(std::move(scene), {.mode = Mode::host, .threads = threads}, notes);
        facts_.fingerprint = fingerprint_of(engine);
        facts_.spheres = engine.id_count();
        // A scene often starts at rest, and is in full swing a third of the way through.
        constexpr double fewest_counted = 3000;
        const std::optional<double> end = engine.scene().time.end;
        const auto affordable = static_cast<std::int64_t>(
            effort.warm_up_sphere_steps / std::max(static_cast<double>(facts_.spheres), fewest_counted));
        const std::int64_t steps = warm_up.value_or(end ? std::min(affordable, engine.steps_in(*end / 3)) : affordable);
        engine.advance_to(steps, [&] { return beat(), false; });
        facts_.warm_up_steps = static_cast<std::uint64_t>(steps);
        scene_ = engine.scene();
        scene_.particles.clear();
        settings_ = engine.settings();
        population_ = engine.solvers().spheres()->hand_over();
    }
    if (population_.spheres.empty()) {
        throw BadInput(scene_.origin,
                       fmt::format("no sphere is left in the world after {} steps of warm-up", facts_.warm_up_steps),
                       "give a shorter --warm-up");
    }
    if (population_.spheres.size() > effort.most_spheres)
        population_ = sample_of(population_, scene_.world, effort.most_spheres);
    facts_.timed_spheres = population_.spheres.size();
    choose_steps(effort, threads);
}

// A round ends with a rebuild where it can, so that it holds rebuilds in their true share.
void Workload::choose_steps(const Effort& effort, unsigned threads) {
    constexpr std::uint64_t fewest_steps = 6;
    Executor executor({.device = std::nullopt, .threads = threads});
    const auto solver = start(executor, {});
    const Census census = solver->system().census();
    facts_.large_small_contacts = census.large_small;
    facts_.contacts = census.small_small + census.large_small + census.large_large + census.wall;
    loads_ = solver->system().task_loads();
    const std::uint64_t earlier = solver->system().rebuilds();
    // The first rebuild is awaited for this many steps whatever the clock says, so a busy machine finds it too.
    constexpr double sphere_steps_a_second = 1e8;
    const auto awaited = static_cast<std::uint64_t>(effort.round_seconds * sphere_steps_a_second /
                                                    static_cast<double>(facts_.timed_spheres));
    const Stopwatch watch;
    for (std::uint64_t steps = 1; steps <= effort.most_steps; ++steps) {
        run(executor, *solver, 1);
        const bool rebuilt = solver->system().rebuilds() - earlier > facts_.rebuilds;
        if (rebuilt || facts_.rebuilds == 0) {
            facts_.steps = steps;
            facts_.rebuilds = solver->system().rebuilds() - earlier;
        }
        if (facts_.rebuilds == 0 && steps < awaited) continue;
        // Between rebuilds it waits for the next, and longer for the first.
        const double patience = facts_.rebuilds > 0 ? 2 : 4;
        if (facts_.steps >= fewest_steps && watch.seconds() > effort.round_seconds * (rebuilt ? 1 : patience)) break;
    }
}

std::unique_ptr<TimedSpheres> Workload::start(Executor& executor, const Setup& setup) const {
    executor.watch(Watch::nothing);
    return std::make_unique<TimedSpheres>(executor, scene_, settings_, Execution{setup.mode, setup.grid, {}},
                                          population_);
}

double Workload::run(Executor& executor, TimedSpheres& solver, std::uint64_t steps) {
    const Stopwatch watch;
    if (!solver.advance(static_cast<std::int64_t>(steps)))
        throw BlowUp(fmt::format("the simulation blew up at step {}; talus run names the sphere and the cause",
                                 solver.system().steps()));
    executor.finish();
    return watch.seconds() / static_cast<double>(steps);
}

double Workload::least_change() const {
    // Single precision moves a contact by this share of the largest radius, and a step turns that into a speed.
    constexpr double resolution = 1.2e-7;
    return std::max(length(scene_.world.gravity) * steps_of_agreement * settings_.step,
                    resolution * settings_.radius_max / settings_.step / most_deviation);
}

}  // namespace talus
