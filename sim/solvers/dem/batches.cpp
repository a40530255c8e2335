// Steps of spheres that are enqueued with no wait. The kernel that finds the lists stale halts the batch, so a rebuild
// falls on the same step whatever the batch's length.
#include "sim/solvers/dem/state.hpp"

namespace talus {
namespace {

// All that the host sets for a step.
struct StepValues {
    kernels::Step step;
    kernels::Step last_step;
    kernels::WallPlan wall_plan;
    double wall_approach;
    std::uint32_t lists_expire;
};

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

void SphereSystem::run_batch(const Horizon& horizon, const std::function<bool(std::int64_t)>& needs_host) {
    GranularState& s = *state_;
    const std::int64_t last = std::min(horizon.step, steps() + steps_to_plan(steps() - s.built_at, life_of_lists_));
    std::vector<StepValues> planned;
    do {
        prepare_step();
        planned.push_back({s.step, s.last_step, s.wall_plan, s.wall_approach, lists_expire_});
    } while (steps() < last && lists_expire_ == 0 && !(needs_host && needs_host(steps())));
    const auto go_to = [&](std::size_t turn) {
        const StepValues& values = planned[turn];
        s.step = values.step;
        s.last_step = values.last_step;
        s.wall_plan = values.wall_plan;
        s.wall_approach = values.wall_approach;
        lists_expire_ = values.lists_expire;
        s.executor.set_step(steps());
    };

    Batch batch{.turns = planned.size(),
                .enqueue =
                    [&](std::size_t turn) {
                        go_to(turn);
                        run_step();
                    },
                .results = rebuild_totals(s),
                .is_interrupted = horizon.is_interrupted};
    for (const SizeClass* each : s.classes()) batch.results.push_back(reads(each->set.status));
    if (can_survey_ahead(s)) batch.if_halted = [&] { start_survey(s); };
    is_in_batch_ = true;
    const BatchEnd end = batches_.run(batch);
    is_in_batch_ = false;
    go_to(end.turns - 1);
    s.is_surveyed = end.halted && can_survey_ahead(s);
    read_flags();
}

}  // namespace talus
