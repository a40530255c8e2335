// The fluid solver: smoothed particles, weakly compressible or divergence-free, between the scene's walls.
//
//   device   drift --- rebuild, when stale --- density sum ---+--- pressure, force sum, kick, reduction --- the one
//   wait threads                                    boulder faces -+                     sums on boulders
//
// It goes on a span at a time, which it divides into as many steps as its stability needs. A step ends with the
// velocities of the next. docs/architecture.md has the whole design.
#pragma once

#include <functional>
#include <memory>

#include "scheduler/executor.hpp"
#include "sim/core/archive.hpp"
#include "sim/core/partition.hpp"
#include "sim/model/fill/fluid_fill.hpp"
#include "sim/model/fluid_settings.hpp"
#include "sim/world/exchange.hpp"
#include "sim/world/moving_walls.hpp"

namespace talus {

struct FluidPlan {
    Place place;
    double tick;         // the step of the run
    std::int64_t ticks;  // in a span
    std::uint32_t first_id;
    std::function<Pose(std::size_t wall, double time)> walls;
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
class PressureMethod;

// Something else that is in the fluid.
class Immersed {
public:
    Immersed() = default;
    virtual ~Immersed() = default;
    Immersed(const Immersed&) = delete;
    Immersed& operator=(const Immersed&) = delete;

    // For the graphs: the tasks that give its faces, and those that take their forces.
    virtual std::vector<Task> tasks_before() const = 0;
    virtual std::vector<Task> tasks_after() const = 0;
    // Around each step's forces. `early` is the time until the end of the span.
    virtual void before_forces(double early) = 0;
    virtual void after_forces() = 0;
};

// With several ranks every call is collective. Frames and forces on walls are then this rank's, and all else is of the
// whole run.
class FluidSolver {
public:
    // These leave it to be attached, and the first to be started too.
    FluidSolver(Executor& executor, const Scene& scene, const FluidPlan& plan,
                std::span<const FluidParticle> particles);
    FluidSolver(Executor& executor, const Scene& scene, const FluidPlan& plan, const StateSource& saved);
    // From particles with no lists, on any ranks. The source has the rest.
    FluidSolver(Executor& executor, const Scene& scene, const FluidPlan& plan, const StateSource& saved,
                std::vector<LooseParticle> particles);
    ~FluidSolver();
    FluidSolver(const FluidSolver&) = delete;
    FluidSolver& operator=(const FluidSolver&) = delete;

    // Null for nothing. It must last until the next call.
    void attach(Immersed* immersed);
    void start();
    // For a new partition.
    void rebuild_soon() { must_rebuild_ = true; }
    // By one span. False if it has blown up, and cannot go on.
    [[nodiscard]] bool advance(std::function<void()> after_first_drift = {});

    // In the order of ids, with volumes for masses.
    std::vector<Departure> take_departures();
    // Those that inlets have brought since the last call, from the id `first` on.
    std::vector<Vec3> take_arrivals(std::uint32_t& first);
    Notes take_notes() { return std::exchange(notes_, {}); }

    // None of these changes what the later steps give.
    void save(const StateSink& put);
    FluidTotals totals() const;
    Frame frame(const FrameRequest& request);
    // Both are interpolated by the kernel. A dry point has no pressure, and its level is the bottom of the world.
    double pressure_at(const Vec3& point);
    double level_at(const std::array<double, 2>& point);
    // Of each particle on each wall that it is near.
    void for_each_wall_force(const WallForceVisit& visit);

    FluidState& state() { return *state_; }

    WallImpulseVisit on_wall_impulse;

private:
    void take_gravity(double time);
    void plan_step(double time, double left);
    void drift();
    bool bring_in(double time);
    bool is_stale(std::int64_t number) const;
    void rebuild(double time, std::int64_t number, bool keeps_shifts = false);
    void apply_forces(double time, double left);

    std::unique_ptr<FluidState> state_;
    std::unique_ptr<PressureMethod> method_;
    Immersed* immersed_ = nullptr;
    std::unique_ptr<std::vector<LooseParticle>> loose_;  // until it is attached
    bool must_rebuild_ = false;
    std::int64_t steps_at_rebuild_ = 0;
    std::vector<Vec3> arrivals_;
    Notes notes_;
};

}  // namespace talus
