// A scene being simulated: the one class that a front end needs.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string>

#include "sim/coupling/coupled_continua.hpp"
#include "sim/coupling/coupled_fluid.hpp"
#include "sim/engine/execution.hpp"
#include "sim/engine/feeder.hpp"
#include "sim/engine/probes/probes.hpp"
#include "sim/solvers/dem/overlap_watch.hpp"
#include "sim/world/triangle_sums.hpp"

namespace talus {

// The state has stopped being physical. The message gives the step, the particle and the likely cause.
struct BlowUp : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// How many things of each kind there are. The spheres of clumps do not count.
struct ParticleCounts {
    std::size_t spheres = 0;
    std::size_t bodies = 0;
    std::size_t cloth_vertices = 0;
    std::size_t fluid = 0;
    std::size_t points = 0;  // of continua
    std::size_t removed = 0;

    std::size_t present() const { return spheres + bodies + cloth_vertices + fluid + points; }
};

// Throws BadInput for a solver that several ranks cannot share.
void check_is_distributed(const Scene& scene, const Ranks& ranks);

// With several ranks, each has one and makes the same calls on it. Frames are then of the rank's own particles, all
// else is of the whole run, and nothing can be changed during it.
class Engine {
public:
    // Loads the spheres, compiles the kernels and computes the first forces. Throws BadInput.
    Engine(Scene scene, const ExecutionRequest& request, Notes& notes);
    // Goes on from a checkpoint of the same scene, whose open choices have been filled in from it.
    Engine(Scene scene, const ExecutionRequest& request, const Checkpoint& checkpoint, Notes& notes);
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;

    // The scene with every choice that affects the result filled in, so that it repeats this run.
    const Scene& scene() const { return scene_; }
    const GranularSettings& settings() const { return settings_; }
    const Execution& execution() const { return execution_; }
    // Work-items in a group on the device: 1 with eight lanes, and 0 without a device.
    unsigned work_group() const;
    // Of all but the fluid: what has left and what was fed or added included.
    std::size_t id_count() const { return id_count_; }

    // Steps until the counter reaches `last`, or `pause` returns true. Throws BlowUp and FeedBehind.
    void advance_to(std::int64_t last, const std::function<bool()>& pause = {});
    // Throws FeedBehind. A run that ends elsewhere than at the scene's end has to ask.
    void check_feeds(bool run_ends) const;

    // Throws BlowUp if grains have sunk into each other, or passed through anything. Steps look for that now and then,
    // and at the scene's end. A run that ends elsewhere says so.
    void check_collapse(bool is_end);

    // Changes during a run. They keep the step counter, the ids and the friction history. One that is
    // refused with BadInput leaves the run as it was.
    void set_gravity(const Vec3& gravity);
    void set_friction(std::size_t material, double friction);
    void set_execution(const ExecutionRequest& request, Notes& notes);
    // Returns its id. It takes its density from its material, or else from the material's spheres.
    std::uint32_t add_sphere(Sphere sphere);
    // Pulls a large sphere, a body or a vertex of a cloth, by its id, towards a point in every step; nothing lets go.
    void hold(const std::optional<std::pair<std::uint32_t, Vec3>>& grip) { held_ = grip; }

    std::int64_t steps() const { return solver_->steps(); }
    double time() const;
    // The whole number of steps nearest to a span of time.
    std::int64_t steps_in(double seconds) const;

    // The scene's interval, or else a hundredth of a run that ends at step `last`.
    std::int64_t steps_between_frames(std::int64_t last) const;

    std::int64_t steps_between_probes() const;

    // None of these changes what the later steps give.
    Frame frame(const FrameRequest& request = {});
    // For a scene with fluids.
    Frame fluid_frame(const FrameRequest& request = {});
    // Of each kind that the scene has, the walls if any need a frame, and the contacts if the fields ask for them.
    std::vector<Frame> frames(const FrameRequest& request);
    std::vector<BodyView> bodies() { return all_bodies(*solver_, solids_.get()); }
    // Null without exact bodies, and without cloths.
    RigidSolver* rigid() { return solids_ ? solids_->rigid() : nullptr; }
    const ClothSolver* cloth() const { return solids_ ? solids_->cloth() : nullptr; }
    // Null without continua.
    ContinuumSolver* continua() { return continua_ ? &continua_->solver() : nullptr; }
    WallPoses wall_poses() const;
    // The walls, exact bodies and cloths.
    Obstacles obstacles() const;
    ParticleCounts particle_counts();
    Census census() { return solver_->census(); }
    FluidTotals fluid_totals() const { return fluid_ ? fluid_->solver().totals() : FluidTotals{}; }
    // Null without fluids.
    const FluidPlan* fluid_plan() const { return fluid_ ? &fluid_->plan() : nullptr; }
    void save(CheckpointWriter& out);
    const std::vector<FeedTotal>& feed_totals() const { return feeder_.totals; }
    std::vector<OutletTotal> continuum_outlet_totals() const { return probes_.continuum_flow_meter.outlets({}); }
    std::vector<OutletTotal> outlet_totals() { return probes_.flow_meter.outlets(solver_->pending_departures()); }
    // With volumes for masses.
    std::vector<OutletTotal> drained_totals() const { return probes_.fluid_flow_meter.outlets({}); }
    // The state with its friction springs, for a solver to go on from.
    Population hand_over() { return solver_->hand_over(); }

