#include "sim/plan/roadmap.hpp"

#include <numeric>

#include "sim/core/disjoint_sets.hpp"

namespace talus {

Roadmap::Roadmap(const collide::Engine& engine, RoadNodes& nodes, std::uint64_t seed, bool is_lazy)
    : executor_(engine.executor()),
      place_(engine.place()),
      nodes_(nodes),
      start_(static_cast<std::uint32_t>(nodes.size() - 2)),
      seed_(seed + (std::uint64_t{start_} << 32U)),
      is_lazy_(is_lazy),
      index_(nodes.point_of(0).size()),
      edges_(executor_.buffer<kernels::RoadEdge>("edges of the roadmap")),
      starts_(executor_.buffer<std::uint32_t>("starts of edges")),
      incident_(executor_.buffer<std::uint32_t>("edges by node")),
      ways_(executor_.buffer<kernels::RoadWay>("ways")),
      next_ways_(executor_.buffer<kernels::RoadWay>("ways")),
      woken_(executor_.buffer<std::uint32_t>("woken nodes")),
      progress_(executor_.buffer<std::uint32_t>("progress")) {
    if (start_ == 0) return;
    for (std::uint32_t node = 0; node < start_; ++node) index_.add(nodes.point_of(node).data());
    std::vector<kernels::RoadEdge> edges;
    for (const auto& [a, b] : nodes.known_edges) edges.push_back({a, b, distance(a, b), UNCHECKED_EDGE});
    link(std::move(edges));
}

float Roadmap::distance(std::uint32_t a, std::uint32_t b) const {
    const std::vector<float> from = nodes_.point_of(a);
    return std::sqrt(std::inner_product(from.begin(), from.end(), nodes_.point_of(b).begin(), 0.0F, std::plus(),
                                        [](float x, float y) { return (x - y) * (x - y); }));
}

void Roadmap::add_samples() {
    // A batch grows with the roadmap, and ends soon enough for the clock to be heeded.
    const std::size_t count = std::clamp<std::size_t>(samples_ / 8 * 2, 128, 2048);
    const auto old = executor_.read(edges_);
    std::vector<kernels::RoadEdge> edges(old.begin(), old.end());
    for (const auto& [a, b] : nodes_.add_samples(seed_, std::exchange(samples_, samples_ + count), count))
        edges.push_back({a, b, distance(a, b), FREE_EDGE});
    link(std::move(edges));
}

void Roadmap::link(std::vector<kernels::RoadEdge> edges) {
    const std::uint32_t first = index_.layout.count;
    const std::size_t count = nodes_.size() - first;
    for (std::uint32_t node = first; node < nodes_.size(); ++node) index_.add(nodes_.point_of(node).data());
    std::vector<std::uint32_t> places(nodes_.size());
    for (std::uint32_t place = 0; place < places.size(); ++place) places[index_.ids[place]] = place;
    auto found = executor_.buffer<kernels::NearPoints>("near nodes");
    found.renew(count);
    using collide::buffer_of;
    executor_.launch(place_, "find near nodes", TALUS_KERNEL(find_near_points), {count, 16}, index_.layout,
                     buffer_of(executor_, "points", index_.points), buffer_of(executor_, "ids", index_.ids),
                     buffer_of(executor_, "places", places), buffer_of(executor_, "boxes", index_.boxes), first, found);
    std::vector<std::uint32_t> added;
    const auto neighbours = executor_.read(found);
    for (std::uint32_t k = 0; k < count * MOST_NEIGHBOURS; ++k) {
        const kernels::NearPoints& near = neighbours[k / MOST_NEIGHBOURS];
        if (near.index[k % MOST_NEIGHBOURS] == NONE) continue;
        added.push_back(static_cast<std::uint32_t>(edges.size()));
        edges.push_back({first + k / MOST_NEIGHBOURS, near.index[k % MOST_NEIGHBOURS],
                         std::sqrt(near.squared[k % MOST_NEIGHBOURS]), UNCHECKED_EDGE});
    }
    executor_.assign(edges_, edges);

    std::vector<std::uint32_t> starts(nodes_.size() + 2);
    for (const kernels::RoadEdge& edge : edges) {
        ++starts[edge.from + 2];
        ++starts[edge.to + 2];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<std::uint32_t> incident(2 * edges.size());
    for (std::uint32_t k = 0; k < edges.size(); ++k)
        incident[starts[edges[k].from + 1]++] = incident[starts[edges[k].to + 1]++] = k;
    executor_.assign(starts_, starts);
    executor_.assign(incident_, incident);
    if (!is_lazy_) check(added);
    find_candidate();
}

void Roadmap::check(std::span<const std::uint32_t> chosen) {
    const auto edges = executor_.write(edges_);
    std::vector<collide::IndexPair> motions;
    for (const std::uint32_t k : chosen) motions.push_back({edges[k].from, edges[k].to});
    const auto free = nodes_.check(motions);
    for (std::size_t k = 0; k < chosen.size(); ++k) edges[chosen[k]].state = free[k] != 0 ? FREE_EDGE : BLOCKED_EDGE;
    checked_ += chosen.size();
}

void Roadmap::find_candidate() {
    constexpr std::uint32_t rounds_between_looks = 4;
    std::vector<kernels::RoadWay> first(nodes_.size(), {FAR_AWAY, NONE});
    first[start_].length = 0;
    executor_.assign(ways_, first);
    next_ways_.renew(nodes_.size());
    fill_words(executor_, place_, woken_, 2 * nodes_.size(), 0);
    fill_words(executor_, place_, progress_, 1, 0);
    for (std::uint32_t round = 1;; ++round) {
        executor_.launch(place_, "search the roadmap", TALUS_KERNEL(relax_roads), nodes_.size(), round, starts_,
                         incident_, edges_, ways_, next_ways_, woken_, progress_);
        ways_.swap_contents(next_ways_);
        if (round % rounds_between_looks == 0 && executor_.read(progress_)[0] < round) break;
    }
    const auto ways = executor_.read(ways_);
    const auto edges = executor_.read(edges_);
    candidate_.clear();
    for (std::uint32_t at = start_ + 1; ways[at].edge != NONE;) {
        const kernels::RoadEdge& edge = edges[candidate_.emplace_back(ways[at].edge)];
        at ^= edge.from ^ edge.to;
    }
}

Roadmap::Path Roadmap::grow() {
    if (!has_candidate()) add_samples();
    return has_candidate() ? prove_candidate() : Path{};
}

Roadmap::Path Roadmap::prove_candidate() {
    std::vector<std::uint32_t> unchecked;
    std::ranges::copy_if(candidate_, std::back_inserter(unchecked), [edges = executor_.read(edges_)](std::uint32_t k) {
        return edges[k].state == UNCHECKED_EDGE;
    });
    check(unchecked);
    const auto edges = executor_.read(edges_);
    if (std::ranges::any_of(candidate_, [&](std::uint32_t k) { return edges[k].state != FREE_EDGE; })) {
        find_candidate();
        return {};
    }
    Path path{start_ + 1};
    for (std::uint32_t at = start_ + 1; const std::uint32_t k : candidate_)
        path.push_back(at ^= edges[k].from ^ edges[k].to);
    std::ranges::reverse(path);
    return path;
}

std::vector<collide::IndexPair> Roadmap::edges() const {
    std::vector<collide::IndexPair> kept;
    const auto edges = executor_.read(edges_);
    for (std::size_t k = 0; k < edges.size(); ++k) {
        if (edges[k].state == FREE_EDGE || (k < nodes_.known_edges.size() && edges[k].state != BLOCKED_EDGE))
            kept.push_back({edges[k].from, edges[k].to});
    }
    return kept;
}

float Roadmap::gap() const {
    DisjointSets joined(nodes_.size());
    for (const kernels::RoadEdge& edge : executor_.read(edges_)) {
        if (edge.state == FREE_EDGE) joined.join(edge.from, edge.to);
    }
    float least = FAR_AWAY;
    for (std::uint32_t k = 0; k < nodes_.size(); ++k) {
        if (joined.of(k) == joined.of(start_)) least = std::min(least, distance(k, start_ + 1));
    }
    return least;
}

}  // namespace talus
