// A probabilistic roadmap, whose every stage is a batch on the engine's device or its threads.
#pragma once

#include "kernels/plan/roadmap.cl"
#include "scheduler/scan.hpp"
#include "sim/geometry/collide/stored_hierarchy.hpp"
#include "sim/plan/free_space.hpp"
#include "sim/plan/roads.hpp"

namespace talus {

class Roadmap {
public:
    // A lazy one checks only the edges of the paths that it finds.
    Roadmap(const collide::Engine& engine, const FreeSpace& space, const Roads& known, std::uint64_t seed,
            bool is_lazy);

    // One round: more poses, or for a lazy one a candidate path. Returns a path once one is proven, and else nothing.
    std::vector<Placing> grow();
    // Whether a way from the start to the goal is not known to be blocked.
    bool has_candidate() const { return !candidate_.empty(); }
    // Checks the shortest such way. Returns it if it is free, and else looks for the next.
    std::vector<Placing> prove_candidate();

    // With the edges that are proven, and the known ones that are not refuted.
    Roads roads() const;
    collide::IndexPair ends() const { return {start_, start_ + 1}; }
    std::size_t samples() const { return samples_; }
    std::size_t poses() const { return poses_.size(); }
    std::size_t checked_edges() const { return checked_; }
    // The least distance from a pose that is proven to be reached from the start to the goal.
    float gap() const;

private:
    void add_samples();
    // Joins the poses that are not yet linked to their nearest.
    void link(std::vector<kernels::RoadEdge> edges);
    void check(std::span<const std::uint32_t> chosen);
    void find_candidate();

    Executor& executor_;
    Place place_;
    const FreeSpace& space_;
    std::uint64_t seed_;
    bool is_lazy_;
    std::uint64_t samples_ = 0;
    std::size_t checked_ = 0;
    std::vector<Placing> poses_;  // the known ones, the start, the goal, and the samples
    std::uint32_t start_ = 0;
    std::uint32_t linked_ = 0;
    std::size_t known_edges_ = 0;
    std::vector<std::uint32_t> candidate_;  // its edges, from the goal back
    PoseIndex index_;

    collide::StoredHierarchy obstacles_;
    collide::StoredHierarchy body_;
    Buffer<kernels::RoadEdge> edges_;
    Words starts_;
    Words incident_;
    Buffer<Placing> batch_;
    Words verdicts_;
    Buffer<float> points_;
    Buffer<kernels::NearPoses> neighbours_;
    Buffer<kernels::RoadWay> ways_;
    Buffer<kernels::RoadWay> next_ways_;
    Words woken_;
    Words progress_;
};

}  // namespace talus
