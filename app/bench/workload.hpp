// A scene at the moment from which it is timed. Every variant starts from that state in every round, and
// takes the same steps, so all do the same work.
#pragma once

#include <functional>

#include "app/bench/timed_run.hpp"

namespace talus {

struct Effort {
    double warm_up_sphere_steps;  // at most, or as much work, unless a number of steps is asked for
    std::size_t most_spheres;     // of a larger scene of spheres, a sample is timed
    double round_seconds;         // of one variant, at least
    std::uint64_t most_steps;     // in a round
    std::uint64_t rounds;
};

// Called often. It may throw to stop the work.
using Heartbeat = std::function<void()>;

class Workload {
public:
    // Warms the scene up on the host's threads. Throws BadInput and BlowUp.
    Workload(Scene scene, const Effort& effort, std::optional<std::int64_t> warm_up, unsigned threads,
             const Heartbeat& beat, Notes& notes);

    std::unique_ptr<TimedRun> start(Executor& executor, const Setup& setup) const;
    // Takes steps, and returns the seconds of one.
    static double run(Executor& executor, TimedRun& run, std::uint64_t steps);

    const SceneFacts& facts() const { return facts_; }
    bool has_grid() const { return has_grid_; }
    // Over which variants are compared.
    std::uint64_t steps_to_agree() const { return steps_to_agree_; }
    // A change of speed in those that is too small to judge by, m/s.
    double least_change() const { return least_change_; }

private:
    void choose_steps(const Effort& effort, unsigned threads);

    RunStarter starter_;
    SceneFacts facts_;
    bool has_grid_;
    std::uint64_t period_ = 1;     // the steps in which every solver advances
    double work_of_particle_ = 1;  // in a step, against that of a sphere
    std::uint64_t steps_to_agree_ = 0;
    double least_change_ = 0;
};

}  // namespace talus
