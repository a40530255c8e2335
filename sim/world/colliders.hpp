// All that moves and can be touched, but for the walls. A solver whose matter can be touched is a ColliderSource. One
// whose matter touches takes the shapes of all sources from here, and gives back loads by id, so neither knows the
// other.
#pragma once

#include <algorithm>
#include <functional>

#include "sim/core/partition.hpp"
#include "sim/model/fill/solid_obstacles.hpp"
#include "sim/scene/scene.hpp"
#include "sim/world/exchange.hpp"
#include "sim/world/placement.hpp"

namespace talus {

using Ropes = std::vector<std::pair<std::uint32_t, Mesh>>;

class ColliderSource {
public:
    virtual ~ColliderSource() = default;

    // Its loose spheres.
    virtual std::optional<Frame> spheres(const FrameRequest&) { return std::nullopt; }
    // By id, at the clock's step.
    virtual std::vector<BodyView> bodies() = 0;
    // With several ranks: whether each has all of it. If not, those above are this rank's own.
    virtual bool is_replicated() const { return false; }
    virtual Holding holding_of(std::uint32_t /*id*/) { return Holding::none; }
    // For frames: see surface_frame().
    virtual Ropes ropes() { return {}; }
    // What new spheres have to keep clear of, beside other spheres.
    virtual std::optional<SolidObstacles> obstacles() { return std::nullopt; }
    // They act until the next are given. They are by id, and may be on the matter of any source.
    virtual void take_loads(std::span<const OutsideLoad> loads) = 0;
};

// With several ranks every call is collective, and a list of loads is this rank's part of their sum.
class Colliders {
public:
    Colliders(const Scene& scene, const Placement& placement) : scene_(scene), placement_(placement) {}

    std::vector<ColliderSource*> sources;

    Frame spheres(const FrameRequest& request) const;
    // By id, those of this rank. An exact body counts as that of the rank whose region has its centre.
    std::vector<BodyView> bodies() const;
    // Likewise, of all ranks.
    std::vector<BodyView> bodies_where(const std::function<bool(const BodyView&)>& is_wanted) const;
    // Takes records by the id of a sphere or a body to the rank that owns that now.
    template <class Record>
    std::vector<Record> to_owners(std::vector<Record> records) const {
        if (placement_.partition == nullptr) return records;
        const std::vector<BodyView> replicas = replicated_bodies();
        records = placement_.partition->ranks().claim(
            std::move(records), [&](const Record& record) { return is_owned(holding_of(record.id, replicas)); });
        std::ranges::stable_sort(records, {}, &Record::id);
        return records;
    }
    Ropes ropes() const;
    SolidObstacles obstacles(const World& world) const;
    // The sum of the loads of all solvers that give any.
    void send_loads(std::span<const std::vector<OutsideLoad>* const> parts) const;

private:
    bool is_here(const BodyView& body) const;
    std::vector<BodyView> replicated_bodies() const;
    Holding holding_of(std::uint32_t id, std::span<const BodyView> replicas) const;
    // The whole loads on all that this rank has.
    std::vector<OutsideLoad> summed_over_ranks(std::span<const OutsideLoad> parts) const;

    const Scene& scene_;
    const Placement& placement_;
};

}  // namespace talus
