#include "sim/engine/load_balancer.hpp"

#include "sim/model/fill/saved_grains.hpp"
#include "sim/solvers/sph/solver.hpp"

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

std::vector<Vec3> positions_in(const InitialState& initial) {
    std::vector<Vec3> points;
    points.reserve(initial.spheres.spheres.size() + initial.fluid.size());
    for (const Sphere& sphere : initial.spheres.spheres) points.push_back(sphere.position);
    for (const FluidParticle& particle : initial.fluid) points.push_back(particle.position);
    return points;
}

// The partition is of the world before any deformation.
std::vector<Vec3> at_rest(std::vector<Vec3> points, const Environment& environment) {
    if (!environment.scene.cell) return points;
    const Vec3 back = environment.cell.strain_at(environment.clock.steps) * -1;
    for (Vec3& point : points) point = stretched(point, environment.scene.world.box.centre(), back);
    return points;
}

std::vector<Vec3> positions_in(const Archive& checkpoint, const Environment& environment) {
    const Scene& scene = environment.scene;
    Ranks& ranks = environment.ranks;
    std::vector<Vec3> points = scene.has_spheres() ? read_sphere_positions(checkpoint, ranks) : std::vector<Vec3>{};
    std::ranges::copy(read_fluid_positions(checkpoint, scene, ranks), std::back_inserter(points));
    points = at_rest(std::move(points), environment);
    for (Vec3& point : points) point = scene.world.wrap(point);
    return points;
}

}  // namespace

LoadBalancer::LoadBalancer(const Environment& environment, InitialState& initial)
    : environment_(environment), partition_(environment.ranks, environment.scene.world, positions_in(initial)) {
    deliver_spheres(initial.spheres, partition_);
}

LoadBalancer::LoadBalancer(const Environment& environment, const Archive& checkpoint)
    : environment_(environment),
      partition_(environment.ranks, environment.scene.world, positions_in(checkpoint, environment)) {}

// The step has to end a span of every solver, so that each rebuilds on the new split before anything looks at it.
bool LoadBalancer::repartition_if_due(const Solvers& solvers) {
    std::int64_t period = 1;
    for (const auto& solver : solvers) period = std::max(period, solver->period());
    if ((environment_.clock.steps + 1) % ((steps_between_balances + period - 1) / period * period) != 0) return false;
    Ranks& ranks = environment_.ranks;
    const double imbalance = imbalance_of(ranks.gather(std::vector{static_cast<double>(rank_counts_of(solvers).own)}));
    // Where particles lie in a few layers, no split is even.
    best_imbalance_ = std::min(best_imbalance_, imbalance);
    if (imbalance <= tolerated_imbalance * best_imbalance_) return false;
    std::vector<Frame> frames;
    for (const auto& solver : solvers) solver->observe({.fields = {}, .by_id = false}, frames);
    std::vector<Vec3> points;
    for (const Frame& frame : frames) points.insert(points.end(), frame.positions.begin(), frame.positions.end());
    points = at_rest(std::move(points), environment_);
    partition_ = Partition(ranks, environment_.scene.world, points);
    std::vector<double> counts(ranks.count());
    for (const Vec3& point : points) ++counts[partition_.owner_of(point)];
    ranks.reduce(counts, Reduction::sum);
    best_imbalance_ = imbalance_of(counts);
    ++repartitions_;
    return true;
}

RankCounts rank_counts_of(const Solvers& solvers) {
    RankCounts sum;
    for (const auto& solver : solvers) {
        const RankCounts own = solver->rank_counts();
        sum = {sum.own + own.own, sum.ghosts + own.ghosts, sum.migrated + own.migrated};
    }
    return sum;
}

}  // namespace talus
