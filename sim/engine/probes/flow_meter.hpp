// The mass that has crossed each surface that a scene watches, and that has left by each outlet.
//
// A sphere is taken to move in a straight line from where it was last seen: at a look, as it was fed, or as it left.
#pragma once

#include "sim/engine/probes/sightings.hpp"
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
    // With several ranks, each is told of all arrivals and departures and sees its own particles.
    FlowMeter(const Scene& scene, Matter matter, Ranks& ranks);

    // It needs sums to look with if it has surfaces, and lets go of them before the solvers are built anew.
    bool has_surfaces() const { return has_surfaces_; }
    void connect(SampleSums& sums);
    void disconnect();

    void arrive(std::span<const Vec3> positions, std::uint32_t first_id);
    // Once for each sphere.
    void depart(std::span<const Departure> departures);
    // After a look of the sums, and before the next. `pending` have left, and are yet to depart().
    void start_crossings(std::span<const Departure> pending);
    void finish_crossings();

    double crossed(std::size_t probe) const { return ranks_.sum(crossed_[probe]); }
    std::vector<OutletTotal> outlets(std::span<const Departure> pending) const;

    void serialize(const Archive& whole);

private:
    void start_moves(const Samples& samples, bool have_left);
    void start_departures();
    // Of all that have not left, after counting those that have.
    std::vector<SeenAt> last_sightings();

    const Scene& scene_;
    Ranks& ranks_;
    Matter matter_;
    bool has_surfaces_ = false;
    std::vector<double> crossed_;  // for each probe
    std::vector<OutletTotal> outlets_;

    // Since the last look.
    std::vector<SeenAt> arrived_;
    std::vector<Departure> departed_;

    struct Connection {
        SampleSums& sums;
        Sightings sightings;
        Samples departures;
        bool has_all = false;  // whether every particle has a sighting
        std::vector<std::pair<std::size_t, SampleSums::Pending>> crossings = {};
    };
    std::unique_ptr<Connection> connection_;
};

}  // namespace talus
