// The poses of a rigid robot as the nodes of a roadmap.
#pragma once

#include "sim/geometry/collide/stored_hierarchy.hpp"
#include "sim/plan/free_space.hpp"
#include "sim/plan/roadmap.hpp"
#include "sim/plan/roads.hpp"

namespace talus {

class PoseNodes : public RoadNodes {
public:
    PoseNodes(const collide::Engine& engine, const FreeSpace& space, const Roads& known);

    std::size_t size() const override { return states.size(); }
    std::vector<float> point_of(std::uint32_t node) const override;
    std::vector<collide::IndexPair> add_samples(std::uint64_t seed, std::uint64_t first, std::size_t count) override;
    std::span<const std::uint32_t> check(std::span<const collide::IndexPair> motions) override;

    std::vector<Placing> states;

private:
    Executor& executor_;
    Place place_;
    const FreeSpace& space_;
    collide::StoredHierarchy obstacles_;
    collide::StoredHierarchy body_;
    Buffer<Placing> batch_;
    Words verdicts_;
};

}  // namespace talus
