// What a simulation does only when several ranks share it: splitting the world, and keeping the split even.
#include <fmt/format.h>

#include "sim/engine/engine.hpp"
#include "sim/model/fill/saved_grains.hpp"
#include "sim/solvers/sph/state.hpp"

namespace talus {
namespace {

// A new split costs about as much as two rebuilds.
constexpr std::int64_t steps_between_balances = 100;
constexpr double tolerated_imbalance = 1.1;

// The fullest rank's count over the mean. A few particles more or less are not worth a new split.
double imbalance_of(std::span<const double> counts) {
    constexpr double few = 16;
    double sum = 0;
    for (const double count : counts) sum += count;
    return (std::ranges::max(counts) + few) / (sum / static_cast<double>(counts.size()) + few);
}

}  // namespace

void check_is_distributed(const Scene& scene, const Ranks& ranks) {
    if (!ranks.are_several()) return;
    std::vector<std::string_view> names;
    if (!scene.bodies.empty()) names.emplace_back("rigid bodies, in [[bodies]]");
    if (scene.bodies.empty() && has_clumps(scene)) names.emplace_back("rigid bodies, as clumps");
    if (!scene.cloths.empty()) names.emplace_back("cloth, in [[cloths]]");
    if (!scene.continua.empty()) names.emplace_back("material points (MPM), in [[continua]]");
    if (names.empty()) return;
    throw BadInput(
        scene.origin,
        fmt::format("it cannot be split over {} ranks, since it has {}", ranks.count(), fmt::join(names, ", and ")),
        "run it without mpirun; only spheres, walls and fluids are distributed");
}

void Engine::split_world(Population& population, std::span<const FluidParticle> particles) {
    std::vector<Vec3> points;
    points.reserve(population.spheres.size() + particles.size());
    for (const Sphere& sphere : population.spheres) points.push_back(sphere.position);
    for (const FluidParticle& particle : particles) points.push_back(particle.position);
    partition_.emplace(ranks_, scene_.world, std::exchange(points, {}));
    deliver_spheres(population, *partition_);
}

void Engine::split_world(const Checkpoint& checkpoint) {
    std::vector<Vec3> points = read_sphere_positions(checkpoint, ranks_);
    if (!scene_.fluids.empty()) {
        const FluidSpace space(scene_.world, fluid_settings(scene_));
        for (const LooseParticle& particle : read_loose_particles(checkpoint, ranks_))
            points.push_back(space.position_of(particle.centre.at));
    }
    for (Vec3& point : points) point = scene_.world.wrap(point);
    partition_.emplace(ranks_, scene_.world, points);
}

RankCounts Engine::holdings() const {
    const RankCounts spheres = solver_->holdings();
    const RankCounts fluid = fluid_ ? fluid_->solver().state().migration->holdings() : RankCounts{};
    return {spheres.own + fluid.own, spheres.ghosts + fluid.ghosts, spheres.migrated + fluid.migrated};
}

// It comes straight before a span of the fluid, which has to rebuild on the new split before anything looks at it.
void Engine::balance_if_due() {
    const std::int64_t ticks = fluid_ ? fluid_->plan().ticks : 1;
    if (steps() % ((steps_between_balances + ticks - 1) / ticks * ticks) != 0) return;
    const double imbalance = imbalance_of(ranks_.gather(std::vector{static_cast<double>(holdings().own)}));
    // Where particles lie in a few layers, no split is even.
    best_imbalance_ = std::min(best_imbalance_, imbalance);
    if (imbalance <= tolerated_imbalance * best_imbalance_) return;
    std::vector<Vec3> points = solver_->positions().positions;
    if (fluid_)
        std::ranges::copy(fluid_->solver().frame({.fields = {}, .by_id = false}).positions, std::back_inserter(points));
    *partition_ = Partition(ranks_, scene_.world, points);
    std::vector<double> counts(ranks_.count());
    for (const Vec3& point : points) ++counts[partition_->owner_of(point)];
    ranks_.reduce(counts, Reduction::sum);
    best_imbalance_ = imbalance_of(counts);
    ++rebalances_;
    solver_->rebuild();
    if (fluid_) fluid_->solver().rebuild_soon();
}

}  // namespace talus