    // What has come up since the last call.
    std::vector<ProbeRow> take_probe_rows() { return std::exchange(probe_rows_, {}); }
    Notes take_notes() { return std::exchange(notes_, {}); }

    // These cover advance_to() alone.
    double step_seconds() const { return step_seconds_; }
    const ExecutorCounters& counters() const { return counters_; }
    std::uint64_t rebuilds() const { return solver_->rebuilds(); }

    Ranks& ranks() const { return ranks_; }
    // With several ranks. The first is of this one.
    RankCounts holdings() const;
    std::uint64_t bytes_sent() const { return bytes_sent_; }
    std::uint64_t rebalances() const { return rebalances_; }

    std::vector<Span> timeline(std::int64_t from_step = 0) { return executor_->timeline(from_step); }

private:
    void start(Population population, std::unique_ptr<Executor> executor);
    void restore(const Checkpoint& checkpoint, const ExecutionRequest& request, Notes& notes);
    void split_world(Population& population, std::span<const FluidParticle> particles);
    void split_world(const Checkpoint& checkpoint);
    void balance_if_due();
    Placement placement() const { return placement_of(execution_, partition_ ? &*partition_ : nullptr); }
    void adopt(std::unique_ptr<Executor> executor);
    CoupledFluid::Setting fluid_setting(Executor& executor) const;
    Solids::Setting solids_setting(Executor& executor) const;
    std::uint32_t first_body() const { return static_cast<std::uint32_t>(groups_.begin(groups_.ends().size())); }
    CoupledContinua::Setting continua_setting(Executor& executor) const;
    // What fluids and continua do to the spheres and bodies.
    void send_loads();
    // What all but spheres do to the walls, in simulation_walls.cpp.
    void watch_walls();
    void hold_present_wall_loads();
    void load_servos();
    void for_each_outside_wall_force(const WallForceVisit& visit);
    Frame frame_of_walls(std::span<const FieldId> fields);
    void feed();
    void follow_with_solids();
    void follow_with_fluid();
    void follow_with_continua();
    std::int64_t usual_steps_between_probes() const;
    void sample_if_due();
    Origin origin_of(std::uint32_t id) const;
    std::string describe(std::uint32_t id) const;
    void check_overlaps(bool only_loads);
    bool refuses_overlaps(Partners partners);
    // Of the walls that appear at this step.
    void check_wall_overlaps();
    [[noreturn]] void report_blow_up(std::uint32_t id);
    [[noreturn]] void report_solid_blow_up(std::uint32_t id) const;

    Scene scene_;
    Ranks& ranks_;
    std::optional<Partition> partition_;  // with several
    Feeder feeder_;
    Probes probes_;
    TriangleSums outside_wear_{scene_};  // J
    OverlapWatch overlap_watch_;
    std::vector<ProbeRow> probe_rows_;
    Notes notes_;
    GranularSettings settings_;
    Execution execution_;
    GroupRanges groups_;
    std::size_t id_count_ = 0;
    std::size_t member_ids_ = 0;  // of those, how many the spheres of clumps have taken
    std::unique_ptr<Executor> executor_;
    std::unique_ptr<GranularSolver> solver_;
    std::unique_ptr<Solids> solids_;
    std::unique_ptr<CoupledFluid> fluid_;
    std::unique_ptr<CoupledContinua> continua_;
    std::optional<std::pair<std::uint32_t, Vec3>> held_;
    double step_seconds_ = 0;
    ExecutorCounters counters_;
    std::uint64_t bytes_sent_ = 0;
    std::uint64_t rebalances_ = 0;
    double best_imbalance_ = 1;  // since the last of them
};

}  // namespace talus
