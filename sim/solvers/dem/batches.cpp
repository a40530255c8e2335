// Steps of spheres that are enqueued with no wait. The kernel that finds the lists stale halts the batch, so a rebuild
// falls on the same step whatever the batch's length.
#include "sim/solvers/dem/state.hpp"

namespace talus {
namespace {

// A turn too many costs a few empty launches, and one too few a wait. So a batch goes a little past the age at which
// the lists went stale last time, and after that doubles their age.
std::int64_t steps_to_plan(std::int64_t age, std::int64_t last_life) {
    const std::int64_t expected = last_life + last_life / 8 + 2;
    return std::min<std::int64_t>(age < expected ? expected - age : age, MOST_TURNS);
}

}  // namespace

bool SphereSystem::can_batch() const {
    const SizeClass& last = *state_->classes().back();
    // The large spheres are on the device only if the small ones are.
    return last.set.place == Place::device && !last.tap && !state_->migration;
}

// The last of them may need the host.
void SphereSystem::plan_steps(std::int64_t last, const std::function<bool(std::int64_t)>& needs_host) {
    GranularState& s = *state_;
    const auto keep = [&] { s.planned.push_back({s.step, s.last_step, s.wall_plan, s.wall_approach, lists_expire_}); };
    s.planned.clear();
    for (keep(); steps() < last;) {
        prepare_step();
        keep();
        if (lists_expire_ != 0 || (needs_host && needs_host(steps()))) break;
    }
    go_to(s.planned[0].step.number);
}

void SphereSystem::go_to(std::int64_t step) {
    GranularState& s = *state_;
    const StepValues& values =
        s.planned.at(static_cast<std::size_t>((step - s.planned[0].step.number) / s.next_stride));
    s.step = values.step;
    s.last_step = values.last_step;
    s.wall_plan = values.wall_plan;
    s.wall_approach = values.wall_approach;
    lists_expire_ = values.lists_expire;
    s.follow_cell();
    s.executor.set_step(step);
}

void SphereSystem::enqueue_turn(std::int64_t step) {
    go_to(step);
    is_in_batch_ = true;
    run_step();
    is_in_batch_ = false;
}

std::vector<Access> SphereSystem::turn_results() const {
    std::vector<Access> flags;
    for (const SizeClass* each : state_->classes()) flags.push_back(reads(each->set.status));
    return flags;
}

void SphereSystem::run_batch(const Horizon& horizon, const std::function<bool(std::int64_t)>& needs_host) {
    GranularState& s = *state_;
    const std::int64_t start = steps();
    plan_steps(std::min(horizon.step, start + steps_to_plan(start - s.built_at, life_of_lists_)), needs_host);
    Batch batch{.turns = s.planned.size() - 1,
                .enqueue = [&](std::size_t turn) { enqueue_turn(s.planned[turn + 1].step.number); },
                .results = rebuild_totals(s) + turn_results(),
                .is_interrupted = horizon.is_interrupted};
    if (can_survey_ahead(s)) batch.if_halted = [&] { start_survey(s); };
    const BatchEnd end = batches_.run(batch);
    go_to(s.planned[end.turns].step.number);
    s.is_surveyed = end.halted && can_survey_ahead(s);
    read_flags();
}

std::int64_t SphereSystem::plan_turns(std::int64_t last, const std::function<bool(std::int64_t)>& needs_host) {
    complete_forces();
    plan_steps(needs_host(steps()) ? steps() : last, needs_host);
    const StepValues& end = state_->planned.back();
    const bool ends_on_host = end.lists_expire != 0 || needs_host(end.step.number);
    return std::max<std::int64_t>(end.step.number - (ends_on_host ? 1 : 0), steps());
}

std::optional<std::uint32_t> SphereSystem::end_turns(std::int64_t step, bool was_sampled) {
    go_to(step);
    forces_finished_ = was_sampled || step == state_->planned[0].step.number;
    if (forces_finished_) return std::nullopt;
    read_flags();
    return answer_flags();
}

}  // namespace talus
