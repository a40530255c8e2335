// The granular solver: spheres and clumps by the discrete element method, with the feeds that bring more.
#pragma once

#include "sim/model/fill/feeder.hpp"
#include "sim/solvers/dem/overlap_watch.hpp"
#include "sim/world/solver.hpp"

namespace talus {

// A broken sphere that has found no room for its fragments. Each try that fails doubles the wait for the next.
struct CrowdedSphere {
    std::int64_t id;
    std::int64_t wait;  // in steps
    std::int64_t due;
};
TALUS_RECORD(CrowdedSphere, id, wait, due);

class GranularSolver final : public Solver, public ColliderSource {
public:
    // With `only_loads` no step will follow, so overlaps at the start do no harm.
    GranularSolver(Environment& environment, const Model& model, bool only_loads);

    Matter matter() const override { return Matter::spheres; }
    std::int64_t period() const override { return 1; }
    void start(InitialState& initial) override;
    void serialize(const Archive& archive) override;
    void advance(const Horizon& horizon) override;
    bool is_ahead() const override { return system_->shown_step() > environment_.clock.steps; }
    void apply(const Control& control) override;
    // Throws BadInput for deep overlaps at the start, and later BlowUp and FeedBehind.
    void check(RunStage stage) override;
    // Its kernels sum their own loads and wear.
    void report_to(const WallListeners&) override {}
    Events take_events() override;
    void observe(const FrameRequest& request, std::vector<Frame>& frames) override;
    void count(ParticleCounts& counts) override {
        counts.spheres = system().census().spheres;
        counts.removed -= counts.broken = broken_;
    }
    RankCounts rank_counts() const override { return system_->holdings(); }
    std::vector<TaskLoad> task_loads() override { return system_->task_loads(); }
    void for_each_wall_force(const WallForceVisit& visit) override { system().for_each_wall_force(visit); }
    void add_wall_loads(std::span<WallLoad> loads) override { system().add_wall_loads(loads); }

    std::optional<Frame> spheres(const FrameRequest& request) override { return system().frame(request); }
    std::vector<BodyView> bodies() override { return system().clumps(); }
    Holding holding_of(std::uint32_t id) override { return system().holding_of(id); }
    void take_loads(std::span<const OutsideLoad> loads) override { system().set_outside_loads(loads); }

    // As those of SphereSystem, for a batch that another solver leads. The clock then catches up.
    std::int64_t plan_turns(std::int64_t last) {
        return system_->plan_turns(last, [this](std::int64_t step) { return needs_host(step); });
    }
    void end_turns(std::int64_t step, bool was_sampled) { runaway_ = system_->end_turns(step, was_sampled); }

    // The two parts of check().
    void check_collapse(bool is_end);
    void check_feeds(bool run_ends) const;

    // Gives up its spheres, with their friction springs, until it is started with them again.
    Population release();
    SphereSystem& system() { return *system_; }
    // How many fewer it has taken than the clock, since it was made.
    std::int64_t steps_spared() const { return steps_spared_; }
    Feeder& feeder() { return feeder_; }
    const std::vector<FeedTotal>& feed_totals() const { return feeder_.totals; }

private:
    // Whether it breaks, feeds, warms or checks the spheres, chooses their stride or steers their cell after that step.
    bool needs_host(std::int64_t step) const;
    bool exchanges_heat_at(std::int64_t step) const {
        return model_.settings.steps_of_heat > 0 && step % model_.settings.steps_of_heat == 0;
    }
    void feed();
    // Of all ranks, with their positions and radii alone. `count` gets how many there are anywhere.
    std::vector<Sphere> spheres_where(const std::function<bool(const Sphere&)>& is_near, std::size_t& count);
    // Returns the first of so many new ones. Throws if there are none left, or no room for that many `spheres` in all.
    std::uint32_t take_ids(std::size_t count, std::size_t spheres);

    // In breaking.cpp.
    bool breaks_at(std::int64_t step) const;
    void break_spheres();
    // In cell_steering.cpp.
    void steer_cell();
    // Of the contacts or of the bonds.
    Frame line_frame(Partners partners);

    // In overlap_reports.cpp.
    std::string describe(std::uint32_t id) const;
    bool refuses_overlaps(Partners partners);
    void check_first_overlaps();
    bool appears_at(const Wall& wall, std::int64_t step) const {
        return environment_.clock.steps_in(wall.from) == step;
    }
    // Of the walls that appear at this step.
    void check_wall_overlaps();
    [[noreturn]] void report_blow_up(std::uint32_t id);

    Environment& environment_;
    const Model& model_;
    bool only_loads_;
    bool walls_appear_;
    Feeder feeder_;
    OverlapWatch overlap_watch_;
    Events events_;
    std::int64_t steps_spared_ = 0;
    std::uint64_t broken_ = 0;
    std::vector<CrowdedSphere> crowded_;  // by id
    bool has_noted_crowding_ = false;
    std::optional<std::uint32_t> runaway_;  // the id of a sphere that has blown up
    std::unique_ptr<SphereSystem> system_;
};

}  // namespace talus
