#include "sim/solvers/sph/batches.hpp"

namespace talus {
namespace {

constexpr std::size_t turns_for_lists = 2;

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

std::vector<FluidBatches::Turn> FluidBatches::plan(StepMoment moment, std::int64_t horizon,
                                                   std::size_t most_steps) const {
    const FluidState& s = state_;
    FluidProgress progress = s.progress;
    kernels::FluidStep step = s.step;
    kernels::FluidGuard guard = guard_of_lists(s);
    const double most_turns =
        std::min(static_cast<double>(s.cloud.places() > 0 ? most_steps : 1), steps_on_lists(progress, guard));
    const Box within_reach = reach_of_batch(s);
    std::vector<Turn> turns;
    std::vector<kernels::WallSweep> sweeps;
    std::vector<kernels::FluidGauge> gauges;
    for (;;) {
        const double wall_speed = s.walls.add_sweeps(moment.time, progress.next, within_reach, sweeps);
        turns.push_back({step, {}, progress.spans * s.plan.ticks});
        if (s.walls.move()) s.walls.add_gauges(turns.back().number, gauges);
        moment = begin_step(s, progress, moment.left);
        if (static_cast<double>(turns.size()) >= most_turns || progress.spans * s.plan.ticks > horizon ||
            lists_expire(s, moment.number) || is_layer_due(s, moment.time))
            break;
        plan_next_step(s, progress, step, moment);
        const auto [least, most] = speeds_with_same_plan(s, progress);
        guard.least_speed = static_cast<float>(least);
        guard.most_speed = static_cast<float>(most - wall_speed);
        guard.wall_speed = static_cast<float>(wall_speed);
        turns.back().guard = guard;
    }
    if (s.walls.move()) {
        s.executor.assign(s.walls.sweeps, sweeps);
        s.executor.assign(s.walls.gauges, gauges);
    }
    return turns;
}

void FluidBatches::run(PressureMethod& method, const StepMoment& moment, const Horizon& horizon,
                       std::size_t most_steps) {
    FluidState& s = state_;
    const std::vector<Turn> turns = plan(moment, horizon.step, std::min(most_steps, MOST_TURNS - turns_for_lists));
    const auto enqueue = [&](std::size_t turn) {
        s.step = turns[turn].step;
        s.guard = turns[turn].guard;
        s.step_end.turn = static_cast<std::uint32_t>(turn);
        const bool starts_next = turn + 1 < turns.size();
        s.step_end.ahead = starts_next ? DRIFTS | WEIGHS : 0;
        s.step_end.next = s.walls.sweep_plan(turns[starts_next ? turn + 1 : turn].step);
        s.executor.set_step(turns[turn].number);
        if (turn == 0) s.start_step(WEIGHS);
        method.run();
    };
    reports_ = run_after_lists({turns.size(), enqueue, s.expect_reports(turns.size()), {}, horizon.is_interrupted});
    next_report_ = 0;
    drifts_ = std::min(reports_, turns.size() - 1);
    s.step = turns[0].step;
    s.walls.sweeps.shorten(s.step_end.walls);
}

std::size_t FluidBatches::run_after_lists(const Batch& steps) {
    FluidState& s = state_;
    if (!unlisted_) return steps.turns > 0 ? s.batches.run(steps).turns : 0;
    const StepMoment moment = *std::exchange(unlisted_, std::nullopt);
    // The first sheet of a face is half a spacing behind it.
    const double reach =
        s.settings.support - s.settings.spacing / 2 + (s.settings.skin == 0 ? 0 : travel_at_walls * s.settings.spacing);
    bool has_stepped = false;
    const auto enqueue = [&](std::size_t turn) {
        has_stepped = turn >= turns_for_lists;
        if (has_stepped) return steps.enqueue(turn - turns_for_lists);
        if (turn == 0) return s.walls.find_faces(moment.time, moment.number, reach);
        s.neighbours.start_search(s.cloud, s.cloud, s.settings.support + s.settings.skin, s.walls);
    };
    Batch all{turns_for_lists + steps.turns, enqueue,
              steps.results + std::vector{s.walls.faces_taken(), s.neighbours.chunks_taken(), reads(s.cloud.drained)}};
    if (steps.is_interrupted) all.is_interrupted = [&] { return has_stepped && steps.is_interrupted(); };
    for (;;) {
        const BatchEnd end = s.batches.run(all);
        if (s.walls.had_room() && s.neighbours.had_room(s.executor)) return end.turns - turns_for_lists;
    }
}

}  // namespace talus
