// A fluid's steps on a device, enqueued with no wait. The host plans them ahead, as if the speeds stayed as they are,
// and gives each step the bounds within which that plan stands. The step that leaves them halts the batch. The solver
// then goes through the reports as if it had waited for each, so the length of a batch changes no result.
#pragma once

#include "sim/solvers/sph/step_plan.hpp"

namespace talus {

class FluidBatches {
public:
    explicit FluidBatches(FluidState& state) : state_(state) {}

    // After a sort. The faces and the lists are found in front of the next steps, and share their wait.
    void need_lists(const StepMoment& moment) { unlisted_ = moment; }
    // Finds them now.
    void finish_lists() { run_after_lists({0, {}, {}}); }

    // From the forces of the step that has been planned, for at most `most_steps`.
    void run(PressureMethod& method, const StepMoment& moment, const Horizon& horizon, std::size_t most_steps);

    bool has_reports() const { return next_report_ < reports_; }
    // Its turn.
    std::size_t take_report() { return next_report_++; }
    // Whether the particles have been moved for a step that the solver has yet to begin.
    bool has_drifted() const { return drifts_ > 0; }
    void take_drift() { --drifts_; }

private:
    struct Turn {
        kernels::FluidStep step;
        kernels::FluidGuard guard;
        std::int64_t number;  // the step of the run that ends its span
    };

    std::vector<Turn> plan(StepMoment moment, std::int64_t horizon, std::size_t most_steps) const;
    // Returns how many of their turns have run.
    std::size_t run_after_lists(const Batch& steps);

    FluidState& state_;
    std::optional<StepMoment> unlisted_;
    std::size_t reports_ = 0;
    std::size_t next_report_ = 0;
    std::size_t drifts_ = 0;
};

}  // namespace talus
