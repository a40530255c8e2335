#include "sim/solvers/mpm/batches.hpp"

#include "kernels/solvers/mpm/grid.cl"
#include "kernels/solvers/mpm/scatter.cl"
#include "sim/solvers/mpm/state.hpp"

namespace talus {

PointBatches::PointBatches(ContinuumState& state, const Clock& clock, std::int64_t period)
    : state_(state),
      clock_(clock),
      period_(period),
      runner_(state.set.executor, state.set.place),
      olds_(state.set.executor.buffer<kernels::PatchNode>("old velocities of the grid")),
      reductions_(state.set.executor.buffer<kernels::PointReduction>("surveys of material points")),
      known_(state.set.executor.buffer<kernels::KnownSpeeds>("known speeds")),
      reports_(state.set.executor.buffer<kernels::PointReport>("reports of material points")),
      loads_(state.set.executor.buffer<kernels::GaugeLoad>("wall loads")) {}

void PointBatches::build_graphs() {
    ContinuumState& s = state_;
    PointSet& set = s.set;
    const PointWalls& walls = s.contacts.walls;
    const MpmChoices& mpm = s.scene.mpm;
    for (std::size_t axis = 0; axis < 3; ++axis)
        s.step.per_cell[axis] = set.grid.is_across[axis] ? 0 : static_cast<float>(1 / set.grid.cell[axis]);
    s.step.flip = static_cast<float>(flip_share(mpm, s.scene.continua));
    s.step.is_affine = mpm.is_affine() ? 1 : 0;
    s.step.exact_slopes = mpm.transfer != Transfer::mls ? 1 : 0;
    end_.least_wave = static_cast<float>(1.001 * s.limits.wave_at_rest());
    end_.gauges = walls.gauge_count();
    set.executor.assign(reductions_, std::vector<kernels::PointReduction>(REDUCTION_SLOTS));
    expect_speeds();

    const auto update = [&](std::uint32_t acts, const Buffer<kernels::PatchNode>& patches) {
        return kernel_task(set.place, "update grid", TALUS_KERNEL(update_nodes), set.over_nodes(), std::cref(s.step),
                           acts, set.bricks, set.covers, patches);
    };
    if (s.step.flip > 0)
        to_olds_.emplace(set.executor, set.scatter(s.step, WITH_MOMENTUM, set.exertions, set.answers, olds_) +
                                           std::vector{update(0, olds_)});
    std::vector<Task> before;
    if (mpm.is_implicit()) {
        s.implicit.emplace(set, s.contacts, s.step, mpm);
    } else {
        before =
            set.scatter(s.step, WITH_MOMENTUM | WITH_FORCES | WITH_LOADS, set.exertions, set.answers, set.patches) +
            std::vector{update(1, set.patches)};
    }
    before = before + std::vector{walls.sample_task(s.step), walls.press_task(s.step)};
    const std::vector after{
        kernel_task(set.place, "grid to points", TALUS_KERNEL(advance_points), set.over_points(), std::cref(s.step),
                    set.patches, s.step.flip > 0 ? olds_ : set.patches, set.substances, known_, set.places, set.points,
                    set.exertions, reductions_),
        walls.gauge_task(),
        kernel_task(set.place, "report on points", TALUS_KERNEL(report_points), 1, std::cref(s.step), std::cref(end_),
                    walls.departed_count(), walls.gauge_parts(), reductions_, known_, reports_, loads_)};
    even_.emplace(set.executor, before + after);
    whole_.emplace(set.executor, before + std::vector{s.contacts.sample_task(s.step)} + after +
                                     std::vector{s.contacts.contact_task()});
}

void PointBatches::expect_speeds() {
    const ContinuumState& s = state_;
    s.set.executor.assign(known_, {kernels::known_after(static_cast<float>(s.bounds.speed * s.bounds.speed),
                                                        static_cast<float>(s.bounds.wave), end_.least_wave)});
}

StepConditions PointBatches::conditions_at(const PointMoment& moment, Surroundings& around) const {
    const ContinuumState& s = state_;
    around.look(time_at(moment), moment.left, 0);
    return {s.limits, moment.left, around.top_speed(), length(s.scene.gravity_at(time_at(moment))),
            s.implicit ? std::optional(s.bounds.longest) : std::nullopt};
}

bool PointBatches::needs_host() const {
    const ContinuumState& s = state_;
    return s.set.place == Place::threads || s.set.shared || s.implicit || s.contacts.rows() > 0 || takes_single_steps;
}

void PointBatches::plan_turns(Turn first, std::int64_t horizon) {
    ContinuumState& s = state_;
    // Boulders are seen anew in each span.
    if (s.around.slots() > s.scene.walls.size()) horizon = first.moment.number;
    turns_ = {first};
    // For the points, less far over what single precision loses in a batch.
    double room = s.contacts.travel_left() - 1e-3 * s.set.margin();
    double travel = 0;
    for (Surroundings around = s.around;;) {
        Turn& last = turns_.back();
        around.look(time_at(last.moment), last.plan.duration, 1);
        s.contacts.walls.plan_turn(around, last.moment.number);
        room -= around.top_speed() * last.plan.duration;
        travel += s.bounds.speed * last.plan.duration;
        PointMoment moment{last.moment.number, last.moment.left - last.plan.duration};
        if (!is_within_span(moment)) moment = {moment.number + period_, span()};
        // It goes on a little longer than the lists would last at this speed.
        if (needs_host() || turns_.size() == MOST_TURNS || moment.number > horizon || 0.9 * travel > room) break;
        const StepConditions conditions = conditions_at(moment, around);
        const auto guard = conditions.guard_around(s.bounds.speed, s.bounds.wave);
        if (!guard || !s.contacts.are_listed_for(around)) break;
        const PointStepPlan plan = conditions.plan(s.bounds.speed, s.bounds.wave);
        last.guard = *guard;
        const double steps = moment.number > last.moment.number ? std::max(steps_led_from(last.moment.number), 1.0) : 1;
        last.guard.most_travel = static_cast<float>(room - steps * conditions.travel_in(plan, 0));
        last.guard.seconds_more = static_cast<float>(steps * spare_travel * plan.duration);
        turns_.push_back({moment, plan, {}});
    }
    s.contacts.walls.send_plan();
    if (to_olds_) olds_.renew(s.set.patches.size());
    reports_.renew(turns_.size());
    loads_.renew(turns_.size() * end_.gauges);
}

void PointBatches::begin_turn(std::size_t number) {
    ContinuumState& s = state_;
    const Turn& turn = turns_[number];
    s.step.duration = static_cast<float>(turn.plan.duration);
    std::ranges::copy(narrowed(s.scene.gravity_at(time_at(turn.moment))), std::begin(s.step.gravity));
    s.contacts.pass = {turn.plan.duration, turn.plan.spring_time, span(), false, s.totals.steps == 0};
    s.contacts.walls.begin_turn(number, s.contacts.pass);
    end_.guard = turn.guard;
    end_.turn = static_cast<std::uint32_t>(number);
    end_.gauge_runs = s.contacts.walls.gauge_runs();
    s.set.executor.set_step(turn.moment.number);
    if (to_olds_) to_olds_->run();
}

bool PointBatches::run(const PointMoment& moment, const PointStepPlan& plan, const Horizon& horizon) {
    ContinuumState& s = state_;
    plan_turns({moment, plan, {}}, horizon.step);
    begin_turn(0);
    if (s.implicit) {
        const double ratio = plan.duration / s.limits.stable(s.bounds.wave);
        // What is short enough to be explicit needs no exact solve.
        if (!s.implicit->solve(ratio, s.totals.iterations) && ratio > StepLimits::usual_share) return false;
    }
    const auto enqueue = [&](std::size_t turn) {
        if (turn > 0) begin_turn(turn);
        (s.contacts.rows() > 0 ? whole_ : even_)->run();
    };
    reported_ = runner_.run({turns_.size(), enqueue, results(), {}, horizon.is_interrupted}).turns;
    next_report_ = 0;
    return true;
}

std::int64_t PointBatches::plan_led_turns(const PointMoment& moment, const PointStepPlan& plan, std::int64_t horizon) {
    const auto is_part = [&](const Turn& turn) { return is_within_span({0, span() - turn.plan.duration}); };
    if (needs_host() || is_part({moment, plan, {}})) return moment.number - period_;
    // The last turn halts the batch unless the next has been planned, and that is known only among walls that stand.
    const bool sees_ahead =
        std::ranges::all_of(state_.scene.walls, [](const Wall& wall) { return wall.motions.empty(); });
    plan_turns({moment, plan, {}}, horizon + (sees_ahead ? period_ : 0));
    const auto is_left_out = [&](const Turn& turn) { return is_part(turn) || turn.moment.number > horizon; };
    turns_.erase(std::ranges::find_if(turns_, is_left_out), turns_.end());
    return turns_.back().moment.number;
}

void PointBatches::enqueue_led_turn(std::int64_t number) {
    if (turns_.empty() || number % period_ != 0) return;
    begin_turn(static_cast<std::size_t>((number - turns_[0].moment.number) / period_));
    if (even_) even_->run();
}

std::vector<Access> PointBatches::results() const {
    return turns_.empty() ? std::vector<Access>{} : std::vector{reads(reports_), reads(loads_)};
}

void PointBatches::end_led_turns(std::int64_t number) {
    reported_ = static_cast<std::size_t>(
        std::ranges::count_if(turns_, [&](const Turn& turn) { return turn.moment.number <= number; }));
    next_report_ = 0;
}

std::pair<kernels::PointReport, std::span<const kernels::GaugeLoad>> PointBatches::take_report() {
    const std::size_t turn = next_report_++;
    Executor& executor = state_.set.executor;
    return {executor.read(reports_)[turn], executor.read(loads_).subspan(turn * end_.gauges, end_.gauges)};
}

}  // namespace talus
