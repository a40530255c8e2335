#include "sim/engine/probes/wall_loads.hpp"

#include "sim/solvers/dem/solver.hpp"
#include "sim/world/wall_frame.hpp"

namespace talus {
TALUS_RECORD(WallLoads::Reading, mean, peak);

WallLoads::WallLoads(const Environment& environment, const Solvers& solvers)
    : environment_(environment),
      solvers_(solvers),
      probes_(wall_loads_among(environment.scene.probes)),
      impulses_(probes_.size()),
      centres_(probes_.size()),
      sums_(probes_.size()),
      wear_(environment.scene) {}

void WallLoads::listen() {
    held_.resize(solvers_.size() * probes_.size());
    WallListeners listeners;
    if (!probes_.empty())
        listeners.loads = [this](const WallForce& force, double duration) { add_impulse(force, duration); };
    listeners.loads_and_wear = listeners.loads;
    listeners.gauges = [this](std::size_t gauge, const Vec3& impulse) {
        impulses_[gauge] = impulses_[gauge] + impulse;
    };
    if (has_mesh_walls(environment_.scene)) {
        listeners.loads_and_wear = [this](const WallForce& force, double duration) {
            add_impulse(force, duration);
            if (const double work = force.pressing * force.slip * duration; work > 0)
                wear_.add(force, environment_.walls.pose_of(force.wall, environment_.clock.steps), work);
        };
    }
    for (const auto& solver : solvers_) solver->report_to(listeners);
}

void WallLoads::hold_present_loads() {
    for (const auto& solver : solvers_) {
        if (probes_.empty() || solver.get() == solvers_.grains) continue;
        solver->for_each_wall_force([&](const WallForce& force) { add_impulse(force, 1); });
        hold(*solver, 1);
    }
}

void WallLoads::add_impulse(const WallForce& force, double duration) {
    for (std::size_t k = 0; k < probes_.size(); ++k) {
        if (probes_[k].wall != force.wall) continue;
        Vec3 load = force.force;
        if (probes_[k].quantity == WallProbe::Quantity::torque) {
            if (!centres_[k]) centres_[k] = environment_.walls.centre_of(probes_[k], environment_.clock.steps);
            load = cross(environment_.scene.world.separation(force.point, centres_[k].value_or(Vec3{})), load);
        }
        impulses_[k] = impulses_[k] + load * duration;
    }
}

void WallLoads::end_span(const Solver& solver) {
    if (!probes_.empty()) hold(solver, environment_.clock.seconds_at(solver.period()));
}

void WallLoads::hold(const Solver& solver, double span) {
    const auto place = std::ranges::find(solvers_, &solver, &std::unique_ptr<Solver>::get) - solvers_.begin();
    for (std::size_t k = 0; k < probes_.size(); ++k) {
        held_[static_cast<std::size_t>(place) * probes_.size() + k] = std::exchange(impulses_[k], {}) * (1 / span);
        centres_[k].reset();
    }
}

Vec3 WallLoads::rate_of(const WallProbe& probe) const {
    if (!probe.is_for_power) return {};
    const double time = environment_.clock.time();
    const double span = environment_.clock.seconds_at(1);
    const Pose before = environment_.walls.pose_in(probe.wall, time - span / 2);
    const Pose after = environment_.walls.pose_in(probe.wall, time + span / 2);
    const Vec3 shaft = shaft_at(environment_.scene.walls[probe.wall], time);
    return (probe.quantity == WallProbe::Quantity::torque ? (after.rotation * before.rotation.inverse()).turn()
                                                          : after(shaft) - before(shaft)) *
           (1 / span);
}

void WallLoads::end_step() {
    const std::size_t count = probes_.size();
    for (std::size_t k = 0; k < count; ++k) {
        rates_.push_back(rate_of(probes_[k]));
        Vec3& sum = pending_.emplace_back();
        for (std::size_t at = k; at < held_.size(); at += count) sum = sum + held_[at];
    }
    if (pending_.size() == count * SphereSystem::most_steps_of_loads) collect();
}

std::int64_t WallLoads::steps_until_collecting() const {
    if (probes_.empty() || solvers_.grains == nullptr) return INT64_MAX;
    return static_cast<std::int64_t>(SphereSystem::most_steps_of_loads - pending_.size() / probes_.size());
}

void WallLoads::collect() {
    if (pending_.empty()) return;
    if (SphereSystem* spheres = solvers_.spheres()) spheres->add_probed_loads(pending_);
    environment_.ranks.reduce_vectors(pending_, Reduction::sum);
    for (std::size_t k = 0; k < pending_.size(); ++k) {
        if (probes_[k % probes_.size()].is_for_power) pending_[k] = {-dot(pending_[k], rates_[k]), 0, 0};
        Reading& sum = sums_[k % probes_.size()];
        sum = {samples_ ? pending_[k] : sum.mean + pending_[k], std::max(sum.peak, length(pending_[k]))};
    }
    steps_ = samples_ ? 1 : steps_ + std::ssize(pending_) / std::ssize(probes_);
    pending_.clear();
    rates_.clear();
}

std::vector<WallLoads::Reading> WallLoads::take() {
    collect();
    std::vector<Reading> readings = std::exchange(sums_, std::vector<Reading>(probes_.size()));
    for (Reading& reading : readings) reading.mean = reading.mean * (1 / static_cast<double>(steps_));
    steps_ = 0;
    return readings;
}

std::vector<double> WallLoads::wear_of_all_ranks() const {
    std::vector<double> sums = wear_.values;
    environment_.ranks.reduce(sums, Reduction::sum);
    return sums;
}

void WallLoads::observe(std::span<const FieldId> fields, std::vector<Frame>& frames) const {
    const Scene& scene = environment_.scene;
    if (std::ranges::none_of(scene.walls, is_in_frames)) return;
    const WallPoses poses = environment_.walls.poses();
    TriangleSums pressing(scene);
    if (has_mesh_walls(scene) && std::ranges::count(fields, FieldId::pressure) > 0) {
        for (const auto& solver : solvers_) {
            solver->for_each_wall_force([&](const WallForce& each) {
                if (const auto& pose = poses[each.wall]) pressing.add(each, *pose, each.pressing);
            });
        }
        environment_.ranks.reduce(pressing.values, Reduction::sum);
    }
    std::vector<double> work = solvers_.spheres() != nullptr ? solvers_.spheres()->wear() : std::vector<double>{};
    work.resize(2 * wear_.values.size());
    std::ranges::transform(wear_of_all_ranks(), work, work.begin(), std::plus());
    const std::span<const double> both = work;
    frames.push_back(
        wall_frame(scene, poses, fields, {pressing.values, both.first(both.size() / 2), both.last(both.size() / 2)}));
}

void WallLoads::serialize(const Archive& archive) {
    std::vector<double> wear = wear_of_all_ranks();
    if (archive.has("walls.outside_wear")) archive.values("walls.outside_wear", wear);
    if (archive.is_loading() && environment_.ranks.is_first()) wear_.values = wear;
    samples_ = samples_ || !archive.has("probes.load_steps");
    if (probes_.empty() || samples_) return;
    collect();
    std::vector<Vec3> held = held_;
    environment_.ranks.reduce_vectors(held, Reduction::sum);
    if (archive.has("probes.solver_loads")) archive.values("probes.solver_loads", held);
    archive.values("probes.load_sums", sums_);
    archive.value("probes.load_steps", steps_);
    require(steps_ >= 0 && are_sane(steps_), "probes.load_steps");
    if (archive.is_loading()) held_ = environment_.ranks.is_first() ? held : std::vector<Vec3>(held.size());
}

}  // namespace talus
