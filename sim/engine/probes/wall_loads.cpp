#include "sim/engine/probes/wall_loads.hpp"

#include "sim/core/archive.hpp"

namespace talus {
namespace {

constexpr std::size_t source_count = 3;

void sum_over_ranks(std::vector<Vec3>& vectors, Ranks& ranks) {
    if (!ranks.are_several()) return;
    std::vector<double> parts(3 * vectors.size());
    for (std::size_t k = 0; k < parts.size(); ++k) parts[k] = vectors[k / 3][k % 3];
    ranks.reduce(parts, Reduction::sum);
    for (std::size_t k = 0; k < parts.size(); ++k) vectors[k / 3][k % 3] = parts[k];
}

}  // namespace

WallLoads::WallLoads(const Scene& scene)
    : world_(scene.world),
      probes_(wall_loads_among(scene.probes)),
      impulses_(probes_.size()),
      centres_(probes_.size()),
      held_(source_count * probes_.size()),
      sums_(probes_.size()) {}

void WallLoads::add_impulse(const GranularSolver& solver, const WallForce& force, double duration) {
    for (std::size_t k = 0; k < probes_.size(); ++k) {
        if (probes_[k].wall != force.wall) continue;
        Vec3 load = force.force;
        if (probes_[k].quantity == WallProbe::Quantity::torque) {
            if (!centres_[k]) centres_[k] = solver.centre_of(probes_[k]);
            load = cross(world_.separation(force.point, centres_[k].value_or(Vec3{})), load);
        }
        impulses_[k] = impulses_[k] + load * duration;
    }
}

void WallLoads::end_span(Source source, double span) {
    for (std::size_t k = 0; k < probes_.size(); ++k) {
        held_[static_cast<std::size_t>(source) * probes_.size() + k] = std::exchange(impulses_[k], {}) * (1 / span);
        centres_[k].reset();
    }
}

void WallLoads::end_step(GranularSolver& solver) {
    const std::size_t count = probes_.size();
    for (std::size_t k = 0; k < count; ++k) pending_.push_back(held_[k] + held_[count + k] + held_[2 * count + k]);
    if (pending_.size() == count * GranularSolver::most_steps_of_loads) collect(solver);
}

void WallLoads::collect(GranularSolver& solver) {
    if (pending_.empty()) return;
    solver.add_wall_loads(pending_);
    sum_over_ranks(pending_, solver.ranks());
    for (std::size_t k = 0; k < pending_.size(); ++k) {
        Reading& sum = sums_[k % probes_.size()];
        sum = {samples_ ? pending_[k] : sum.mean + pending_[k], std::max(sum.peak, length(pending_[k]))};
    }
    steps_ = samples_ ? 1 : steps_ + std::ssize(pending_) / std::ssize(probes_);
    pending_.clear();
}

std::vector<WallLoads::Reading> WallLoads::take(GranularSolver& solver) {
    collect(solver);
    std::vector<Reading> readings = std::exchange(sums_, std::vector<Reading>(probes_.size()));
    for (Reading& reading : readings) reading.mean = reading.mean * (1 / static_cast<double>(steps_));
    steps_ = 0;
    return readings;
}

void WallLoads::save(GranularSolver& solver, CheckpointWriter& out) {
    if (!is_wanted() || samples_) return;
    collect(solver);
    std::vector<Vec3> held = held_;
    sum_over_ranks(held, solver.ranks());
    out.add_all("probes.held_loads", held);
    out.add_all("probes.load_sums", sums_);
    out.add("probes.load_steps", steps_);
}

void WallLoads::restore(const Checkpoint& in, const Ranks& ranks) {
    samples_ = in.count<std::int64_t>("probes.load_steps") == 0;
    if (samples_) return;
    held_ = ranks.is_first() ? in.all<Vec3>("probes.held_loads", held_.size()) : std::vector<Vec3>(held_.size());
    sums_ = in.all<Reading>("probes.load_sums", sums_.size());
    steps_ = in.one<std::int64_t>("probes.load_steps");
    require(steps_ >= 0 && are_sane(steps_), "probes.load_steps");
}

}  // namespace talus
