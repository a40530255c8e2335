// The solver of continua: the material point method on a sparse grid.
//
//   device   points to grid --- update grid --- sample near points -+- grid to points, stresses --- reduction
//   threads                                                         +- contacts with walls, boulders and bodies
//
// It goes on a span at a time, which it divides into as many steps as its stability needs. A step ends with the
// stresses and the contact forces of the next. docs/architecture.md has the whole design.
#pragma once

#include <map>
#include <memory>

#include "scheduler/executor.hpp"
#include "sim/core/archive.hpp"
#include "sim/model/fill/continuum_fill.hpp"
#include "sim/solvers/mpm/surroundings.hpp"
#include "sim/world/exchange.hpp"

namespace talus {

// Checkpoints keep it.
struct ContinuumTotals {
    std::int64_t present = 0;
    std::int64_t made = 0;
    std::int64_t steps = 0;
    std::int64_t sorts = 0;
    std::int64_t iterations = 0;
    std::int64_t shortenings = 0;  // implicit steps that were given up for shorter ones
};

struct ContinuumState;

class ContinuumSolver {
public:
    struct Setting {
        Executor& executor;
        const Scene& scene;
        Place place;
        WallPoseAt walls;
    };

    // The boulders are those at the start.
    ContinuumSolver(const Setting& setting, std::vector<ContinuumFill> fills, std::uint32_t first_id,
                    std::vector<Boulder> boulders);
    ContinuumSolver(const Setting& setting, const StateSource& saved);
    ~ContinuumSolver();
    ContinuumSolver(const ContinuumSolver&) = delete;
    ContinuumSolver& operator=(const ContinuumSolver&) = delete;

    // By one span, against the boulders as they are at its end, by id. False if it has blown up, and cannot go on.
    [[nodiscard]] bool advance(double time, double span, std::vector<Boulder> boulders);
    // After that: the steady loads for the boulders' next span, by id. With them each gets the impulse that the points
    // lost.
    std::vector<OutsideLoad> take_loads(double span);
    std::vector<Departure> take_departures() { return std::exchange(departures_, {}); }
    Notes take_notes() { return std::exchange(notes_, {}); }
    // Takes the frictions from the scene.
    void set_constants();

    // None of these changes what the later steps give.
    void save(const StateSink& put);
    const ContinuumTotals& totals() const;
    Frame frame(const FrameRequest& request);
    // That of a linear solid under the same stresses.
    double elastic_energy();
    // For servos: adds that of all its points to each wall's.
    void add_wall_loads(std::span<WallLoad> loads) const;
    // In a scene that measures_wall_forces().
    void for_each_wall_force(const WallForceVisit& visit) const;

    ContinuumState& state() { return *state_; }

    WallImpulseVisit on_wall_impulse;

private:
    void build_graphs();
    double plan_step(double time, double left);
    bool try_step(double time, double duration, double span);
    bool reduce(double duration);
    void owe_reactions(double duration);

    std::unique_ptr<ContinuumState> state_;
    std::vector<Departure> departures_;
    Notes notes_;
};

}  // namespace talus
