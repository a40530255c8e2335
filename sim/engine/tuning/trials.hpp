// Times short stretches of a scene under different choices.
#pragma once

#include "scheduler/executor_pool.hpp"
#include "sim/engine/tuning/options.hpp"

namespace talus {

// How fast the fastest spheres will stray from the rest, in m/s: as they do at the start, or as they will
// once they have fallen. A scene often starts at rest, so the life of its lists cannot be timed there.
double expected_speed(const Scene& scene, const Population& population);

class Trials {
public:
    // A large population is tried on a sample, which bounds the time and the memory.
    Trials(const Scene& scene, const Population& population, unsigned threads);

    // The first stays unless another is clearly faster. One whose device fails is left out.
    // Nothing if no candidate can be stepped.
    std::optional<std::size_t> fastest(const std::vector<Choices>& candidates);

    const auto& failures() const { return pool_.failures(); }

private:
    const Scene& scene_;
    Population sample_;
    double speed_;
    ExecutorPool pool_;
};

}  // namespace talus
