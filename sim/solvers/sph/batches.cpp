#include "sim/solvers/sph/batches.hpp"

namespace talus {
namespace {

// With all bounds but those of the speed.
kernels::FluidGuard guard_of_lists(const FluidState& s) {
    // Far over what single precision loses in a batch.
    constexpr double margin = 1e-3;
    kernels::FluidGuard guard{};
    guard.guards = GUARDS_STEP;
    guard.most_closing = static_cast<float>((1 - margin) * s.settings.skin - s.progress.closing);
    guard.most_travel = static_cast<float>((1 - margin) * most_travel(s) - s.progress.travel);
    const World& world = s.space.world;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double size = world.box.size()[axis] / s.space.quantum;
        const double within = margin * s.settings.spacing / s.space.quantum + 1e-6 * size;
        guard.low[axis] = world.periodic[axis] ? -3e38F : static_cast<float>(within);
        guard.high[axis] = world.periodic[axis] ? 3e38F : static_cast<float>(size - within);
    }
    return guard;
}

// A little more than the lists will last at these speeds.
double steps_on_lists(const FluidProgress& progress, const kernels::FluidGuard& guard) {
    const double seconds = std::min(guard.most_closing / (spread_of(progress) + 1e-30),
                                    guard.most_travel / (progress.speed + progress.wall_speed + 1e-30));
    return 1.05 * seconds / progress.next + 2;
}

// No report's box leaves this one. The last was taken before a sort could wrap particles round periodic faces.
Box reach_of_batch(const FluidState& s) {
    const World& world = s.space.world;
    Box box = s.progress.occupied;
    for (std::size_t axis = 0; axis < 3 && !s.progress.occupied.is_none(); ++axis) {
        if (world.periodic[axis]) {
            box.min[axis] = std::min(box.min[axis], world.box.min[axis]);
            box.max[axis] = std::max(box.max[axis], world.box.max[axis]);
        }
        box.min[axis] -= 2 * most_travel(s);
        box.max[axis] += 2 * most_travel(s);
    }
    return box;
}

bool is_layer_due(const FluidState& s, double time) {
    for (std::size_t index = 0; index < s.layers.size(); ++index) {
        if (layer_due(s.scene.fluids[index], s.layers[index]).value_or(HUGE_VAL) <= time) return true;
    }
    return false;
}

}  // namespace

std::vector<FluidBatches::PlannedStep> FluidBatches::plan(StepMoment moment, std::int64_t horizon,
                                                          std::size_t most_steps) const {
    const FluidState& s = state_;
    FluidProgress progress = s.progress;
    kernels::FluidStep step = s.step;
    kernels::FluidGuard guard = guard_of_lists(s);
    const double most_planned =
        std::min(static_cast<double>(s.cloud.places() > 0 ? most_steps : 1), steps_on_lists(progress, guard));
    const Box within_reach = reach_of_batch(s);
    std::vector<PlannedStep> steps;
    std::vector<kernels::WallSweep> sweeps;
    std::vector<kernels::FluidGauge> gauges;
    for (;;) {
        const double wall_speed = s.walls.add_sweeps(moment.time, progress.next, within_reach, sweeps);
        steps.push_back({step, {}, moment, progress.spans * s.plan.ticks});
        if (s.walls.move()) s.walls.add_gauges(steps.back().number, gauges);
        moment = begin_step(s, progress, moment.left);
        if (static_cast<double>(steps.size()) >= most_planned || progress.spans * s.plan.ticks > horizon ||
            lists_expire(s, moment.number) || is_layer_due(s, moment.time))
            break;
        ++progress.steps;
        plan_next_step(s, progress, step, moment);
        const auto [least, most] = speeds_with_same_plan(s, progress);
        guard.least_speed = static_cast<float>(least);
        guard.most_speed = static_cast<float>(most - wall_speed);
        guard.wall_speed = static_cast<float>(wall_speed);
        steps.back().guard = guard;
    }
    if (s.walls.move()) {
        s.executor.assign(s.walls.sweeps, sweeps);
        s.executor.assign(s.walls.gauges, gauges);
    }
    return steps;
}

std::vector<FluidBatches::Turn> FluidBatches::turns_of(std::vector<PlannedStep>& steps, ImmersedInBatch* other) const {
    std::int64_t number = steps[0].number;
    const std::int64_t last =
        other != nullptr ? other->plan_steps(std::min(steps.back().number, number + MOST_TURNS)) : INT64_MAX;
    std::vector<Turn> turns;
    if (unlisted_) turns = {{Stage::faces, 0, number}, {Stage::neighbours, 0, number}};
    for (std::uint32_t k = 0; k < steps.size(); ++k) {
        const std::int64_t needed = other != nullptr ? steps[k].number - number + 3 : 1;
        if (k > 0 && (steps[k].number > last || std::ssize(turns) + needed > MOST_TURNS)) {
            steps.resize(k);
            break;
        }
        if (other != nullptr) {
            while (number < steps[k].number) turns.push_back({Stage::other_step, k, ++number});
            if (k > 0) turns.push_back({Stage::drift, k, number});
            turns.push_back({Stage::search, k, number});
        }
        turns.push_back({Stage::forces, k, number});
    }
    steps.back().guard = {};
    return turns;
}

