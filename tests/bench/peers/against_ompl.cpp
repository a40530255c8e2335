// Times planning beside OMPL over FCL, and has FCL prove every path of talus free along its whole length.
//
// talus counts from its meshes to its shortened path. OMPL counts from its set-up to its first path, with its own
// defaults: it tests poses a hundredth of the space's extent apart, so its paths may cut through obstacles.
#include <fmt/format.h>
#include <ompl/base/spaces/SE3StateSpace.h>
#include <ompl/geometric/SimpleSetup.h>
#include <ompl/geometric/planners/prm/LazyPRM.h>
#include <ompl/geometric/planners/prm/PRM.h>
#include <ompl/geometric/planners/rrt/RRTConnect.h>

#include <CLI/CLI.hpp>

#include "scheduler/stopwatch.hpp"
#include "sim/plan/plan.hpp"
#include "tests/bench/peers/fcl.hpp"

namespace talus {
namespace {

using Space = ompl::base::SE3StateSpace;

struct Settings {
    std::vector<std::string> problems;
    std::size_t seeds = 10;
    double seconds = 60;
    double peer_seconds = 10;
    double resolution = 0.01;
};

struct Outcome {
    double seconds = 0;
    std::vector<Pose> path;
};

// By conservative advancement: no point moves further in a step than the distance that FCL gives.
bool is_proven(const PlanProblem& problem, const PeerPair& pair, std::span<const Pose> path) {
    double reach = 0;
    for (const Vec3& vertex : problem.robot.vertices) reach = std::max(reach, length(vertex));
    for (std::size_t k = 1; k < path.size(); ++k) {
        if (problem.bounds.clamp(path[k].shift) != path[k].shift) return false;
        for (double share = 0; share < 1;) {
            const double distance = peer_answer(pair, pose_between(path[k - 1], path[k], share), true);
            if (distance < 1e-7 * reach) return false;
            share += distance / travel_between(path[k - 1], path[k], reach);
        }
    }
    const auto is_end = [&](const Pose& pose, std::size_t end) {
        return travel_between(pose, problem.ends.at(end).pose, reach) < 1e-9 * reach;
    };
    return is_end(path.front(), 0) && is_end(path.back(), 1);
}

Pose pose_of(const ompl::base::State* state) {
    const auto& at = *state->as<Space::StateType>();
    return {{at.rotation().w, {at.rotation().x, at.rotation().y, at.rotation().z}}, {at.getX(), at.getY(), at.getZ()}};
}

ompl::base::ScopedState<Space> state_of(const std::shared_ptr<Space>& space, const Pose& pose) {
    ompl::base::ScopedState<Space> state(space);
    state->setXYZ(pose.shift[0], pose.shift[1], pose.shift[2]);
    state->rotation().w = pose.rotation.w;
    state->rotation().x = pose.rotation.v[0];
    state->rotation().y = pose.rotation.v[1];
    state->rotation().z = pose.rotation.v[2];
    return state;
}

// Each planner draws new seeds from OMPL's own sequence.
template <class PeerPlanner>
Outcome ask_peer(const PlanProblem& problem, const PeerPair& pair, const Settings& settings) {
    const auto space = std::make_shared<Space>();
    ompl::base::RealVectorBounds bounds(3);
    bounds.low.assign(problem.bounds.min.begin(), problem.bounds.min.end());
    bounds.high.assign(problem.bounds.max.begin(), problem.bounds.max.end());
    space->setBounds(bounds);
    ompl::geometric::SimpleSetup setup(space);
    setup.setStateValidityChecker(
        [&](const ompl::base::State* state) { return peer_answer(pair, pose_of(state), false) > 0; });
    setup.getSpaceInformation()->setStateValidityCheckingResolution(settings.resolution);
    setup.setStartAndGoalStates(state_of(space, problem.ends[0].pose), state_of(space, problem.ends[1].pose));
    setup.setPlanner(std::make_shared<PeerPlanner>(setup.getSpaceInformation()));
    setup.setup();
    const Stopwatch watch;
    setup.solve(ompl::base::timedPlannerTerminationCondition(settings.peer_seconds));
    Outcome outcome{watch.seconds(), {}};
    if (setup.haveExactSolutionPath())
        std::ranges::transform(setup.getSolutionPath().getStates(), std::back_inserter(outcome.path), pose_of);
    return outcome;
}

struct Tally {
    std::vector<double> seconds;  // one that ran out of time counts with its limit
    std::size_t solved = 0;
    std::size_t proven = 0;

