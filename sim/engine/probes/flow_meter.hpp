// The mass that has crossed each surface that a scene watches, and that has left by each outlet.
//
// A sphere is taken to move in a straight line from where it was last seen: at a sample, as it was fed, or as it left.
#pragma once

#include "sim/core/ranks.hpp"
#include "sim/scene/scene.hpp"
#include "sim/world/exchange.hpp"

namespace talus {

struct OutletTotal {
    std::int64_t count = 0;
    double mass = 0;
};

class FlowMeter {
public:
    // The masses of fluids are volumes.
    // With several ranks, each is told of all arrivals and departures and sees its own frames.
    FlowMeter(const Scene& scene, Matter matter, Ranks& ranks);

    void arrive(std::span<const Vec3> positions, std::uint32_t first_id);
    // Once for each sphere.
    void depart(std::span<const Departure> departures);
    // The frame is in the order of ids, with masses and materials. `pending` have left, and are yet to depart().
    void see(const Frame& frame, std::span<const Departure> pending);

    bool has_surfaces() const { return has_surfaces_; }
    double crossed(std::size_t probe) const { return ranks_.sum(crossed_[probe]); }
    std::vector<OutletTotal> outlets(std::span<const Departure> pending) const;

    void serialize(const Archive& whole);

private:
    void move(const Vec3& from, const Vec3& to, double mass, std::size_t material);
    void see_leave(const Departure& departure);
    void pass_on_strays(const Frame& frame);

    const Scene& scene_;
    Ranks& ranks_;
    Matter matter_;
    bool has_surfaces_ = false;
    std::vector<double> crossed_;  // for each probe
    std::vector<OutletTotal> outlets_;
    std::vector<std::uint32_t> ids_;  // ascending
    std::vector<Vec3> seen_at_;       // not a number once it has left
};

}  // namespace talus
