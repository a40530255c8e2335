// A warmed-up scene, under way in one variant.
#pragma once

#include "app/report/results.hpp"

namespace talus {

class Engine;

class TimedRun {
public:
    TimedRun() = default;
    virtual ~TimedRun() = default;
    TimedRun(const TimedRun&) = delete;
    TimedRun& operator=(const TimedRun&) = delete;

    // Throws BlowUp.
    virtual void advance(std::int64_t steps) = 0;
    // Out of turn, where it can.
    virtual void rebuild() {}
    // Of all neighbour lists, and the sorts of material points.
    virtual std::uint64_t rebuilds() = 0;
    virtual Census census() = 0;
    virtual std::vector<TaskLoad> task_loads() = 0;
    // All its matter by id, with velocities, spins and radii.
    virtual Frame state() = 0;
};

// Each run starts from the same state, with its memory touched and the executor idle.
struct RunStarter {
    std::function<std::unique_ptr<TimedRun>(Executor& executor, const Setup& setup)> start;
    std::size_t particles;
};

// From the engine's state, which it may take. Of a scene with only loose spheres, at most so many are timed, with no
// feeds.
RunStarter starter_from(Engine& engine, std::size_t most_spheres);

Frame state_of(Engine& engine);

}  // namespace talus
