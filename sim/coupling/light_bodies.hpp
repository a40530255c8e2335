// Takes a fluid's reaction on a light sphere or body implicitly.
//
// A fluid's load answers how the body moved in the last span. On one that weighs less than the fluid that answers,
// that overshoots further each time. So the load is lessened by the answer that the body's own acceleration will get,
// which is that of a mass on each part of its wet surface.
#pragma once

#include "sim/geometry/shape/body_view.hpp"
#include "sim/solvers/sph/state.hpp"

namespace talus {

// A particle's face on a body, in the world's directions.
struct WetPatch {
    Vec3 normal;
    Vec3 arm;
    double area;
};

class LightBody {
public:
    using Six = std::array<double, 6>;  // along and about the principal axes

    // What each rank adds to.
    struct Sums {
        std::uint64_t id = 0;
        Wrench load;  // the fluid's
        Wrench last_load;
        double area = 0;
        Vec3 facing{};  // the sum of the area vectors
        // The masses of a layer of unit mass for its area: one that moves only along the normal, and one that sticks.
        std::array<Six, 6> pressed{};
        std::array<Six, 6> stuck{};

        void operator+=(const Sums& more);
    };

    // The most mass that a fluid answers with, on a surface of that area. A heavier body needs none of this.
    static double answering_mass(const FluidState& fluid, double area);

    // `body` needs no form. A loose sphere counts as one of particles.
    LightBody(const BodyView& body, const Vec3& moments);

    void add(const WetPatch& patch);
    // With the sums of all ranks, and what the last span left to remember, if anything. Returns the same of this one.
    BodyHistory solve(const FluidState& fluid, const Sums& all, const BodyHistory* last);

    // After that: this rank's part of the load, and the force that the fluid at a patch gets back.
    Wrench load() const;
    bool rebates() const { return rebated_ * pressed_layer_ > 0; }
    Vec3 rebate(const WetPatch& patch) const;

    Sums own;

private:
    Six in_own_axes(const Wrench& wrench) const;
    Wrench in_world(const Six& six) const;
    double added(const Sums& sums, std::size_t row, std::size_t column) const;
    double freedom(const Wrench& net, const Wrench& expected) const;

    Rotation axes_;
    Six inertia_;
    Six speeds_;
    bool is_particles_;
    double pressed_layer_ = 0;  // kg/m^2
    double stuck_layer_ = 0;
    Six acceleration_{};
    double rebated_ = 0;  // the share of what the load was lessened by
};

}  // namespace talus
