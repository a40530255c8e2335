#include "sim/plan/plan.hpp"

#include "scheduler/stopwatch.hpp"
#include "sim/plan/pose_nodes.hpp"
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

}  // namespace

std::vector<Roads::Row> PlanResult::rows() const {
    std::vector<Roads::Row> all;
    std::ranges::transform(path, std::back_inserter(all), Roads::row_of);
    return all;
}

PlanResult plan_path(const collide::Engine& engine, const PlanProblem& problem, const PlanRequest& request) {
    const Stopwatch watch;
    const FreeSpace space(engine, problem);
    SlidingTrees trees(engine, space, request.seed);
    PoseNodes nodes(engine, space, request.known);
    Roadmap roadmap(engine, nodes, request.seed, request.planner == Planner::lazy);
    PlanResult result;
    result.found_by = "straight";
    std::vector<Placing> path;
    if (space.is_free(space.ends[0], space.ends[1], space.caution)) path = {space.ends[0], space.ends[1]};
    while (path.empty() && roadmap.has_candidate() && watch.seconds() < request.seconds) {
        result.found_by = "saved";
        path = states_along(roadmap.prove_candidate(), nodes.states);
    }
    while (path.empty() && watch.seconds() < request.seconds) {
        const Planner planner = next_planner(request.planner, trees, roadmap);
        result.found_by = planner_names.at(static_cast<std::size_t>(planner));
        path = planner == Planner::tree ? trees.grow() : states_along(roadmap.grow(), nodes.states);
    }
    result.search_seconds = watch.seconds();
    result.poses = trees.poses() + nodes.size() - 2;
    result.roadmap_edges = roadmap.checked_edges();
    if (path.empty()) {
        result.gap = std::min(trees.gap(), roadmap.gap());
    } else {
        Shortener shortener(engine, space, std::move(path), request.seed);
        result.first_length = shortener.length();
        shortener.shorten();
        shortener.cut_corners();
        result.length = shortener.length();
        for (const Placing& placing : shortener.path) result.path.push_back(space.pose_of(placing));
        result.path.front() = problem.ends[0].pose;
        result.path.back() = problem.ends[1].pose;
    }
    if (!request.keeps_roads) return result;
    for (const Placing& state : nodes.states) result.roads.poses.push_back(Roads::row_of(space.pose_of(state)));
    result.roads.edges = roadmap.edges();
    trees.add_to(result.roads, roadmap.ends());
    result.roads.add_path(result.rows(), roadmap.ends());
    return result;
}

}  // namespace talus
