// Spheres and walls that step on their own, with no feeds, probes or checks: what tuning and talus bench time.
#pragma once

#include "sim/engine/execution.hpp"
#include "sim/solvers/dem/sphere_system.hpp"

namespace talus {

class TimedSpheres {
public:
    TimedSpheres(Executor& executor, const Scene& scene, const GranularSettings& settings, const Execution& execution,
                 const Population& population)
        : environment_(scene, settings, Ranks::alone()) {
        environment_.executor = &executor;
        environment_.placement = placement_of(execution);
        environment_.clock.steps = population.step;
        environment_.walls.start(population.walls.servo_travel);
        system_ = std::make_unique<SphereSystem>(environment_, settings, population);
        environment_.on_walls = {system_.get()};
        // Once untimed, to compile kernels and touch memory.
        system_->rebuild();
        executor.finish();
    }

    // False if a sphere has blown up.
    [[nodiscard]] bool advance(std::int64_t steps) {
        const Clock& clock = environment_.clock;
        for (const std::int64_t last = clock.steps + steps; clock.steps < last;) {
            const Horizon horizon{std::min(last, environment_.walls.planned_until())};
            environment_.begin_step();
            if (system_->steps() < clock.steps && system_->advance(horizon)) return false;
        }
        return true;
    }

    SphereSystem& system() { return *system_; }

private:
    Environment environment_;
    std::unique_ptr<SphereSystem> system_;
};

}  // namespace talus
