#include "sim/engine/tuning/trials.hpp"

#include "scheduler/stopwatch.hpp"
#include "scheduler/tuner.hpp"
#include "sim/engine/tuning/sample.hpp"
#include "sim/engine/tuning/timed_spheres.hpp"

namespace talus {
namespace {

// More cores, and the GPUs that come with them, need more spheres to show what they can do.
constexpr std::size_t spheres_per_thread = 32768;
constexpr double seconds_of_steps = 0.008;
constexpr int fewest_steps = 4;

struct BlewUp : std::exception {};

// The seconds of a step, with its share of the rebuilds that `life` steps apart would bring.
double cost_of(Executor& executor, TimedSpheres& spheres, double life) {
    SphereSystem& solver = spheres.system();
    const Stopwatch rebuilding;
    solver.rebuild();
    executor.finish();
    const double rebuild = rebuilding.seconds();

    const std::uint64_t rebuilds = solver.rebuilds();
    const Stopwatch stepping;
    int steps = 0;
    while (steps == 0 || stepping.seconds() < seconds_of_steps) {
        // In growing batches, as a run would take them.
        const int more = std::max(steps / 2, fewest_steps);
        if (!spheres.advance(more)) throw BlewUp{};
        steps += more;
    }
    executor.finish();
    const double unplanned = rebuild * static_cast<double>(solver.rebuilds() - rebuilds);
    return std::max(stepping.seconds() - unplanned, 0.0) / steps + rebuild / std::max(life, 1.0);
}

}  // namespace

double expected_speed(const Scene& scene, const Population& population) {
    Box velocities = Box::none();
    double highest = -HUGE_VAL;
    double lowest = HUGE_VAL;
    Vec3 pull = scene.world.gravity;
    for (std::size_t axis = 0; axis < 3; ++axis) pull[axis] = scene.world.periodic[axis] ? 0 : pull[axis];
    for (const Sphere& sphere : population.spheres) {
        velocities.include(sphere.velocity);
        highest = std::max(highest, -dot(pull, sphere.position));
        lowest = std::min(lowest, -dot(pull, sphere.position));
    }
    // The drifting frame of the lists takes half of a fall's speed away, and a fall takes time to reach it.
    constexpr double share_of_fall = 0.35;
    return std::max(std::ranges::max(velocities.size()) / 2, share_of_fall * std::sqrt(2 * (highest - lowest)));
}

Trials::Trials(const Scene& scene, const Population& population, unsigned threads)
    : scene_(scene),
      sample_(sample_of(population, scene.world, spheres_per_thread * std::max(threads, 2U))),
      speed_(expected_speed(scene, population)) {}

std::optional<std::size_t> Trials::fastest(const std::vector<Choices>& candidates) {
    std::vector<std::unique_ptr<TimedSpheres>> solvers(candidates.size());
    std::vector<Contender> contenders;
    std::vector<std::size_t> places;
    for (std::size_t k = 0; k < candidates.size(); ++k) {
        const Choices& choices = candidates[k];
        const bool started = pool_.attempt(choices.execution.executor, [&](Executor& executor) {
            solvers[k] = std::make_unique<TimedSpheres>(executor, scene_, choices.settings, choices.execution, sample_);
        });
        if (!started) continue;
        places.push_back(k);
        contenders.emplace_back([this, &choices, &solver = *solvers[k]] {
            const double life = choices.settings.skin / (2 * speed_ * choices.settings.step);
            double cost = HUGE_VAL;
            pool_.attempt(choices.execution.executor,
                          [&](Executor& executor) { cost = cost_of(executor, solver, life); });
            return cost * choices.handicap;
        });
    }
    if (contenders.empty()) return std::nullopt;
    try {
        return places[fastest_of(contenders)];
    } catch (const BlewUp&) {
        return std::nullopt;  // the run itself will say why
    }
}

}  // namespace talus
