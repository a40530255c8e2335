// The solver of continua: the material point method on a sparse grid.
//
//   device   points to grid --- update grid --- walls --- sample near points -+- grid to points, stresses --- report
//   threads                                                                   +- contacts with boulders and bodies
//
// It goes on a span at a time, which it divides into as many steps as its stability needs. A step ends with the
// stresses and the contact forces of the next. What it gives boulders and bodies acts evenly over their next steps.
#pragma once

#include <memory>

#include "sim/solvers/mpm/partners.hpp"
#include "sim/solvers/mpm/surroundings.hpp"
#include "sim/world/samples.hpp"
#include "sim/world/solver.hpp"

namespace talus {

struct ContinuumTotals {
    std::int64_t present = 0;
    std::int64_t made = 0;
    std::int64_t steps = 0;
    std::int64_t sorts = 0;
    std::int64_t rebuilds = 0;  // of the lists of near points
    std::int64_t iterations = 0;
    std::int64_t shortenings = 0;  // implicit steps that were given up for shorter ones
};
TALUS_RECORD(ContinuumTotals, present, made, steps, sorts, rebuilds, iterations, shortenings);

struct ContinuumState;
struct PointMoment;
struct PointStepPlan;

class ContinuumSolver final : public Solver, public SampleSource {
public:
    ContinuumSolver(const Environment& environment, const Model& model);
    ~ContinuumSolver() override;
    // Before it is started or restored.
    void add_partner(std::unique_ptr<PointPartner> partner) { partners_.push_back(std::move(partner)); }

    Matter matter() const override { return Matter::continua; }
    std::int64_t period() const override { return period_; }
    void start(InitialState& initial) override;
    void settle() override;
    void serialize(const Archive& whole) override;
    void advance(const Horizon& horizon) override;
    bool is_ahead() const override;
    void apply(const Control& control) override;
    const std::vector<OutsideLoad>* loads() const override { return &loads_; }
    void report_to(const WallListeners& listeners) override;
    Events take_events() override { return std::exchange(events_, {}); }
    void observe(const FrameRequest& request, std::vector<Frame>& frames) override { frames.push_back(frame(request)); }
    void count(ParticleCounts& counts) override { counts.points = static_cast<std::size_t>(totals().present); }
    std::vector<TaskLoad> task_loads() override;
    RankCounts rank_counts() const override;
    // In a scene that measures_wall_forces().
    void for_each_wall_force(const WallForceVisit& visit) override;
    void add_wall_loads(std::span<WallLoad> loads) override;
    const Space& sample_space() const override;
    void sample(const Samples& into) override;

    const ContinuumTotals& totals() const;
    Frame frame(const FrameRequest& request);
    // Of this rank: that of a linear solid under the same stresses.
    double elastic_energy();

    ContinuumState& state() { return *state_; }

    // For its partners. All but the first are in partners.cpp.
    const Environment& environment() const { return environment_; }
    PointSize point_of(std::size_t continuum) const;
    // Those of the blocks that are wanted, by the room that they may be in.
    void lend_points(const BlockChoice& is_wanted, std::vector<LentPoint>& points);
    // They replace the last, and no point has two.
    void set_cloth_loads(std::vector<PointLoad> loads);

    // For a fluid whose batches take these steps along, as those of an ImmersedInBatch.
    void follow(std::int64_t leading_period);
    std::int64_t plan_turns(std::int64_t last);
    void enqueue_turn(std::int64_t number);
    std::vector<Access> turn_results() const;
    void end_turns(std::int64_t number);

private:
    // The spheres and bodies that are large enough to touch single points, of all ranks and by id.
    std::vector<Boulder> boulders() const;
    std::vector<PointLoad> loads_from(LoadSource source);
    void serialize_loads_on_points(const Archive& archive);
    // In checkpoint.cpp: the points with their lists, as one rank keeps them, or loose, as several do.
    void serialize_listed(const Archive& archive);
    void serialize_loose(const Archive& archive);
    void start_migrating();
    void sort();
    // At the clock's step.
    void make_first_lists();
    // In geostatic.cpp.
    void settle_ground();
    void take_damped_steps(double frequency, double most_travel);
    // Also lists the near points, if they would not last.
    PointStepPlan prepare_step(const PointMoment& moment);
    // Its plan, and whether they would last for so many such steps.
    std::pair<PointStepPlan, bool> plan_step(const PointMoment& moment, double steps = 1);
    PointMoment next_span() const;
    void see_sheets();
    void list_near_points();
    void shorten_implicit_step(double time, double duration);
    void end_step(double duration);
    void owe_reactions(double duration);
    void settle_loads(double span);
    void add_partners_loads();
    [[noreturn]] void report_blow_up() const;

    const Environment& environment_;
    std::int64_t period_;
    bool has_boulders_;
    bool must_sort_ = false;
    std::unique_ptr<ContinuumState> state_;
    std::vector<std::unique_ptr<PointPartner>> partners_;
    std::vector<OutsideLoad> loads_;
    WallImpulseVisit on_wall_impulse_;
    GaugeImpulseVisit on_gauge_impulse_;
    Events events_;
};

// Of this rank's share of a checkpoint's material points, if it has any.
std::vector<Vec3> read_point_positions(const Archive& checkpoint, const Scene& scene, Ranks& ranks);

}  // namespace talus
