// A probabilistic roadmap, whose every stage is a batch on the engine's device or its threads.
#pragma once

#include "kernels/plan/roadmap.cl"
#include "scheduler/scan.hpp"
#include "sim/geometry/collide/common.hpp"
#include "sim/plan/nearest.hpp"

namespace talus {

// The states of a robot that a roadmap joins: the known ones, the start, the goal, and then the samples.
class RoadNodes {
public:
    RoadNodes() = default;
    RoadNodes(const RoadNodes&) = delete;
    RoadNodes& operator=(const RoadNodes&) = delete;
    virtual ~RoadNodes() = default;

    virtual std::size_t size() const = 0;
    // Whose Euclidean distances are those between the states.
    virtual std::vector<float> point_of(std::uint32_t node) const = 0;
    // Tries the samples with those numbers, and adds the free ones. Returns any motions to them that it has proven.
    virtual std::vector<collide::IndexPair> add_samples(std::uint64_t seed, std::uint64_t first, std::size_t count) = 0;
    // 1 for each motion that is proven free, and else 0.
    virtual std::span<const std::uint32_t> check(std::span<const collide::IndexPair> motions) = 0;

    std::vector<collide::IndexPair> known_edges;
};

class Roadmap {
public:
    using Path = std::vector<std::uint32_t>;

    // A lazy one checks only the edges of the paths that it finds.
    Roadmap(const collide::Engine& engine, RoadNodes& nodes, std::uint64_t seed, bool is_lazy);

    // One round: more nodes, or for a lazy one a candidate path. Returns a path once one is proven, and else nothing.
    Path grow();
    // Whether a way from the start to the goal is not known to be blocked.
    bool has_candidate() const { return !candidate_.empty(); }
    // Checks the shortest such way. Returns it if it is free, and else looks for the next.
    Path prove_candidate();

    // Those that are proven, and the known ones that are not refuted.
    std::vector<collide::IndexPair> edges() const;
    collide::IndexPair ends() const { return {start_, start_ + 1}; }
    std::size_t samples() const { return samples_; }
    std::size_t checked_edges() const { return checked_; }
    // The least distance from a node that is proven to be reached from the start to the goal.
    float gap() const;

private:
    float distance(std::uint32_t a, std::uint32_t b) const;
    void add_samples();
    // Joins the nodes that are not yet linked to their nearest.
    void link(std::vector<kernels::RoadEdge> edges);
    void check(std::span<const std::uint32_t> chosen);
    void find_candidate();

    Executor& executor_;
    Place place_;
    RoadNodes& nodes_;
    std::uint32_t start_;
    std::uint64_t seed_;
    bool is_lazy_;
    std::uint64_t samples_ = 0;
    std::size_t checked_ = 0;
    std::vector<std::uint32_t> candidate_;  // its edges, from the goal back
    NearestIndex index_;

    Buffer<kernels::RoadEdge> edges_;
    Words starts_;
    Words incident_;
    Buffer<kernels::RoadWay> ways_;
    Buffer<kernels::RoadWay> next_ways_;
    Words woken_;
    Words progress_;
};

template <class State>
std::vector<State> states_along(const Roadmap::Path& path, const std::vector<State>& states) {
    std::vector<State> along;
    for (const std::uint32_t node : path) along.push_back(states[node]);
    return along;
}

}  // namespace talus