void FluidBatches::enqueue_list_turn(Stage stage) {
    FluidState& s = state_;
    if (stage == Stage::neighbours)
        return s.neighbours.start_search(s.cloud, s.cloud, s.settings.support + s.settings.skin, s.walls);
    // The first sheet of a face is half a spacing behind it.
    const double reach =
        s.settings.support - s.settings.spacing / 2 + (s.settings.skin == 0 ? 0 : travel_at_walls * s.settings.spacing);
    const StepMoment moment = unlisted_.value_or(StepMoment{});
    s.walls.find_faces(moment.time, moment.number, reach);
}

std::vector<Access> FluidBatches::list_results() const {
    if (!unlisted_) return {};
    return {state_.walls.faces_taken(), state_.neighbours.chunks_taken(), reads(state_.cloud.drained)};
}

bool FluidBatches::take_lists() {
    if (unlisted_ && state_.walls.had_room() && state_.neighbours.had_room(state_.executor)) unlisted_.reset();
    return !unlisted_;
}

void FluidBatches::finish_lists() {
    const auto enqueue = [&](std::size_t turn) { enqueue_list_turn(turn == 0 ? Stage::faces : Stage::neighbours); };
    while (unlisted_) {
        state_.batches.run({2, enqueue, list_results()});
        take_lists();
    }
}

void FluidBatches::run(PressureMethod& method, Immersed* immersed, const StepMoment& moment, const Horizon& horizon,
                       std::size_t most_steps) {
    FluidState& s = state_;
    ImmersedInBatch* other = immersed != nullptr ? immersed->in_batch() : nullptr;
    std::vector<PlannedStep> steps = plan(moment, horizon.step, std::min<std::size_t>(most_steps, MOST_TURNS));
    const std::vector<Turn> turns = turns_of(steps, other);
    bool has_stepped = false;
    const auto enqueue_forces = [&](std::uint32_t k) {
        // With nothing in between, the end of one step starts the next.
        const bool starts_next = other == nullptr && k + 1 < steps.size();
        s.step = steps[k].step;
        s.guard = starts_next ? steps[k].guard : kernels::FluidGuard{};
        s.step_end.turn = k;
        s.step_end.ahead = starts_next ? DRIFTS | WEIGHS : 0;
        s.step_end.next = s.walls.sweep_plan(steps[starts_next ? k + 1 : k].step);
        s.executor.set_step(steps[k].number);
        if (k == 0 || other != nullptr) s.start_step(WEIGHS, k);
        if (other != nullptr) other->finish_search();
        method.run();
        if (other != nullptr) immersed->after_forces(steps[k].moment.starts_span, steps[k].moment.left == 0);
        s.report_step();
        has_stepped = true;
    };
    const auto enqueue = [&](std::size_t turn) {
        const auto [stage, k, number] = turns[turn];
        if (stage == Stage::forces) return enqueue_forces(k);
        if (other == nullptr || stage < Stage::other_step) return enqueue_list_turn(stage);
        if (stage == Stage::other_step) return other->enqueue_step(number);
        if (stage == Stage::search) return other->start_search(steps[k].moment.left);
        s.start_step(DRIFTS, k - 1);
        s.executor.launch(s.cloud.place, "survey fluid", TALUS_KERNEL(guard_fluid), 1, s.step, steps[k - 1].guard,
                          k - 1, s.reports);
    };
    Batch batch{turns.size(), enqueue, s.expect_reports(steps.size()) + list_results()};
    if (horizon.is_interrupted) batch.is_interrupted = [&] { return has_stepped && horizon.is_interrupted(); };
    // No outlet changes within a batch.
    const bool surveys = steps.size() > 1 && !s.sorted_within.is_none();
    if (surveys) batch.if_halted = [&] { s.cloud.survey(s.sorted_within, moment.number, s.outlets); };
    if (surveys) batch.results = batch.results + s.cloud.survey_results();
    if (other != nullptr) batch.results = batch.results + other->results();
    const BatchEnd end = s.batches.run(batch);

    const auto done = std::span(turns).first(end.turns);
    const auto count = [&](Stage stage) {
        return static_cast<std::size_t>(std::ranges::count(done, stage, &Turn::stage));
    };
    take_lists();
    const auto is_last_search = [&](const Turn& turn) {
        return turn.stage == Stage::search && turn.number == done.back().number;
    };
    if (other != nullptr) other->end_batch(done.back().number, std::ranges::any_of(done, is_last_search));
    reports_ = count(Stage::forces);
    next_report_ = 0;
    drifts_ = other != nullptr ? count(Stage::drift) : std::min(reports_, steps.size() - 1);
    has_surveyed_ = surveys && end.halted && reports_ > 0 && drifts_ == reports_;
    s.step = steps[0].step;
    if (reports_ > 0) s.walls.sweeps.shorten(s.step_end.walls);
}

}  // namespace talus
