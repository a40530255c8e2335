// A scene at the moment from which it is timed. Every variant starts from that state in every round, and
// takes the same steps, so all do the same work.
#pragma once

#include <functional>

#include "app/report/results.hpp"
#include "sim/engine/tuning/timed_spheres.hpp"
#include "sim/model/granular_settings.hpp"

namespace talus {

struct Effort {
    double warm_up_sphere_steps;  // at most, unless a number of steps is asked for
    std::size_t most_spheres;     // of a larger scene, a sample is timed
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

    // With its memory touched and its kernels compiled, and the executor idle.
    std::unique_ptr<TimedSpheres> start(Executor& executor, const Setup& setup) const;
    // Takes steps, and returns the seconds of one.
    static double run(Executor& executor, TimedSpheres& solver, std::uint64_t steps);

    const SceneFacts& facts() const { return facts_; }
    const std::vector<TaskLoad>& loads() const { return loads_; }
    // A change of speed in the steps of agreement that is too small to judge by, m/s.
    double least_change() const;

private:
    void choose_steps(const Effort& effort, unsigned threads);

    Scene scene_;
    GranularSettings settings_;
    Population population_;
    SceneFacts facts_;
    std::vector<TaskLoad> loads_;
};

}  // namespace talus
