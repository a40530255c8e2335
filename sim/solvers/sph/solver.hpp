// The fluid solver: smoothed particles, weakly compressible or divergence-free, between the scene's walls.
//
//   device    drift --- rebuild, when stale --- density sum --+-- pressure --- force sum --- kick --- report
//   threads                                   boulder faces --+                              sums on boulders
//
// It goes on a span at a time, which it divides into as many steps as its stability needs. A step ends with the
// velocities of the next. docs/architecture.md has the whole design.
#pragma once

#include <functional>
#include <memory>

#include "sim/model/fluid_settings.hpp"
#include "sim/world/samples.hpp"
#include "sim/world/solver.hpp"

namespace talus {

struct FluidPlan {
    Place place;
    double tick;         // the step of the run
    std::int64_t ticks;  // in a span
    std::uint32_t first_id;
    const Walls& walls;
    const Partition* partition;  // with several ranks

    double span() const { return tick * static_cast<double>(ticks); }
};

struct FluidTotals {
    std::size_t present = 0;
    std::int64_t made = 0;
    std::int64_t steps = 0;
    std::int64_t iterations = 0;
    std::int64_t rebuilds = 0;
    double density_error = 0;  // the mean compression, at its worst so far
};

struct FluidState;
struct LooseParticle;
struct StepMoment;
class FluidBatches;
class PressureMethod;

// Other matter whose steps are turns of the fluid's batches. None of this waits.
class ImmersedInBatch {
public:
    virtual ~ImmersedInBatch() = default;

    // Plans its steps towards that one of the run, and returns the last that needs nothing of the host.
    virtual std::int64_t plan_steps(std::int64_t last) = 0;
    virtual void enqueue_step(std::int64_t number) = 0;
    // In place of before_forces(), in two turns. The first may halt the batch, and is then repeated in the next.
    virtual void start_search(double early) = 0;
    virtual void finish_search() = 0;
    // What the host has to fetch for end_batch(), which is told the last step that has run, and whether a search has
    // since.
    virtual std::vector<Access> results() = 0;
    virtual void end_batch(std::int64_t number, bool has_searched) = 0;
};

// Other matter in the fluid.
class Immersed {
public:
    Immersed() = default;
    virtual ~Immersed() = default;
    Immersed(const Immersed&) = delete;
    Immersed& operator=(const Immersed&) = delete;

    // For the graphs: the tasks that give its faces.
    virtual std::vector<Task> tasks_before() { return {}; }
    // Null unless it can go in batches.
    virtual ImmersedInBatch* in_batch() { return nullptr; }

    // Around each span, and around the forces at the start.
    virtual void begin_span() = 0;
    virtual void end_span() {}
    virtual void after_first_drift() {}
    // Around each step's forces, and before its report. `early` is the time until the end of the span.
    virtual void before_forces(double /*early*/) {}
    virtual void after_forces(bool /*starts_span*/, bool /*ends_span*/) {}

    // As those of a Solver. The fluid has been restored first.
    virtual const std::vector<OutsideLoad>* loads() const { return nullptr; }
    virtual void serialize(const Archive& archive) = 0;
};

class FluidSolver final : public Solver, public SampleSource {
public:
    FluidSolver(const Environment& environment, const Model& model);
    ~FluidSolver() override;
    // Before it is started or restored.
    void immerse(std::unique_ptr<Immersed> immersed) { immersed_.push_back(std::move(immersed)); }

    Matter matter() const override { return Matter::fluids; }
    std::int64_t period() const override { return plan().ticks; }
    void start(InitialState& initial) override;
    void serialize(const Archive& whole) override;
    void advance(const Horizon& horizon) override;
    bool is_ahead() const override;
    bool leads_batches() const override { return !immersed_.empty() && can_batch(); }
    void apply(const Control& control) override;
    const std::vector<OutsideLoad>* loads() const override;
    void report_to(const WallListeners& listeners) override { on_gauge_impulse_ = listeners.gauges; }
    // With volumes for masses.
    Events take_events() override;
    void observe(const FrameRequest& request, std::vector<Frame>& frames) override { frames.push_back(frame(request)); }
    void count(ParticleCounts& counts) override;
    RankCounts rank_counts() const override;
    std::vector<TaskLoad> task_loads() override;
    // Of each particle on each wall that it is near.
    void for_each_wall_force(const WallForceVisit& visit) override;
    void add_wall_loads(std::span<WallLoad> loads) override;

    const FluidPlan& plan() const;
    FluidTotals totals() const;
    Frame frame(const FrameRequest& request);
    const Space& sample_space() const override;
    void sample(const Samples& into) override;

    FluidState& state() { return *state_; }

private:
    void build_graphs();
    void plan_step(const StepMoment& moment);
    void plan_walls(double time);
    void drift();
    bool bring_in(double time);
    bool is_stale(std::int64_t number) const;
    void rebuild(const StepMoment& moment, bool keeps_shifts = false);
    void note_departures();
    bool can_batch() const;
    // Returns the turn of its report.
    std::size_t apply_forces(const StepMoment& moment, const Horizon& horizon);
    void report_loads(std::size_t turn, double duration);
    void check_density(double time);
    [[noreturn]] void report_blow_up() const;

    const Clock& clock_;
    std::unique_ptr<FluidState> state_;
    std::vector<std::unique_ptr<Immersed>> immersed_;
    std::unique_ptr<PressureMethod> method_;
    std::unique_ptr<FluidBatches> batches_;
    bool must_rebuild_ = false;
    bool has_unnoted_sort_ = false;
    std::int64_t steps_at_rebuild_ = 0;
    GaugeImpulseVisit on_gauge_impulse_;
    Events events_;
};

// Of this rank's share of a checkpoint's fluid, if it has any.
std::vector<Vec3> read_fluid_positions(const Archive& checkpoint, const Scene& scene, Ranks& ranks);

}  // namespace talus
