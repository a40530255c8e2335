// The cloth solver: explicit substeps, in rounds that each find the contacts anew.
//
//   threads  contacts -------------------------------------------------------------- continuous tests, damping
//   device            \ bend, now and then --- stretch, springs, move, drag, stops /
#pragma once

#include <memory>

#include "scheduler/executor.hpp"
#include "sim/core/archive.hpp"
#include "sim/geometry/shape/body_view.hpp"
#include "sim/world/exchange.hpp"
#include "sim/world/walls.hpp"

namespace talus {

inline constexpr std::uint32_t first_fluid_material = 1U << 31U;
// The keys of balls are the ids of spheres, and from these on those of a fluid's particles and of material points.
inline constexpr std::uint64_t first_fluid_key = std::uint64_t{1} << 32U;
inline constexpr std::uint64_t first_point_key = 2 * first_fluid_key;

// A grain, a particle of fluid or a material point. Contacts with cloth move it within a step, so that they stay stable
// though it outweighs the cloth many times.
struct ClothBall {
    std::uint64_t key;  // the same from step to step
    Vec3 position;
    Vec3 velocity;
    Vec3 spin;
    double radius;  // negative for one that is not there
    double inverse_mass;
    double period;            // how long its own solver takes to answer a push
    std::uint32_t material;   // or its fluid's place, from first_fluid_material on; NONE for a fluid continuum
    std::uint32_t place = 0;  // for its owner's use
    Wrench impulse{};         // that cloths have given it, about its centre

    bool is_fluid() const { return material >= first_fluid_material; }
    bool is_point() const { return key >= first_point_key; }
    // Only a sphere spins.
    double inverse_moment() const { return key < first_fluid_key ? 2.5 * inverse_mass / (radius * radius) : 0; }
};
TALUS_RECORD(ClothBall, key, position, velocity, spin, radius, inverse_mass, period, material, place, impulse);

// An exact body, which the cloths likewise take through a step.
struct BodyOnCloth {
    BodyView view;
    // By all else.
    Vec3 acceleration{};
    Vec3 angular_acceleration{};
    // In the step so far.
    Wrench impulse{};
    Vec3 turned{};
};

// What the cloths meet in a step, as it is at the start.
struct ClothCompany {
    std::span<BodyOnCloth> bodies;
    std::span<ClothBall> balls;  // by key
};

struct ClothPlan {
    Place place;
    std::uint32_t first_id;
    const Walls& walls;
};

struct ClothTotals {
    std::int64_t substeps = 0;
    std::int64_t rounds = 0;
    std::int64_t stopped = 0;  // vertices that the continuous tests held back, over all rounds
};
TALUS_RECORD(ClothTotals, substeps, rounds, stopped);

struct Fabric;
struct ClothState;

class ClothSolver {
public:
    // It is followed by start() or serialize().
    ClothSolver(Executor& executor, const Scene& scene, const ClothPlan& plan);
    ~ClothSolver();
    ClothSolver(const ClothSolver&) = delete;
    ClothSolver& operator=(const ClothSolver&) = delete;

    void start();
    void serialize(const Archive& archive);

    // Returns the id of a vertex that has blown up, if one has.
    [[nodiscard]] std::optional<std::uint32_t> advance(double time, double duration, const ClothCompany& company);
    // Draws a vertex towards a point in the next advance. Does nothing for any other id.
    void pull(std::uint32_t id, const Vec3& target);
    // Takes the materials from the scene again.
    void set_constants();
    // A cloth leaves whole, once its centre of mass has. Each of its vertices is among these.
    std::vector<Departure> take_departures();

    // None of these changes what the later steps give.
    const Fabric& fabric() const;
    // Also of the cloths that have left, which frames leave out.
    std::span<const Vec3> positions() const;
    std::size_t vertices_present() const;
    Frame frame(const FrameRequest& request) const;
    // Of stretching and bending.
    double elastic_energy() const;
    ClothTotals totals() const;
    // Of a cloth on its pins, since the start.
    Vec3 pin_impulse(std::size_t cloth) const;
    void for_each_wall_force(const WallForceVisit& visit) const;

    WallImpulseVisit on_wall_impulse;

private:
    std::unique_ptr<ClothState> state_;
};

}  // namespace talus
