#include "sim/plan/plan.hpp"

#include "scheduler/stopwatch.hpp"
#include "sim/plan/roadmap.hpp"
#include "sim/plan/shorten.hpp"
#include "sim/plan/trees.hpp"

namespace talus {
namespace {

// Left to choose, the trees go ahead, and the roadmap keeps a share of their work.
Planner next_planner(Planner asked, const SlidingTrees& trees, const Roadmap& roadmap) {
    constexpr std::size_t head_start = 2000;
    if (asked != Planner::automatic) return asked;
    return trees.tries() < head_start + roadmap.samples() + roadmap.checked_edges() ? Planner::tree : Planner::roadmap;
}

void add_path(Roads& roads, std::span<const Pose> path, const collide::IndexPair& ends) {
    if (path.empty()) return;
    std::uint32_t last = ends[0];
    for (const Pose& pose : path.subspan(1, path.size() - 2)) {
        const auto next = static_cast<std::uint32_t>(roads.poses.size());
        roads.edges.push_back({std::exchange(last, next), next});
        roads.poses.push_back(pose);
    }
    roads.edges.push_back({last, ends[1]});
}

}  // namespace

PlanResult plan_path(const collide::Engine& engine, const PlanProblem& problem, const PlanRequest& request) {
    const Stopwatch watch;
    const FreeSpace space(engine, problem);
    SlidingTrees trees(engine, space, request.seed);
    Roadmap roadmap(engine, space, request.known, request.seed, request.planner == Planner::lazy);
    PlanResult result;
    result.found_by = "straight";
    std::vector<Placing> path;
    if (space.is_free(space.ends[0], space.ends[1], space.caution)) path = {space.ends[0], space.ends[1]};
    while (path.empty() && roadmap.has_candidate() && watch.seconds() < request.seconds) {
        result.found_by = "saved";
        path = roadmap.prove_candidate();
    }
    while (path.empty() && watch.seconds() < request.seconds) {
        const Planner planner = next_planner(request.planner, trees, roadmap);
        result.found_by = planner_names.at(static_cast<std::size_t>(planner));
        path = planner == Planner::tree ? trees.grow() : roadmap.grow();
    }
    result.search_seconds = watch.seconds();
    result.poses = trees.poses() + roadmap.poses() - 2;
    result.roadmap_edges = roadmap.checked_edges();
    if (path.empty()) {
        result.gap = std::min(trees.gap(), roadmap.gap());
    } else {
        result.first_length = length_of(space, path);
        path = shortened(engine, space, std::move(path), request.seed);
        result.length = length_of(space, path);
        for (const Placing& placing : path) result.path.push_back(space.pose_of(placing));
        result.path.front() = problem.ends[0].pose;
        result.path.back() = problem.ends[1].pose;
    }
    if (!request.keeps_roads) return result;
    result.roads = roadmap.roads();
    trees.add_to(result.roads, roadmap.ends());
    add_path(result.roads, result.path, roadmap.ends());
    return result;
}

}  // namespace talus
