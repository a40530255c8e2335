#include "sim/plan/arm/plan_arm.hpp"

#include "scheduler/stopwatch.hpp"
#include "sim/geometry/robot/trajectory.hpp"
#include "sim/plan/arm/goals.hpp"
#include "sim/plan/arm/joint_nodes.hpp"
#include "sim/plan/arm/joint_trees.hpp"
#include "sim/plan/arm/straighten.hpp"
#include "sim/plan/shorten.hpp"

namespace talus {
namespace {

double length_in_joints(const std::vector<JointValues>& path) {
    double sum = 0;
    for (std::size_t row = 1; row < path.size(); ++row) sum += distance_between(path[row - 1], path[row]);
    return sum;
}

// The way to one end from the one before it.
class Leg {
public:
    Leg(const collide::Engine& engine, const ArmChecker& checker, const PlanRequest& request, std::size_t end,
        const JointValues& start)
        : engine_(engine),
          request_(request),
          start_(start),
          space_(checker, start),
          goals_(space_, end, start, request.seed) {
        space_.take_in(configuration_of(goals_.all[0]));
    }

    // Adds to the result, unless the time runs out.
    bool plan(ArmResult& result) {
        const Stopwatch watch;
        std::vector<Configuration> path =
            search(result.found_by, [&] { return result.search_seconds + watch.seconds() < request_.seconds; });
        result.search_seconds += watch.seconds();
        report(result);
        if (path.empty()) return false;
        result.first_length += length_in_joints(rows_along(path));
        Shortener shortener(engine_, space_, std::move(path), request_.seed);
        shortener.shorten();
        straighten_joints(space_, shortener.path);
        shortener.shorten();
        std::vector<JointValues> rows = rows_along(shortener.path);
        result.length += length_in_joints(rows);
        if (request_.keeps_roads) keep(rows, result.roads);
        if (request_.is_timed) rows = timed(std::move(rows), result.times);
        result.path.insert(result.path.end(), rows.begin() + 1, rows.end());
        return true;
    }

private:
    template <class HasTime>
    std::vector<Configuration> search(std::string_view& found_by, const HasTime& has_time) {
        constexpr std::size_t tries_in_round = 256;
        const Configuration start = configuration_of(start_);
        if (found_by.empty()) found_by = "straight";
        for (const JointValues& goal : goals_.all) {
            if (space_.is_good_shortcut(start, configuration_of(goal))) return {start, configuration_of(goal)};
        }
        std::vector<Configuration> path;
        while (path.empty() && !request_.known.poses.empty() && roadmap().has_candidate() && has_time()) {
            found_by = "saved";
            path = states_along(roadmap().prove_candidate(), nodes_->states);
        }
        for (std::size_t planted = 0; path.empty() && has_time();) {
            const Planner planner = next_planner();
            found_by = planner_names.at(static_cast<std::size_t>(planner));
            if (planner != Planner::tree) {
                const Roadmap::Path nodes = roadmap().grow();
                path = states_along(nodes, nodes_->states);
                continue;
            }
            if (trees_.tries() >= 4 * tries_in_round) goals_.find_more();
            for (; planted < goals_.all.size(); ++planted) {
                if (planted > 0) space_.widen_to(configuration_of(goals_.all[planted]));
                trees_.add_goal(configuration_of(goals_.all[planted]));
            }
            path = trees_.grow(tries_in_round);
        }
        return path;
    }

    // Left to choose, the trees go ahead, and the roadmap keeps a share of their work.
    Planner next_planner() const {
        constexpr std::size_t head_start = 50'000;
        if (request_.planner != Planner::automatic) return request_.planner;
        return trees_.tries() < head_start + (roadmap_ ? 4 * (roadmap_->samples() + roadmap_->checked_edges()) : 0)
                   ? Planner::tree
                   : Planner::roadmap;
    }

    Roadmap& roadmap() {
        if (roadmap_) return *roadmap_;
        nodes_ = std::make_unique<JointNodes>(engine_, space_, request_.known,
                                              std::array{configuration_of(start_), configuration_of(goals_.all[0])});
        roadmap_ = std::make_unique<Roadmap>(engine_, *nodes_, request_.seed, request_.planner == Planner::lazy);
        return *roadmap_;
    }

    void report(ArmResult& result) const {
        result.poses += trees_.poses() + (nodes_ ? nodes_->size() - 2 : 0);
        result.roadmap_edges += roadmap_ ? roadmap_->checked_edges() : 0;
        result.gap = std::min(trees_.gap(), roadmap_ ? roadmap_->gap() : FAR_AWAY);
        if (!request_.keeps_roads) return;
        Roads& roads = result.roads;
        // The known ones are kept once.
        if (roadmap_ && (roads.poses.empty() || request_.known.poses.empty())) {
            const auto offset = static_cast<std::uint32_t>(roads.poses.size());
            for (const Configuration& state : nodes_->states) roads.poses.push_back(space_.values_of(state));
            for (const auto& [a, b] : roadmap_->edges()) roads.edges.push_back({offset + a, offset + b});
        } else if (roads.poses.empty()) {
            roads.poses = request_.known.poses;
            roads.edges = request_.known.edges;
        }
        trees_.add_to(roads);
    }

    static void keep(const std::vector<JointValues>& rows, Roads& roads) {
        const auto first = static_cast<std::uint32_t>(roads.poses.size());
        roads.poses.insert(roads.poses.end(), {rows.front(), rows.back()});
        roads.add_path(rows, {first, first + 1});
    }

    // With its ends exactly.
    std::vector<JointValues> rows_along(const std::vector<Configuration>& path) const {
        std::vector<JointValues> rows;
        rows.reserve(path.size());
        for (const Configuration& at : path) rows.push_back(space_.values_of(at));
        rows.front() = start_;
        rows.back() = *std::ranges::find(goals_.all, path.back(), configuration_of);
        return rows;
    }

    std::vector<JointValues> timed(std::vector<JointValues> rows, std::vector<double>& times) const {
        const ArmProblem& problem = space_.checker.problem;
        Trajectory trajectory = trajectory_along(
            std::move(rows), problem.robot, problem.accelerations, [&](const JointValues& from, const JointValues& to) {
                return space_.checker.is_free(configuration_of(from), configuration_of(to),
                                              space_.care_with(space_.berth / 8));
            });
        const double before = times.back();
        for (const double time : std::span(trajectory.times).subspan(1)) times.push_back(before + time);
        return std::move(trajectory.rows);
    }

    const collide::Engine& engine_;
    const PlanRequest& request_;
    JointValues start_;
    JointSpace space_;
    Goals goals_;
    JointTrees trees_{space_, configuration_of(start_), request_.seed};
    std::unique_ptr<JointNodes> nodes_;
    std::unique_ptr<Roadmap> roadmap_;
};

}  // namespace

ArmResult plan_arm(const collide::Engine& engine, ArmProblem problem, const PlanRequest& request, Notes& notes) {
    problem.check_and_bound();
    ArmResult result;
    Stopwatch watch;
    const ArmChecker checker(engine, problem, notes);
    check_end(checker, 0, problem.ends[0].joints);
    result.link_pairs = checker.pairs.size();
    result.roads.joints = problem.robot.variable_names();
    result.path = {problem.ends[0].joints};
    if (request.is_timed) result.times = {0};
    for (std::size_t end = 1; end < problem.ends.size(); ++end) {
        Leg leg(engine, checker, request, end, result.path.back());
        result.prepare_seconds += watch.seconds();
        if (!leg.plan(result)) {
            result.path.clear();
            result.times.clear();
            break;
        }
        watch = {};
    }
    return result;
}

}  // namespace talus