    double median() {
        std::ranges::sort(seconds);
        return (seconds[seconds.size() / 2] + seconds[(seconds.size() - 1) / 2]) / 2;
    }
};

bool compare(const std::string& name, const Settings& settings) {
    constexpr std::array names{"talus", "PRM", "LazyPRM", "RRTConnect"};
    Notes notes;
    const auto problem = std::get<PlanProblem>(read_problem(name, notes));
    const Mesh all = problem.all_obstacles();
    const PeerPair for_tests = peer_pair<fcl::OBBd>(all, problem.robot);
    const PeerPair for_distances = peer_pair<fcl::OBBRSSd>(all, problem.robot);
    const collide::Engine engine = collide::Engine::on_threads(0);
    std::array<Tally, names.size()> tallies;
    const auto note = [&](Tally& tally, const Outcome& outcome, double limit) {
        tally.seconds.push_back(outcome.path.empty() ? limit : outcome.seconds);
        if (outcome.path.empty()) return;
        ++tally.solved;
        if (is_proven(problem, for_distances, outcome.path)) ++tally.proven;
    };
    for (std::uint64_t seed = 1; seed <= settings.seeds; ++seed) {
        const Stopwatch watch;
        const PlanResult ours = plan_path(engine, problem, {.seed = seed, .seconds = settings.seconds});
        note(tallies[0], {watch.seconds(), ours.path}, settings.seconds);
        if (settings.peer_seconds == 0) continue;
        note(tallies[1], ask_peer<ompl::geometric::PRM>(problem, for_tests, settings), settings.peer_seconds);
        note(tallies[2], ask_peer<ompl::geometric::LazyPRM>(problem, for_tests, settings), settings.peer_seconds);
        note(tallies[3], ask_peer<ompl::geometric::RRTConnect>(problem, for_tests, settings), settings.peer_seconds);
    }
    for (std::size_t k = 0; k < names.size() && !tallies.at(k).seconds.empty(); ++k) {
        Tally& tally = tallies.at(k);
        const double median = tally.median();
        fmt::print("{} | {} | {} solved | {} proven free | median {}{:.4f} s | longest {:.4f} s | {:.1f} times\n", name,
                   names.at(k), tally.solved, tally.proven, 2 * tally.solved <= settings.seeds ? "over " : "", median,
                   tally.seconds.back(), median / tallies[0].median());
    }
    std::fflush(stdout);
    return tallies[0].proven == tallies[0].solved;
}

}  // namespace
}  // namespace talus

int main(int count, char** words) try {
    talus::Settings settings;
    CLI::App app("Times talus plan beside OMPL");
    app.add_option("PROBLEM", settings.problems)->required();
    app.add_option("--seeds", settings.seeds)->check(CLI::PositiveNumber);
    app.add_option("--peer-seconds", settings.peer_seconds, "0 leaves OMPL out");
    app.add_option("--resolution", settings.resolution, "Of OMPL, as a share of the space's extent");
    CLI11_PARSE(app, count, words);
    ompl::msg::setLogLevel(ompl::msg::LOG_NONE);
    ompl::RNG::setSeed(1);
    bool all_proven = true;
    for (const std::string& name : settings.problems) all_proven = talus::compare(name, settings) && all_proven;
    return all_proven ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
}
