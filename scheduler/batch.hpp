// Work that is enqueued in turns with no wait between them, although any turn may find that the later ones must not
// run.
//
// A kernel that calls HALT_BATCH() lets its own turn finish. The launches of later turns then return at once, and the
// host learns in its one wait how far the batch got. On threads the later turns are simply not started.
#pragma once

#include "scheduler/executor.hpp"

namespace talus {

struct Batch {
    std::size_t turns;  // at most MOST_TURNS
    // Launches the kernels of a turn. With several turns, they are all at the runner's place.
    std::function<void(std::size_t turn)> enqueue;
    // For the host, once it has ended.
    std::vector<Access> results;
    // Launches kernels that follow the last turn, and run only if the batch was halted.
    std::function<void()> if_halted = {};
    // Asked between turns, about every 10 ms of the device's work. The batch ends early once it is true.
    std::function<bool()> is_interrupted = {};
};

struct BatchEnd {
    std::size_t turns;  // that have run
    bool halted;
};

class BatchRunner {
public:
    BatchRunner(Executor& executor, Place place);

    BatchEnd run(const Batch& batch);

private:
    BatchEnd run_on_threads(const Batch& batch);
    // Returns how many it has enqueued.
    std::size_t enqueue_turns(const Batch& batch);

    Executor& executor_;
    Machine& machine_;
    Place place_;
    Buffer<std::uint32_t> halts_;
    std::uint32_t stamp_ = 0;
    double seconds_per_turn_ = 1;
};

}  // namespace talus
