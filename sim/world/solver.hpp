// What the engine knows of a kind of matter.
#pragma once

#include "sim/core/blow_up.hpp"
#include "sim/world/environment.hpp"
#include "sim/world/task_load.hpp"

namespace talus {

// Draws a vertex of a cloth towards a point in the next span.
struct Pull {
    std::uint32_t id;
    Vec3 target;
};
struct VelocityChange {
    std::uint32_t id;
    Vec3 change;
};
// Impulses on the particles of fluids or the points of continua, by id, between two of their spans.
struct Kicks {
    Matter matter;
    std::span<const VelocityChange> changes;

    // Null if there is none on that one.
    const Vec3* on(std::uint32_t id) const {
        const auto found = std::ranges::lower_bound(changes, id, {}, &VelocityChange::id);
        return found != changes.end() && found->id == id ? &found->change : nullptr;
    }
    double strongest() const {
        double most = 0;
        for (const VelocityChange& each : changes) most = std::max(most, length(each.change));
        return most;
    }
};
// The scene has another gravity, or other frictions.
struct ConstantsChanged {};
// The ranks have other regions, from the next step on.
struct Repartitioned {};
// A user's loads on spheres and bodies, by id, until the next of these.
struct HeldLoads {
    std::span<const OutsideLoad> loads;
};
// A wall that has had a motion has another from now on.
struct WallsChanged {};
// Exact bodies take these poses and speeds, at the clock's step, or else go.
struct BodiesChanged {
    std::span<const BodyView> bodies;
    bool are_removed = false;
};
using Control = std::variant<Pull, Kicks, ConstantsChanged, Repartitioned, HeldLoads, WallsChanged, BodiesChanged>;

// What has come and gone, for the probes of flows, and what the user should know.
struct Events {
    std::vector<Vec3> arrivals = {};
    std::uint32_t first_arrival = 0;  // the id of that
    std::vector<Departure> departures = {};
    Notes notes = {};
};

// On one of wall_loads_among() the scene's probes.
using GaugeImpulseVisit = std::function<void(std::size_t gauge, const Vec3& impulse)>;

// For a solver to report its forces on walls to, after each of its own steps. Each is null where nothing asks.
struct WallListeners {
    WallImpulseVisit loads;
    WallImpulseVisit loads_and_wear;
    GaugeImpulseVisit gauges;  // for one that sums its own loads
};

// How many things of each kind there are. The spheres of clumps do not count.
struct ParticleCounts {
    std::size_t spheres = 0;
    std::size_t bodies = 0;
    std::size_t cloth_vertices = 0;
    std::size_t fluid = 0;
    std::size_t points = 0;  // of continua
    std::size_t removed = 0;
    std::size_t broken = 0;  // spheres that fragments have replaced

    std::size_t present() const { return spheres + bodies + cloth_vertices + fluid + points; }
};

enum class RunStage { start, step, end };

// A new one is empty, until it is started or restored. With several ranks every call is collective. Frames and forces
// on walls are then this rank's, and all else is of the whole run.
class Solver : public WallContactSource {
public:
    Solver() = default;
    Solver(const Solver&) = delete;
    Solver& operator=(const Solver&) = delete;

    // As probes name it.
    virtual Matter matter() const = 0;
    // The clock's steps in one of its spans.
    virtual std::int64_t period() const = 0;

    virtual void start(InitialState& initial) = 0;
    // Once all have been started.
    virtual void settle() {}
    // Saving changes nothing. Restoring throws DamagedState.
    virtual void serialize(const Archive& archive) = 0;

    // By one span, which the clock has just ended. On a device it may take the spans up to the horizon in the same
    // batch, with the same result. It is still called for each of them. Throws BlowUp.
    virtual void advance(const Horizon& horizon) = 0;
    // Until the clock has caught up, it takes no call but advance(), interact() and take_events().
    virtual bool is_ahead() const { return false; }
    // Whether its batches take the steps of the other solvers along, so that its horizon need not stop at theirs.
    virtual bool leads_batches() const { return false; }
    // In every other step.
    virtual void interact() {}
    virtual void apply(const Control& control) = 0;
    // Once all solvers have reached the clock. Throws for a state that cannot be trusted.
    virtual void check(RunStage) {}

    // What it gives the colliders until its next span ends, by id. Null if it touches none.
    virtual const std::vector<OutsideLoad>* loads() const { return nullptr; }
    virtual void report_to(const WallListeners& listeners) = 0;
    // Since the last call.
    virtual Events take_events() = 0;

    // None of these changes what the later steps give. Bodies are left to Colliders.
    virtual void observe(const FrameRequest& request, std::vector<Frame>& frames) = 0;
    // Sets that of its own matter, and adds to `removed` the ids that it has given beside the Environment's.
    virtual void count(ParticleCounts& counts) = 0;
    virtual RankCounts rank_counts() const { return {}; }
    // Of the kernels that take most of its steps.
    virtual std::vector<TaskLoad> task_loads() { return {}; }
};

}  // namespace talus
