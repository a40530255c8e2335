#include "sim/solvers/mpm/solver.hpp"

#include <fmt/format.h>

#include "sim/solvers/mpm/migration.hpp"
#include "sim/solvers/mpm/state.hpp"

namespace talus {

namespace {

// A step this much shorter than the stable one at rest means that the points have run away.
constexpr double shortest_share = 1e-4;

// It also gives each rank the departures of all. Speeds order as their bits do, with what is no number last.
kernels::PointReport of_all_ranks(Ranks& ranks, kernels::PointReport report, std::vector<Departure>& left) {
    if (!ranks.are_several()) return report;
    std::array<double, 5> most{1.0 * kernels::bits_of_float(report.speed), 1.0 * kernels::bits_of_float(report.wave),
                               1.0 * report.stale, 1.0 * report.is_torn, left.empty() ? 0.0 : 1.0};
    ranks.reduce(most, Reduction::most);
    const auto word = [&](std::size_t k) { return static_cast<std::uint32_t>(most.at(k)); };
    if (word(4) != 0) {
        left = ranks.gather(left);
        std::ranges::sort(left, {}, &Departure::id);
    }
    return {kernels::float_with_bits(word(0)),
            kernels::float_with_bits(word(1)),
            word(2),
            word(3),
            report.departed,
            report.travel};
}

void kick_points(ContinuumState& s, const Kicks& kicks) {
    const PointSet& set = s.set;
    const auto places = set.executor.read(set.places);
    const auto points = set.executor.write(set.points);
    for (std::uint32_t i = 0; i < set.count(); ++i) {
        const Vec3* change = kicks.on(places[i].id);
        float* point = &points[kernels::tiled(i, POINT_WORDS)];
        for (std::size_t axis = 0; change != nullptr && axis < 3; ++axis)
            *WORD_AT(point, POINT_VELOCITY + axis) += static_cast<float>((*change)[axis]);
    }
    s.bounds.speed += kicks.strongest();
}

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
      has_boulders_(has_bodies(model.scene) ||
                    is_boulder(model.settings.radius_max, finest_cell(model.scene.continua))),
      state_(std::make_unique<ContinuumState>(environment, period_)) {}

ContinuumSolver::~ContinuumSolver() = default;

void ContinuumSolver::start(InitialState& initial) {
    ContinuumState& s = *state_;
    for (const Continuum& continuum : s.scene.continua)
        s.bounds.speed = std::max(s.bounds.speed, top_speed_of(continuum, s.scene.world));
    s.bounds.wave = s.limits.wave_at_rest();
    s.set.deliver(initial.points);
    if (std::ranges::any_of(s.scene.continua, &Continuum::is_geostatic)) {
        s.unsettled.emplace(ContinuumState::Unsettled{Overburden(s.scene, initial.points, environment_.ranks),
                                                      std::vector<Vec3>(initial.points.size())});
        std::ranges::transform(initial.points, s.unsettled->centres.begin(), &ContinuumFill::centre);
    }
    start_migrating();
    s.set.load(std::move(initial.points), initial.first_point);
    s.totals.present = s.totals.made = s.set.id_count();
    s.contacts.set_constants();
    s.batches.build_graphs();
    make_first_lists();
}

void ContinuumSolver::start_migrating() {
    ContinuumState& s = *state_;
    if (s.set.shared) s.set.before_sort = [&s] { s.migrated += migrate_points(s); };
}

void ContinuumSolver::sort() {
    state_->set.sort();
    state_->bounds.sorted = 1;
    ++state_->totals.sorts;
}

void ContinuumSolver::make_first_lists() {
    ContinuumState& s = *state_;
    const double time = environment_.clock.time();
    s.around.see(boulders(), time);
    s.around.look(time, s.scene.time.step.value_or(0), 0);
    see_sheets();
    s.contacts.list(std::exchange(s.bounds.sorted, 0) != 0);
}

void ContinuumSolver::settle() {
    settle_ground();
    for (const auto& partner : partners_) partner->end_span();
    add_partners_loads();
}

void ContinuumSolver::apply(const Control& control) {
    if (const auto* kicks = std::get_if<Kicks>(&control); kicks != nullptr && kicks->matter == matter())
        kick_points(*state_, *kicks);
    if (std::holds_alternative<Repartitioned>(control)) must_sort_ = true;
    if (!std::holds_alternative<ConstantsChanged>(control)) return;
    state_->set.set_constants();
    state_->contacts.set_constants();
}

// There are so many contacts that finding each one's triangle would show in the speed.
void ContinuumSolver::report_to(const WallListeners& listeners) {
    const Scene& scene = state_->scene;
    const bool records_wear = has_mesh_walls(scene) && scene.records(FieldId::wear);
    on_wall_impulse_ = records_wear ? listeners.loads_and_wear : nullptr;
    on_gauge_impulse_ = records_wear ? nullptr : listeners.gauges;
    state_->batches.takes_single_steps = records_wear;
}

std::vector<Boulder> ContinuumSolver::boulders() const {
    const Scene& scene = environment_.scene;
    const double cell = finest_cell(scene.continua);
    std::vector<Boulder> all;
    if (!has_boulders_) return all;
    if (has_loose_spheres(scene)) {
        const Frame spheres = environment_.colliders.spheres(
            {.fields = {FieldId::velocity, FieldId::spin, FieldId::material, FieldId::mass}});
        const float* radii = spheres.find(FieldId::radius);
        for (std::size_t i = 0; i < spheres.ids.size(); ++i) {
            if (!is_boulder(radii[i], cell)) continue;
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
    all = environment_.ranks.gather(all);
    const auto is_wanted = [&](const BodyView& body) { return is_boulder(body.radius(), cell); };
    for (const BodyView& body :
         has_bodies(scene) ? environment_.colliders.bodies_where(is_wanted) : std::vector<BodyView>{})
        all.push_back({body});
    std::ranges::sort(all, {}, [](const Boulder& boulder) { return boulder.body.id; });
    return all;
}

void ContinuumSolver::see_sheets() {
    state_->around.sheet = nullptr;
    for (const auto& partner : partners_) {
        if (auto sheet = partner->sheet()) state_->around.sheet = std::move(sheet);
    }
}

void ContinuumSolver::list_near_points() {
    ContinuumState& s = *state_;
    if (s.batches.has_reports()) throw std::logic_error("a batch of the continua's steps has outrun its lists");
    see_sheets();
    if (s.contacts.list(std::exchange(s.bounds.sorted, 0) != 0)) ++s.totals.sorts;
    ++s.totals.rebuilds;
}

void ContinuumSolver::shorten_implicit_step(double time, double duration) {
    ContinuumState& s = *state_;
    s.bounds.longest = duration / 2;
    if (s.totals.shortenings++ > 0) return;
    events_.notes.push_back(fmt::format(
        "at {:g} s the continua's implicit solve did not converge in {} iterations, so its step of {:.3g} s is "
        "halved, now and whenever that happens again; explicit steps are faster where a material flows",
        time, s.scene.mpm.iterations, duration));
}

void ContinuumSolver::owe_reactions(double duration) {
    const std::size_t walls = state_->scene.walls.size();
    for (const Reaction& reaction : state_->contacts.reactions()) {
        if (reaction.key < walls) continue;
        Wrench& owed = state_->owed[static_cast<std::uint32_t>(reaction.key - walls)];
        owed = owed + reaction.load * duration;
    }
}

// By its report.
void ContinuumSolver::end_step(double duration) {
    ContinuumState& s = *state_;
    const auto [own_report, loads] = s.batches.take_report();
    // An explicit step has had the forces of the one before.
    if (!s.implicit) owe_reactions(duration);
    s.contacts.meet();
    s.contacts.collect();
    if (s.implicit) {
        owe_reactions(duration);
        s.bounds.longest *= 1.05;
    }
    std::vector<Departure> left = s.contacts.walls.collect(own_report, loads);
    const kernels::PointReport report = of_all_ranks(environment_.ranks, own_report, left);
    s.totals.present -= std::ssize(left);
    events_.departures.insert(events_.departures.end(), left.begin(), left.end());
    ++s.totals.steps;

    s.bounds.speed = std::sqrt(double{report.speed});
    s.bounds.wave = report.wave;
    if (!std::isfinite(s.bounds.speed + s.bounds.wave)) report_blow_up();
    if (report.is_torn != 0) refuse_tear(s);
    s.contacts.add_travel((s.bounds.speed + s.around.top_speed()) * duration);
    if (report.stale != 0) sort();
    if (on_wall_impulse_) for_each_wall_force([&](const WallForce& force) { on_wall_impulse_(force, duration); });
    for (std::size_t k = 0; on_gauge_impulse_ && k < s.contacts.walls.probe_count(); ++k)
        on_gauge_impulse_(k, s.contacts.walls.probed_load(k) * duration);
}

std::pair<PointStepPlan, bool> ContinuumSolver::plan_step(const PointMoment& moment, double steps) {
    ContinuumState& s = *state_;
    const StepConditions conditions = s.batches.conditions_at(moment, s.around);
    const PointStepPlan plan = conditions.plan(s.bounds.speed, s.bounds.wave);
    return {plan, s.bounds.sorted == 0 && s.contacts.are_listed_for(s.around) &&
                      steps * conditions.travel_in(plan, s.bounds.speed) < s.contacts.travel_left()};
}

PointStepPlan ContinuumSolver::prepare_step(const PointMoment& moment) {
    ContinuumState& s = *state_;
    const PointBatches& batches = s.batches;
    const double shortest = shortest_share * std::min(batches.span(), s.limits.stable(s.limits.wave_at_rest()));
    const auto [plan, lists_last] = plan_step(moment);
    if (!(plan.duration > shortest)) report_blow_up();
    if (!lists_last) list_near_points();
    s.around.look(batches.time_at(moment), plan.duration, 1);
    return plan;
}

PointMoment ContinuumSolver::next_span() const { return {environment_.clock.steps + period_, state_->batches.span()}; }

void ContinuumSolver::follow(std::int64_t leading_period) {
    if (!has_boulders_ && partners_.empty()) state_->batches.leading_period = leading_period;
}

std::int64_t ContinuumSolver::plan_turns(std::int64_t last) {
    ContinuumState& s = *state_;
    const PointMoment moment = next_span();
    s.batches.drop_turns();
    if (s.totals.present == 0) return last;
    if (moment.number > last) return environment_.clock.steps;
    const auto [plan, lists_last] = plan_step(moment);
    return lists_last ? s.batches.plan_led_turns(moment, plan, last) : environment_.clock.steps;
}

void ContinuumSolver::enqueue_turn(std::int64_t number) { state_->batches.enqueue_led_turn(number); }
std::vector<Access> ContinuumSolver::turn_results() const { return state_->batches.results(); }
void ContinuumSolver::end_turns(std::int64_t number) { state_->batches.end_led_turns(number); }

void ContinuumSolver::advance(const Horizon& horizon) {
    ContinuumState& s = *state_;
    PointBatches& batches = s.batches;
    const double span = batches.span();
    PointMoment moment{environment_.clock.steps, span};
    if (std::exchange(must_sort_, false)) sort();
    for (const auto& partner : partners_) partner->begin_span();
    s.around.see(boulders(), batches.time_at(moment) + span);
    while (batches.is_within_span(moment) && s.totals.present > 0) {
        const PointStepPlan plan = prepare_step(moment);
        if (!batches.has_reports() && !batches.run(moment, plan, horizon)) {
            shorten_implicit_step(batches.time_at(moment), plan.duration);
            continue;
        }
        end_step(plan.duration);
        moment.left -= plan.duration;
    }
    if (s.totals.present == 0) batches.drop_reports();
    settle_loads(span);
    // Lists that are renewed between the leader's spans cost no batch of their own.
    const double steps = batches.steps_led_from(environment_.clock.steps);
    if (steps > 0 && s.totals.present > 0 && !batches.has_reports() && !plan_step(next_span(), steps).second)
        list_near_points();
    for (const auto& partner : partners_) partner->end_span();
    add_partners_loads();
}

void ContinuumSolver::add_partners_loads() {
    for (const auto& partner : partners_) loads_ = sum_of_loads(loads_, partner->loads());
}

bool ContinuumSolver::is_ahead() const { return state_->batches.has_reports(); }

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

RankCounts ContinuumSolver::rank_counts() const {
    const ContinuumState& s = *state_;
    return {s.set.count(), s.contacts.guests(), s.migrated};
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
    return {{"points to grid", bytes(4 + 13 + 7), 0, (s.step.flip > 0 ? 2 : 1) * s.totals.steps},
            {"grid to points", bytes((4 + 10) + (4 + 21 + 6)), 0, s.totals.steps}};
}

const Space& ContinuumSolver::sample_space() const { return state_->contacts.walls.space(); }

void ContinuumSolver::sample(const Samples& into) { state_->contacts.walls.sample(into); }

void ContinuumSolver::add_wall_loads(std::span<WallLoad> loads) { state_->contacts.walls.add_servo_loads(loads); }

void ContinuumSolver::for_each_wall_force(const WallForceVisit& visit) {
    std::ranges::for_each(state_->contacts.walls.forces(), visit);
}

}  // namespace talus
