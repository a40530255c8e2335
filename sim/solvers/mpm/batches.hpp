// Runs the continua's steps, on a device several with no wait. The host plans them ahead, as if the speeds stayed as
// they are, and gives each step the bounds within which that plan stands. The step that leaves them halts the batch.
// The solver then goes through the reports as if it had waited for each, so the length of a batch changes no result.
#pragma once

#include "scheduler/batch.hpp"
#include "scheduler/task_graph.hpp"
#include "sim/solvers/mpm/step_plan.hpp"
#include "sim/solvers/mpm/surroundings.hpp"

namespace talus {

struct ContinuumState;

// Where a step starts.
struct PointMoment {
    std::int64_t number;  // the step of the run that ends its span
    double left;          // of that span, s
};

class PointBatches {
public:
    PointBatches(ContinuumState& state, const Clock& clock, std::int64_t period);
    // Once the points are there, and the bounds on their speeds.
    void build_graphs();
    // After the bounds of the state have been set.
    void expect_speeds();

    double span() const { return clock_.seconds_at(period_); }
    double time_at(const PointMoment& moment) const {
        return clock_.seconds_at(moment.number - period_) + (span() - moment.left);
    }
    bool is_within_span(const PointMoment& moment) const { return moment.left > 1e-9 * span(); }
    // It leaves the surroundings at the step's start.
    StepConditions conditions_at(const PointMoment& moment, Surroundings& around) const;

    // Runs that step, and those after it up to the horizon that need nothing of the host. False if an implicit solve
    // has failed, and a shorter step is to be tried.
    bool run(const PointMoment& moment, const PointStepPlan& plan, const Horizon& horizon);

    // The same in parts, for a batch that other matter leads, with a turn for each whole span. The plan returns the
    // step of the run that those reach.
    void drop_turns() { turns_.clear(); }
    std::int64_t plan_led_turns(const PointMoment& moment, const PointStepPlan& plan, std::int64_t horizon);
    void enqueue_led_turn(std::int64_t number);
    std::vector<Access> results() const;
    void end_led_turns(std::int64_t number);

    bool has_reports() const { return next_report_ < reported_; }
    std::pair<kernels::PointReport, std::span<const kernels::GaugeLoad>> take_report();
    void drop_reports() { reported_ = 0; }

    // The spans in one of the leader's, if that starts at this step of the run, and else 0.
    double steps_led_from(std::int64_t number) const {
        return leading_period > 0 && number % leading_period == 0
                   ? static_cast<double>(leading_period) / static_cast<double>(period_)
                   : 0;
    }

    std::int64_t leading_period = 0;  // 0 without a leader
    // For what has to see each step's contacts.
    bool takes_single_steps = false;

private:
    struct Turn {
        PointMoment moment;
        PointStepPlan plan;
        kernels::PointGuard guard;
    };

    bool needs_host() const;
    void plan_turns(Turn first, std::int64_t horizon);
    void begin_turn(std::size_t number);

    ContinuumState& state_;
    const Clock& clock_;
    std::int64_t period_;
    BatchRunner runner_;
    Buffer<kernels::PatchNode> olds_;
    Buffer<kernels::PointReduction> reductions_;
    Buffer<kernels::KnownSpeeds> known_;
    Buffer<kernels::PointReport> reports_;
    Buffer<kernels::GaugeLoad> loads_;
    kernels::PointStepEnd end_{};
    std::optional<TaskGraph> to_olds_;
    // All of a step but that and the implicit solve, without the contacts on threads and with them.
    std::optional<TaskGraph> even_;
    std::optional<TaskGraph> whole_;
    std::vector<Turn> turns_;
    std::size_t reported_ = 0;
    std::size_t next_report_ = 0;
};

}  // namespace talus
