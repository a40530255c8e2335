#include "sim/solvers/mpm/solver.hpp"

#include <fmt/format.h>

#include "kernels/scheduler/scan.cl"
#include "kernels/solvers/mpm/grid.cl"
#include "kernels/solvers/mpm/scatter.cl"
#include "sim/solvers/mpm/state.hpp"

namespace talus {

struct OwedImpulse {
    std::uint64_t id;
    Wrench impulse;
};
TALUS_RECORD(OwedImpulse, id, impulse);
TALUS_RECORD(ContinuumState::StepBounds, speed, wave, longest, sorted);

namespace {

// A step this much shorter than the stable one at rest means that the points have run away.
constexpr double shortest_share = 1e-4;

// Points that are further apart than the grid reaches would come apart whatever the law says.
[[noreturn]] void refuse_tear(ContinuumState& s) {
    const auto [index, position] = most_stretched(s);
    const Continuum& continuum = s.scene.continua[index];
    const Material& material = s.scene.materials[continuum.material];
    throw BadInput(
        continuum.origin,
        fmt::format("the run is stopped at {:g} s: near [{:.4g}] this elastic continuum is stretched to {:g} times its "
                    "length, and beyond that its points would come apart",
                    s.around.time(), fmt::join(position, ", "), TEARING_STRETCH),
        fmt::format("load it less, or set materials.{}.young = {:g} or more", material.name,
                    10 * material.young.value_or(0)));
}

}  // namespace

ContinuumSolver::ContinuumSolver(const Environment& environment, const Model& model)
    : environment_(environment),
      period_(model.continuum_period),
      state_(std::make_unique<ContinuumState>(environment)) {}

ContinuumSolver::~ContinuumSolver() = default;

void ContinuumSolver::start(InitialState& initial) {
    ContinuumState& s = *state_;
    for (const Continuum& continuum : s.scene.continua)
        s.bounds.speed = std::max(s.bounds.speed, top_speed_of(continuum, s.scene.world));
    s.bounds.wave = s.limits.wave_at_rest();
    s.set.load(std::move(initial.points), initial.first_point);
    s.totals.present = s.totals.made = s.set.count();
    build_graphs();
    s.around.see(boulders(), 0);
    s.around.look(0, s.scene.time.step.value_or(0), 0);
    s.contacts.prepare(0, std::exchange(s.bounds.sorted, 0) != 0);
}

void ContinuumSolver::serialize(const Archive& whole) {
    const Archive archive = whole.under("continua");
    ContinuumState& s = *state_;
    std::vector<OwedImpulse> owed;
    owed.reserve(s.owed.size());
    for (const auto& [id, impulse] : s.owed) owed.push_back({id, impulse});
    archive.list("owed", owed);
    archive.list("loads", loads_);
    archive.value("totals", s.totals);
    archive.value("bounds", s.bounds);
    s.set.serialize(archive);
    s.contacts.serialize(archive, s.bounds.sorted != 0);
    if (!archive.is_loading()) return;
    for (const auto& [id, impulse] : owed) s.owed[static_cast<std::uint32_t>(id)] = impulse;
    const ContinuumTotals& totals = s.totals;
    require(is_within(static_cast<double>(totals.present), 0, s.set.count()) &&
                are_sane(totals.steps, totals.sorts, totals.iterations, totals.shortenings),
            "continua.totals");
    require(is_within(s.bounds.speed, 0, 1e18) && is_within(s.bounds.wave, 0, 1e30) && s.bounds.longest > 0,
            "continua.bounds");
    build_graphs();
}

void ContinuumSolver::apply(const Control& control) {
    if (!std::holds_alternative<ConstantsChanged>(control)) return;
    state_->set.set_constants();
    state_->contacts.set_constants();
}

// There are so many contacts that finding each one's triangle would show in the speed.
void ContinuumSolver::report_to(const WallListeners& listeners) {
    const bool records_wear = std::ranges::count(state_->scene.recorded_fields, FieldId::wear) > 0;
    on_wall_impulse_ = records_wear ? listeners.loads_and_wear : listeners.loads;
}

std::vector<Boulder> ContinuumSolver::boulders() const {
    const Scene& scene = environment_.scene;
    const double cell = finest_cell(scene.continua);
    std::vector<Boulder> all;
    if (has_loose_spheres(scene)) {
        const Frame spheres =
            environment_.colliders.spheres({{FieldId::velocity, FieldId::spin, FieldId::material, FieldId::mass}});
        const float* radii = spheres.find(FieldId::radius);
        for (std::size_t i = 0; i < spheres.ids.size(); ++i) {
            if (!touches_continua(radii[i], cell)) continue;
            all.push_back({{spheres.ids[i],
                            nullptr,
                            static_cast<std::size_t>(spheres.find(FieldId::material)[i]),
                            {{}, spheres.positions[i]},
                            spheres.vector(FieldId::velocity, i),
                            spheres.vector(FieldId::spin, i),
                            spheres.find(FieldId::mass)[i],
                            radii[i]}});
        }
    }
    if (!has_bodies(scene)) return all;
    for (const BodyView& body : environment_.colliders.bodies()) {
        if (touches_continua(body.radius(), cell)) all.push_back({body});
    }
    std::ranges::sort(all, {}, [](const Boulder& boulder) { return boulder.body.id; });
    return all;
}

void ContinuumSolver::build_graphs() {
    ContinuumState& s = *state_;
    PointSet& set = s.set;
    const MpmChoices& mpm = s.scene.mpm;
    s.contacts.set_constants();
    s.reductions.renew(REDUCTION_SLOTS);
    for (std::size_t axis = 0; axis < 3; ++axis) s.step.per_cell[axis] = static_cast<float>(1 / set.grid.cell[axis]);
    s.step.flip = static_cast<float>(flip_share(mpm, s.scene.continua));
    s.step.is_affine = mpm.is_affine() ? 1 : 0;
    s.step.exact_slopes = mpm.transfer != Transfer::mls ? 1 : 0;

    const auto update = [&](std::uint32_t acts, const Buffer<kernels::PatchNode>& patches) {
        return kernel_task(set.place, "update grid", TALUS_KERNEL(update_nodes), set.over_nodes(), std::cref(s.step),
                           acts, set.bricks, set.covers, patches);
    };
    if (s.step.flip > 0)
        s.to_olds.emplace(
            set.executor,
            std::vector{set.scatter(s.step, WITH_MOMENTUM, set.exertions, set.answers, s.olds), update(0, s.olds)});
    std::vector<Task> tasks;
    if (mpm.is_implicit()) {
        s.implicit.emplace(set, s.contacts, s.step, mpm);
    } else {
        tasks = {set.scatter(s.step, WITH_MOMENTUM | WITH_FORCES, set.exertions, set.answers, set.patches),
                 update(1, set.patches)};
    }
    s.rest.emplace(
        set.executor,
        tasks + std::vector{s.contacts.sample_task(s.step),
                            kernel_task(set.place, "clear survey", TALUS_KERNEL(fill_words),
                                        REDUCTION_SLOTS * sizeof(kernels::PointReduction) / sizeof(std::uint32_t),
                                        s.reductions.as<std::uint32_t>(), 0U),
                            kernel_task(set.place, "grid to points", TALUS_KERNEL(advance_points), set.over_points(),
                                        std::cref(s.step), set.patches, s.step.flip > 0 ? s.olds : set.patches,
                                        set.substances, set.places, set.points, set.exertions, s.reductions),
                            s.contacts.contact_task()});
}

// Returns its duration.
double ContinuumSolver::plan_step(double time, double left) {
    ContinuumState& s = *state_;
    s.around.look(time, left, 0);
    const double speed = s.bounds.speed + s.around.top_speed();
    const double pull = length(s.scene.gravity_at(time));
    const double stable = s.limits.stable(s.bounds.wave);
    const double for_speed = s.limits.for_speed(speed, pull);
    const double longest = std::min(for_speed, s.implicit ? s.bounds.longest : StepLimits::most_share * stable);
    const double duration = left / std::max(std::ceil(left / longest * (1 - 1e-9)), 1.0);
    if (s.contacts.prepare(1.2 * (speed + pull * duration) * duration, std::exchange(s.bounds.sorted, 0) != 0))
        ++s.totals.sorts;
    const double usual = std::min(StepLimits::usual_share * stable, for_speed);
    s.contacts.pass.spring_time = s.implicit ? usual : std::max(usual, duration);
    return duration;
}

// False if an implicit solve has failed, and a shorter step is to be tried.
bool ContinuumSolver::try_step(double time, double duration, double span) {
    ContinuumState& s = *state_;
    s.around.look(time, duration, 1);
    s.contacts.pass.duration = duration;
    s.contacts.pass.span = span;
    s.contacts.pass.is_first = s.totals.steps == 0;
    s.step.duration = static_cast<float>(duration);
    for (std::size_t axis = 0; axis < 3; ++axis)
        s.step.gravity[axis] = static_cast<float>(s.scene.gravity_at(time)[axis]);
    // A little under the last, so that the bounds can fall.
    s.step.known_speed = static_cast<float>(0.9 * s.bounds.speed * s.bounds.speed);
    s.step.known_wave = static_cast<float>(std::max(0.9 * s.bounds.wave, 1.001 * s.limits.wave_at_rest()));
    if (s.to_olds) {
        s.olds.renew(s.set.patches.size());
        s.to_olds->run();
    }
    if (s.implicit) {
        const double ratio = duration / s.limits.stable(s.bounds.wave);
        // What is short enough to be explicit needs no exact solve.
        if (!s.implicit->solve(ratio, s.totals.iterations) && ratio > StepLimits::usual_share) {
            s.bounds.longest = duration / 2;
            if (s.totals.shortenings++ > 0) return false;
            events_.notes.push_back(fmt::format(
                "at {:g} s the continua's implicit solve did not converge in {} iterations, so its step of {:.3g} s is "
                "halved, now and whenever that happens again; explicit steps are faster where a material flows",
                time, s.scene.mpm.iterations, duration));
            return false;
        }
        s.bounds.longest *= 1.05;
    } else {
        owe_reactions(duration);
    }
    s.rest->run();
    s.contacts.meet();
    const std::vector<Departure> left = s.contacts.collect();
    s.totals.present -= std::ssize(left);
    events_.departures.insert(events_.departures.end(), left.begin(), left.end());
    if (s.implicit) owe_reactions(duration);
    ++s.totals.steps;
    return true;
}

void ContinuumSolver::owe_reactions(double duration) {
    const std::size_t walls = state_->scene.walls.size();
    for (const Reaction& reaction : state_->contacts.reactions()) {
        if (reaction.key < walls) continue;
        Wrench& owed = state_->owed[static_cast<std::uint32_t>(reaction.key - walls)];
        owed = owed + reaction.load * duration;
    }
}

// False if it finds what is no number.
bool ContinuumSolver::reduce(double duration) {
    ContinuumState& s = *state_;
    kernels::PointReduction all{
        kernels::bits_of_float(s.step.known_speed), kernels::bits_of_float(s.step.known_wave), 0, 0, {}};
    for (const kernels::PointReduction& part : s.set.executor.read(s.reductions))
        all = {std::max(all.speed, part.speed),
               std::max(all.wave, part.wave),
               all.stale | part.stale,
               all.is_torn | part.is_torn,
               {}};
    s.bounds.speed = std::sqrt(kernels::float_with_bits(all.speed));
    s.bounds.wave = kernels::float_with_bits(all.wave);
    if (!std::isfinite(s.bounds.speed + s.bounds.wave)) return false;
    if (all.is_torn != 0) refuse_tear(s);
    s.contacts.add_travel((s.bounds.speed + s.around.top_speed()) * duration);
    if (all.stale != 0) {
        s.set.sort();
        s.bounds.sorted = 1;
        ++s.totals.sorts;
    }
    return true;
}

void ContinuumSolver::advance(const Horizon& /*horizon*/) {
    ContinuumState& s = *state_;
    const Clock& clock = environment_.clock;
    const double time = clock.seconds_at(clock.steps - period_);
    const double span = clock.seconds_at(period_);
    s.around.see(boulders(), time + span);
    const double shortest = shortest_share * std::min(span, s.limits.stable(s.limits.wave_at_rest()));
    for (double left = span; left > 1e-9 * span && s.totals.present > 0;) {
        const double now = time + (span - left);
        const double duration = plan_step(now, left);
        if (!(duration > shortest)) report_blow_up();
        if (!try_step(now, duration, span)) continue;
        if (!reduce(duration)) report_blow_up();
        if (on_wall_impulse_) for_each_wall_force([&](const WallForce& force) { on_wall_impulse_(force, duration); });
        left -= duration;
    }
    settle_loads(span);
}

void ContinuumSolver::report_blow_up() const {
    throw BlowUp(
        fmt::format("the continua blew up at step {} (time {:g} s): a point has a runaway speed, or one that is "
                    "not a number. Likely cause: something squeezes or strikes them far too hard for their young; "
                    "check that, the velocities, gravity and units",
                    environment_.clock.steps, environment_.clock.time()));
}

// The steady loads for the boulders' next span. With them each gets the impulse that the points lost.
void ContinuumSolver::settle_loads(double span) {
    ContinuumState& s = *state_;
    // The forces that the points feel next are paid ahead, so that the boulders feel them at the same time.
    owe_reactions(span);
    const std::map<std::uint32_t, Wrench> due = std::exchange(s.owed, {});
    owe_reactions(-span);
    loads_.clear();
    for (const auto& [id, impulse] : due)
        loads_.push_back({id, narrowed(impulse.force * (1 / span)), narrowed(impulse.torque * (1 / span))});
}

const ContinuumTotals& ContinuumSolver::totals() const { return state_->totals; }

// Counted from scatter.cl and advance.cl, in words of a point. An implicit solve runs them too, an unknown number of
// times.
std::vector<TaskLoad> ContinuumSolver::task_loads() {
    const ContinuumState& s = *state_;
    if (s.implicit) return {};
    const auto bytes = [&](double words) {
        return words * sizeof(float) * s.set.count() +
               static_cast<double>(s.set.blocks.size() * PATCH_NODES * sizeof(kernels::PatchNode));
    };
    return {{"points to grid", bytes(4 + 13 + 7), 0, (s.to_olds ? 2 : 1) * s.totals.steps},
            {"grid to points", bytes((4 + 10) + (4 + 21 + 6)), 0, s.totals.steps}};
}

void ContinuumSolver::add_wall_loads(std::span<WallLoad> loads) {
    // Behind the springs is the material, of which a servo meets two cells or more.
    constexpr double in_series = 1.0 / 6;
    for (const Reaction& reaction : state_->contacts.reactions()) {
        if (reaction.key >= loads.size()) continue;
        loads[reaction.key].force = loads[reaction.key].force + reaction.load.force;
        loads[reaction.key].stiffness += in_series * reaction.stiffness;
    }
}

void ContinuumSolver::for_each_wall_force(const WallForceVisit& visit) {
    std::ranges::for_each(state_->contacts.wall_forces(), visit);
}

}  // namespace talus
