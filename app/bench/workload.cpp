#include "app/bench/workload.hpp"

#include <fmt/format.h>

#include "app/bench/agreement.hpp"
#include "scheduler/cache.hpp"
#include "scheduler/stopwatch.hpp"
#include "sim/engine/engine.hpp"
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
    for (const Fluid& fluid : scene.fluids)
        add(std::array{fluid.spacing, fluid.density, fluid.viscosity, static_cast<double>(scene.sph.method)});
    for (const Continuum& each : scene.continua) add(std::array{each.cell, static_cast<double>(each.model)});
    for (const Cloth& cloth : scene.cloths) add(std::array{cloth.area_density, cloth.thickness, cloth.bending});
    const Frame frame = has_only_loose_spheres(scene) ? engine.frame({.fields = {FieldId::velocity}, .by_id = false})
                                                      : state_of(engine);
    std::array<double, 5> sums{};
    for (std::size_t i = 0; i < frame.ids.size(); ++i) {
        for (std::size_t axis = 0; axis < 3; ++axis) sums[axis] += frame.positions[i][axis] - scene.world.box.min[axis];
        sums[3] += frame.find(FieldId::radius)[i];
        sums[4] += length(frame.vector(FieldId::velocity, i));
    }
    add(sums);
    return fmt::format("{:016x}", hash_of(text));
}

// Of a step, in that of a sphere. It is by rule, so that every machine warms up alike.
double work_of(const ParticleCounts& counts) {
    return static_cast<double>(counts.spheres + 20 * counts.fluid + 4 * counts.points + 150 * counts.bodies +
                               100 * counts.cloth_vertices);
}

}  // namespace

Workload::Workload(Scene scene, const Effort& effort, std::optional<std::int64_t> warm_up, unsigned threads,
                   const Heartbeat& beat, Notes& notes)
    : has_grid_(scene.has_spheres()) {
    const Origin origin = scene.origin;
    facts_.name = std::filesystem::path(origin.source).filename().string();
    facts_.has_only_spheres = has_only_loose_spheres(scene);
    scene.probes.clear();
    scene.time.longest_step = 0;
    {
        Engine engine(std::move(scene), {.mode = Mode::host, .threads = threads}, notes);
        const ParticleCounts counts = engine.particle_counts();
        facts_.fingerprint = fingerprint_of(engine);
        facts_.spheres = counts.present();
        period_ = static_cast<std::uint64_t>(engine.longest_period());
        work_of_particle_ = std::max(work_of(counts) / (static_cast<double>(counts.present()) + 1e-9), 1.0);
        // A scene often starts at rest, and is in full swing a third of the way through.
        constexpr double fewest_counted = 3000;
        const std::optional<double> end = engine.scene().time.end;
        const auto affordable =
            static_cast<std::int64_t>(effort.warm_up_sphere_steps / std::max(work_of(counts), fewest_counted));
        const std::int64_t steps = warm_up.value_or(end ? std::min(affordable, engine.steps_in(*end / 3)) : affordable);
        engine.advance_to(steps, [&] { return beat(), false; });
        facts_.warm_up_steps = static_cast<std::uint64_t>(steps);

        steps_to_agree_ = facts_.has_only_spheres ? steps_of_agreement : spans_of_agreement * period_;
        const GranularSettings& settings = engine.settings();
        // Single precision moves a contact by this share of the largest radius, and a step turns that into a speed.
        constexpr double resolution = 1.2e-7;
        least_change_ =
            std::max(length(engine.scene().world.gravity) * static_cast<double>(steps_to_agree_) * settings.step,
                     resolution * settings.radius_max / settings.step / most_deviation);
        starter_ = starter_from(engine, effort.most_spheres);
    }
    if (starter_.particles == 0) {
        throw BadInput(origin,
                       fmt::format("no {} is left in the world after {} steps of warm-up",
                                   facts_.has_only_spheres ? "sphere" : "particle", facts_.warm_up_steps),
                       "give a shorter --warm-up");
    }
    facts_.timed_spheres = starter_.particles;
    choose_steps(effort, threads);
}

// A round ends with a rebuild where it can, so that it holds rebuilds in their true share.
void Workload::choose_steps(const Effort& effort, unsigned threads) {
    constexpr std::uint64_t fewest_spans = 6;
    Executor executor({.device = std::nullopt, .threads = threads});
    const auto timed = start(executor, {});
    const Census census = timed->census();
    facts_.large_small_contacts = census.large_small;
    facts_.contacts = census.small_small + census.large_small + census.large_large + census.wall;
    const std::uint64_t earlier = timed->rebuilds();
    // The first rebuild is awaited for this many steps whatever the clock says, so a busy machine finds it too.
    constexpr double sphere_steps_a_second = 1e8;
    const auto awaited = static_cast<std::uint64_t>(effort.round_seconds * sphere_steps_a_second /
                                                    (work_of_particle_ * static_cast<double>(facts_.timed_spheres)));
    const Stopwatch watch;
    for (std::uint64_t steps = period_; steps <= std::max(effort.most_steps, fewest_spans * period_);
         steps += period_) {
        run(executor, *timed, period_);
        const bool rebuilt = timed->rebuilds() - earlier > facts_.rebuilds;
        if (rebuilt || facts_.rebuilds == 0) {
            facts_.steps = steps;
            facts_.rebuilds = timed->rebuilds() - earlier;
        }
        if (facts_.rebuilds == 0 && steps < awaited) continue;
        // Between rebuilds it waits for the next, and longer for the first.
        const double patience = facts_.rebuilds > 0 ? 2 : 4;
        if (facts_.steps >= fewest_spans * period_ && watch.seconds() > effort.round_seconds * (rebuilt ? 1 : patience))
            break;
    }
}

std::unique_ptr<TimedRun> Workload::start(Executor& executor, const Setup& setup) const {
    executor.watch(Watch::nothing);
    return starter_.start(executor, setup);
}

double Workload::run(Executor& executor, TimedRun& run, std::uint64_t steps) {
    const Stopwatch watch;
    run.advance(static_cast<std::int64_t>(steps));
    executor.finish();
    return watch.seconds() / static_cast<double>(steps);
}

}  // namespace talus
