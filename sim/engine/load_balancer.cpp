#include "sim/engine/load_balancer.hpp"

#include <fmt/format.h>

#include <numeric>

#include "scheduler/devices.hpp"
#include "sim/model/fill/saved_grains.hpp"
#include "sim/solvers/mpm/solver.hpp"
#include "sim/solvers/sph/solver.hpp"

namespace talus {
namespace {

// A new split costs about as much as two rebuilds.
constexpr std::int64_t steps_between_balances = 100;
constexpr double tolerated_imbalance = 1.1;

// The longest time that a rank needs for its count, over what all would if they were even. A few particles more or less
// are not worth a new split.
double imbalance_of(std::span<const double> counts, std::span<const double> speeds) {
    constexpr double few = 16;
    double most = 0;
    for (std::size_t k = 0; k < counts.size(); ++k) most = std::max(most, counts[k] / (speeds.empty() ? 1 : speeds[k]));
    return (most + few) / (std::reduce(counts.begin(), counts.end()) / static_cast<double>(counts.size()) + few);
}

std::vector<Vec3> positions_in(const InitialState& initial, const Scene& scene) {
    std::vector<Vec3> points;
    points.reserve(initial.spheres.spheres.size() + initial.fluid.size());
    for (const Sphere& sphere : initial.spheres.spheres) points.push_back(sphere.position);
    for (const FluidParticle& particle : initial.fluid) points.push_back(particle.position);
    for (const ContinuumFill& fill : initial.points) {
        for (const Vec3& position : fill.positions) points.push_back(scene.world.wrap(position));
    }
    const std::vector<const Form*> forms = clump_forms(scene);
    for (const Clump& clump : initial.spheres.clumps)
        points.insert(points.end(), forms[clump.source]->spheres.size(), scene.world.wrap(clump.pose.shift));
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
    std::ranges::copy(read_point_positions(checkpoint, scene, ranks), std::back_inserter(points));
    points = at_rest(std::move(points), environment);
    for (Vec3& point : points) point = scene.world.wrap(point);
    return points;
}

}  // namespace

LoadBalancer::LoadBalancer(const Environment& environment, InitialState& initial)
    : environment_(environment),
      partition_(environment.ranks, environment.scene.world, positions_in(initial, environment.scene)) {
    deliver_spheres(initial.spheres, environment.scene, partition_);
}

LoadBalancer::LoadBalancer(const Environment& environment, const Archive& checkpoint)
    : environment_(environment),
      partition_(environment.ranks, environment.scene.world, positions_in(checkpoint, environment)) {}

void LoadBalancer::compare_ranks(const Execution& execution) {
    Ranks& ranks = environment_.ranks;
    const std::string own =
        fmt::format("{} {} {} {} {}", processor_name(), execution.device_name, static_cast<int>(execution.mode),
                    execution.executor.threads, execution.executor.lanes);
    const std::vector<std::size_t> all = ranks.gather(std::vector{std::hash<std::string>()(own)});
    if (std::ranges::min(all) != std::ranges::max(all)) speeds_.assign(ranks.count(), 1);
}

// Each measure moves the speeds half of the way, since the clock is noisy. A rank with next to nothing shows only what
// a step costs at least, so none falls under a hundredth of the mean.
void LoadBalancer::measure_speeds(std::span<const double> counts) {
    stop_timing();
    std::vector<double> measured = environment_.ranks.gather(std::vector{std::exchange(busy_, 0)});
    start_timing();
    const auto to_mean_of_one = [](std::vector<double>& values) {
        const double mean = std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
        for (double& value : values) value = std::max(value / mean, 0.01);
    };
    for (std::size_t k = 0; k < counts.size(); ++k) measured[k] = (counts[k] + 1) / std::max(measured[k], 1e-9);
    to_mean_of_one(measured);
    for (std::size_t k = 0; k < counts.size(); ++k) speeds_[k] = std::sqrt(speeds_[k] * measured[k]);
    to_mean_of_one(speeds_);
}

// The step has to end a span of every solver, so that each rebuilds on the new split before anything looks at it.
bool LoadBalancer::repartition_if_due(const Solvers& solvers) {
    std::int64_t period = 1;
    for (const auto& solver : solvers) period = std::max(period, solver->period());
    const bool is_due = (environment_.clock.steps + 1) % ((steps_between_balances + period - 1) / period * period) == 0;
    if (!is_due && best_imbalance_) return false;
    Ranks& ranks = environment_.ranks;
    const std::vector<double> held = ranks.gather(std::vector{static_cast<double>(rank_counts_of(solvers).own)});
    if (!best_imbalance_) {
        best_imbalance_ = imbalance_of(held, speeds_);
        return false;
    }
    if (!speeds_.empty()) measure_speeds(held);
    const double imbalance = imbalance_of(held, speeds_);
    // Where particles lie in a few layers or blocks, no split is even.
    const double best = best_imbalance_.emplace(std::min(*best_imbalance_, imbalance));
    if (imbalance <= tolerated_imbalance * best) return false;
    std::vector<Frame> frames;
    for (const auto& solver : solvers)
        solver->observe({.fields = {}, .by_id = false, .members = true, .smoothed = false}, frames);
    std::erase_if(frames, [](const Frame& frame) { return !frame.is_split(); });
    std::vector<Vec3> points;
    for (const Frame& frame : frames) points.insert(points.end(), frame.positions.begin(), frame.positions.end());
    points = at_rest(std::move(points), environment_);
    partition_ = Partition(ranks, environment_.scene.world, points, speeds_);
    best_imbalance_.reset();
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
