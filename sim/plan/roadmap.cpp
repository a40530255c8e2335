#include "sim/plan/roadmap.hpp"

#include <numeric>

#include "sim/core/disjoint_sets.hpp"

namespace talus {

Roadmap::Roadmap(const collide::Engine& engine, const FreeSpace& space, const Roads& known, std::uint64_t seed,
                 bool is_lazy)
    : executor_(engine.executor()),
      place_(engine.place()),
      space_(space),
      seed_(seed + (known.poses.size() << 32U)),
      is_lazy_(is_lazy),
      obstacles_(executor_, space.obstacles()),
      body_(executor_, space.body()),
      edges_(executor_.buffer<kernels::RoadEdge>("edges of the roadmap")),
      starts_(executor_.buffer<std::uint32_t>("starts of edges")),
      incident_(executor_.buffer<std::uint32_t>("edges by pose")),
      batch_(executor_.buffer<Placing>("poses")),
      verdicts_(executor_.buffer<std::uint32_t>("verdicts")),
      points_(executor_.buffer<float>("points of poses")),
      neighbours_(executor_.buffer<kernels::NearPoses>("near poses")),
      ways_(executor_.buffer<kernels::RoadWay>("ways")),
      next_ways_(executor_.buffer<kernels::RoadWay>("ways")),
      woken_(executor_.buffer<std::uint32_t>("woken poses")),
      progress_(executor_.buffer<std::uint32_t>("progress")) {
    std::vector<std::uint32_t> places(known.poses.size(), NONE);
    for (std::size_t k = 0; k < places.size(); ++k) {
        if (!space.is_in_bounds(known.poses[k])) continue;
        places[k] = start_++;
        index_.add(space.point_of(poses_.emplace_back(space.placing_of(known.poses[k]))));
    }
    linked_ = start_;
    poses_.insert(poses_.end(), space.ends.begin(), space.ends.end());
    if (start_ == 0) return;
    std::vector<kernels::RoadEdge> edges;
    for (const auto& [a, b] : known.edges) {
        if (places[a] != NONE && places[b] != NONE)
            edges.push_back(
                {places[a], places[b], space.distance(poses_[places[a]], poses_[places[b]]), UNCHECKED_EDGE});
    }
    known_edges_ = edges.size();
    link(std::move(edges));
}

void Roadmap::add_samples() {
    // A batch grows with the roadmap, and ends soon enough for the clock to be heeded.
    const std::size_t count = std::clamp<std::size_t>(samples_ / 8 * 2, 128, 2048);
    batch_.renew(count);
    verdicts_.renew(count);
    executor_.launch(place_, "sample poses", TALUS_KERNEL(sample_poses), {count, 32}, obstacles_.nodes, body_.nodes,
                     obstacles_.triangles, body_.triangles, space_.robot, seed_, samples_, batch_, verdicts_);
    samples_ += count;
    const auto sampled = executor_.read(batch_);
    const auto free = executor_.read(verdicts_);
    for (std::size_t k = 0; k < count; ++k) {
        if (free[k] != 0) poses_.push_back(sampled[k]);
    }
    const auto edges = executor_.read(edges_);
    link({edges.begin(), edges.end()});
}

void Roadmap::link(std::vector<kernels::RoadEdge> edges) {
    const std::uint32_t first = std::exchange(linked_, static_cast<std::uint32_t>(poses_.size()));
    const std::size_t count = poses_.size() - first;
    for (const Placing& pose : std::span(poses_).subspan(first)) index_.add(space_.point_of(pose));
    executor_.assign(points_, index_.words());
    neighbours_.renew(count);
    executor_.launch(place_, "find near poses", TALUS_KERNEL(find_near_poses), {count, 16}, points_, first,
                     neighbours_);
    std::vector<std::uint32_t> added;
    const auto neighbours = executor_.read(neighbours_);
    for (std::uint32_t k = 0; k < count * MOST_NEIGHBOURS; ++k) {
        const kernels::NearPoses& near = neighbours[k / MOST_NEIGHBOURS];
        if (near.index[k % MOST_NEIGHBOURS] == NONE) continue;
        added.push_back(static_cast<std::uint32_t>(edges.size()));
        edges.push_back({first + k / MOST_NEIGHBOURS, near.index[k % MOST_NEIGHBOURS],
                         std::sqrt(near.squared[k % MOST_NEIGHBOURS]), UNCHECKED_EDGE});
    }
    executor_.assign(edges_, edges);

    std::vector<std::uint32_t> starts(poses_.size() + 2);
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
    batch_.renew(2 * chosen.size());
    verdicts_.renew(chosen.size());
    const auto edges = executor_.write(edges_);
    const auto ends = executor_.write(batch_);
    for (std::size_t k = 0; k < chosen.size(); ++k) {
        ends[2 * k] = poses_[edges[chosen[k]].from];
        ends[2 * k + 1] = poses_[edges[chosen[k]].to];
    }
    executor_.launch(place_, "check edges", TALUS_KERNEL(check_edges), {chosen.size(), 2}, obstacles_.nodes,
                     body_.nodes, obstacles_.triangles, body_.triangles, space_.robot, space_.caution, batch_,
                     verdicts_);
    const auto states = executor_.read(verdicts_);
    for (std::size_t k = 0; k < chosen.size(); ++k) edges[chosen[k]].state = states[k];
    checked_ += chosen.size();
}

void Roadmap::find_candidate() {
    constexpr std::uint32_t rounds_between_looks = 4;
    std::vector<kernels::RoadWay> first(poses_.size(), {FAR_AWAY, NONE});
    first[start_].length = 0;
    executor_.assign(ways_, first);
    next_ways_.renew(poses_.size());
    fill_words(executor_, place_, woken_, 2 * poses_.size(), 0);
    fill_words(executor_, place_, progress_, 1, 0);
    for (std::uint32_t round = 1;; ++round) {
        executor_.launch(place_, "search the roadmap", TALUS_KERNEL(relax_roads), poses_.size(), round, starts_,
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

std::vector<Placing> Roadmap::grow() {
    if (!has_candidate()) add_samples();
    return has_candidate() ? prove_candidate() : std::vector<Placing>{};
}

std::vector<Placing> Roadmap::prove_candidate() {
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
    std::vector<Placing> path{poses_[start_ + 1]};
    for (std::uint32_t at = start_ + 1; const std::uint32_t k : candidate_)
        path.push_back(poses_[at ^= edges[k].from ^ edges[k].to]);
    std::ranges::reverse(path);
    return path;
}

Roads Roadmap::roads() const {
    Roads roads;
    for (const Placing& placing : poses_) roads.poses.push_back(space_.pose_of(placing));
    const auto edges = executor_.read(edges_);
    for (std::size_t k = 0; k < edges.size(); ++k) {
        if (edges[k].state == FREE_EDGE || (k < known_edges_ && edges[k].state != BLOCKED_EDGE))
            roads.edges.push_back({edges[k].from, edges[k].to});
    }
    return roads;
}

float Roadmap::gap() const {
    DisjointSets joined(poses_.size());
    for (const kernels::RoadEdge& edge : executor_.read(edges_)) {
        if (edge.state == FREE_EDGE) joined.join(edge.from, edge.to);
    }
    float least = FAR_AWAY;
    for (std::uint32_t k = 0; k < poses_.size(); ++k) {
        if (joined.of(k) == joined.of(start_)) least = std::min(least, space_.distance(poses_[k], poses_[start_ + 1]));
    }
    return least;
}

}  // namespace talus
