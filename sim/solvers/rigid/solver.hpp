// The solver of bodies with exact shapes.
//
//   threads  bounds --- pairs ----------------- islands, colours, joints ------ impacts -------- new poses
//   device          \ boxes /  \ contacts, seams /                      \ rows / \ passes / ... /
//
// Poses and angular momenta are kept in double precision, and the kernels work on what changes within a step.
#pragma once

#include <memory>

#include "scheduler/executor.hpp"
#include "sim/core/archive.hpp"
#include "sim/geometry/shape/body_view.hpp"
#include "sim/world/exchange.hpp"
#include "sim/world/walls.hpp"

namespace talus {

struct RigidPlan {
    Place place;
    double step;
    std::uint32_t first_id;  // of the scene's bodies, those of particles too
    const Walls& walls;
};

struct RigidTotals {
    std::size_t asleep = 0;
    std::size_t contacts = 0;  // points that touch or carry a load
    double deepest = 0;        // overlap, m
};

// What a joint does to its body, about its anchor, and how far that has turned or slid.
struct JointReading {
    Wrench load;      // in the last substep
    Wrench impulse;   // summed over the steps
    double duration;  // of those
    double travel;
    Vec3 axis;
    Vec3 spin;  // of its body
    bool slides;
};

struct RigidState;

class RigidSolver {
public:
    // It is followed by start() or serialize().
    RigidSolver(Executor& executor, const Scene& scene, const RigidPlan& plan);
    ~RigidSolver();
    RigidSolver(const RigidSolver&) = delete;
    RigidSolver& operator=(const RigidSolver&) = delete;

    void start(Notes& notes);
    // The section "newcomers" says how many of the last bodies have been added since it was saved.
    void serialize(const Archive& archive);

    // From that time. Returns the id of a body that has blown up, if one has.
    [[nodiscard]] std::optional<std::uint32_t> step(double time);
    // An impulse from another solver, spread over the next step. Ids that are not of this solver are passed over.
    void push(std::uint32_t id, const Wrench& impulse);
    // Moves and turns one before the next step, for an impulse that did not come evenly.
    void displace(std::uint32_t id, const Vec3& shift, const Vec3& turn);
    // Gives one that pose and those speeds, or takes it away.
    void replace(const BodyView& view, bool is_removed);
    // Takes the materials from the scene again.
    void set_constants();
    std::vector<Departure> take_departures() { return std::exchange(departures_, {}); }

    // None of these changes what the later steps give.
    // Those that have not left, by id.
    std::vector<BodyView> views() const;
    // Also of a bare link, which is not among those.
    BodyView view_of(std::uint32_t id) const;
    // Each rope that holds, as the id of its body and a thin prism. A slack one sags.
    std::vector<std::pair<std::uint32_t, Mesh>> ropes() const;
    RigidTotals totals();
    JointReading joint(std::size_t index) const;
    BodiesAhead ahead_of(std::size_t wall) const;
    // In the last substep, and without impacts.
    void for_each_wall_force(const WallForceVisit& visit);

    RigidState& state() { return *state_; }

    WallImpulseVisit on_wall_impulse;

private:
    void see_world(double time);
    void remove_departed(double time);
    void warn_of_overlaps(Notes& notes);

    std::unique_ptr<RigidState> state_;
    std::vector<std::uint32_t> places_;  // of the scene's bodies among this solver's
    std::vector<Departure> departures_;
};

}  // namespace talus
