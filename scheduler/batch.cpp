#include "scheduler/batch.hpp"

#include "scheduler/machine.hpp"
#include "scheduler/stopwatch.hpp"

namespace talus {

BatchRunner::BatchRunner(Executor& executor, Place place)
    : executor_(executor),
      machine_(*executor.machine_),
      place_(place),
      halts_(executor.buffer<std::uint32_t>("halts")) {
    if (place == Place::device) executor.assign(halts_, std::vector<std::uint32_t>(MOST_TURNS + 2));
}

BatchEnd BatchRunner::run_on_threads(const Batch& batch) {
    machine_.halted = 0;
    std::size_t turn = 0;
    while (turn < batch.turns && machine_.halted == 0) batch.enqueue(turn++);
    if (machine_.halted != 0 && batch.if_halted) batch.if_halted();
    executor_.fetch(batch.results);
    return {turn, machine_.halted != 0};
}

// What has been enqueued cannot be taken back. So where the batch may be interrupted, the queue is fed as it empties,
// and holds one or two stretches of turns. The device never runs dry for that, and no result is read.
std::size_t BatchRunner::enqueue_turns(const Batch& batch) {
    constexpr double seconds_in_stretch = 0.01;
    const auto stretch =
        static_cast<std::size_t>(std::clamp<double>(seconds_in_stretch / seconds_per_turn_, 1, MOST_TURNS));
    Device& device = *machine_.device;
    Ticket earlier;
    for (std::uint32_t turn = 0; turn < batch.turns; ++turn) {
        if (batch.is_interrupted && turn > 0 && turn % stretch == 0) {
            device.keep_pace_with(std::exchange(earlier, device.mark()));
            if (batch.is_interrupted()) return turn;
        }
        device.set_gate({halts_.storage().get(), 1 + turn, stamp_});
        batch.enqueue(turn);
    }
    return batch.turns;
}

BatchEnd BatchRunner::run(const Batch& batch) {
    if (place_ == Place::threads) return run_on_threads(batch);
    const Stopwatch watch;
    Device& device = *machine_.device;
    // A new stamp spares clearing the words.
    stamp_ = stamp_ % UINT32_MAX + 1;
    halts_.storage()->hand_to_device(true);
    BatchEnd end{};
    try {
        end.turns = enqueue_turns(batch);
        device.set_gate({halts_.storage().get(), 0, stamp_});
        if (batch.if_halted) batch.if_halted();
    } catch (...) {
        device.set_gate({});
        throw;
    }
    device.set_gate({});
    std::vector<Access> results = batch.results;
    results.push_back(reads(halts_));
    executor_.fetch(results);
    const auto halts = executor_.read(halts_);
    end.halted = halts[0] == stamp_;
    if (end.halted)
        end.turns = static_cast<std::size_t>(std::ranges::find(halts.subspan(1), stamp_) - halts.begin()) - 1;
    seconds_per_turn_ = watch.seconds() / static_cast<double>(end.turns);
    return end;
}

}  // namespace talus
