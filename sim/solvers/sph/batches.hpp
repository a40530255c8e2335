// A fluid's steps on a device, enqueued with no wait. The host plans them ahead, as if the speeds stayed as they are,
// and gives each step the bounds within which that plan stands. The step that leaves them halts the batch. The solver
// then goes through the reports as if it had waited for each, so the length of a batch changes no result.
//
// With other matter, a step is these turns, so that a halt leaves each solver at the end of a step:
//
//     the other's steps in the span --- drift, guard --- search for its faces --- forces, its loads, report
#pragma once

#include "sim/solvers/sph/step_plan.hpp"

namespace talus {

class FluidBatches {
public:
    explicit FluidBatches(FluidState& state) : state_(state) {}

    // After a sort. The faces and the lists are found in front of the next steps, and share their wait.
    void need_lists(const StepMoment& moment) { unlisted_ = moment; }
    // Finds them now.
    void finish_lists();

    // From the forces of the step that has been planned, for at most `most_steps`. If some list has had no room, it
    // leaves no report and has to be repeated. `immersed` may be null.
    void run(PressureMethod& method, Immersed* immersed, const StepMoment& moment, const Horizon& horizon,
             std::size_t most_steps);

    bool has_reports() const { return next_report_ < reports_; }
    // Its turn.
    std::size_t take_report() { return next_report_++; }
    // Whether the particles have been moved for a step that the solver has yet to begin.
    bool has_drifted() const { return drifts_ > 0; }
    void take_drift() { --drifts_; }
    // Whether the last batch has surveyed a sort for the step that the solver has just drifted for.
    bool has_surveyed() { return std::exchange(has_surveyed_, false); }

private:
    struct PlannedStep {
        kernels::FluidStep step;
        kernels::FluidGuard guard;
        StepMoment moment;
        std::int64_t number;  // the step of the run that ends its span
    };

    enum class Stage : std::uint8_t { faces, neighbours, other_step, drift, search, forces };
    struct Turn {
        Stage stage;
        std::uint32_t step;   // among those that are planned
        std::int64_t number;  // that other matter has reached after it
    };

    std::vector<PlannedStep> plan(StepMoment moment, std::int64_t horizon, std::size_t most_steps) const;
    // Any that the lists need come first. It drops the steps that do not fit.
    std::vector<Turn> turns_of(std::vector<PlannedStep>& steps, ImmersedInBatch* other) const;
    void enqueue_list_turn(Stage stage);
    std::vector<Access> list_results() const;
    // After the wait. Whether they are complete.
    bool take_lists();

    FluidState& state_;
    std::optional<StepMoment> unlisted_;
    std::size_t reports_ = 0;
    std::size_t next_report_ = 0;
    std::size_t drifts_ = 0;
    bool has_surveyed_ = false;
};

}  // namespace talus
