// All that moves and can be touched, but for the walls. A solver whose matter can be touched is a ColliderSource. One
// whose matter touches takes the shapes of all sources from here, and gives back loads by id, so neither knows the
// other.
#pragma once

#include "sim/model/fill/solid_obstacles.hpp"
#include "sim/world/exchange.hpp"

namespace talus {

using Ropes = std::vector<std::pair<std::uint32_t, Mesh>>;

class ColliderSource {
public:
    virtual ~ColliderSource() = default;

    // Its loose spheres.
    virtual std::optional<Frame> spheres(const FrameRequest&) { return std::nullopt; }
    // By id, at the clock's step.
    virtual std::vector<BodyView> bodies() = 0;
    // For frames: see surface_frame().
    virtual Ropes ropes() { return {}; }
    // What new spheres have to keep clear of, beside other spheres.
    virtual std::optional<SolidObstacles> obstacles() { return std::nullopt; }
    // They act until the next are given. They are by id, and may be on the matter of any source.
    virtual void take_loads(std::span<const OutsideLoad> loads) = 0;
};

class Colliders {
public:
    std::vector<ColliderSource*> sources;

    Frame spheres(const FrameRequest& request) const;
    // By id.
    std::vector<BodyView> bodies() const;
    Ropes ropes() const;
    SolidObstacles obstacles(const World& world) const;
    // The sum of the loads of all solvers that give any.
    void send_loads(std::span<const std::vector<OutsideLoad>* const> parts) const;
};

}  // namespace talus
