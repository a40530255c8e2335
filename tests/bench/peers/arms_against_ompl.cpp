// Times the planning of robots with joints beside OMPL's RRTConnect over FCL, each on one thread, and has FCL test
// every path densely. Both count from their prepared shapes to their first path. OMPL has its own defaults.
#include <fcl/geometry/shape/box.h>
#include <fcl/geometry/shape/cylinder.h>
#include <fcl/geometry/shape/sphere.h>
#include <fmt/format.h>
#include <ompl/base/spaces/RealVectorStateSpace.h>
#include <ompl/geometric/SimpleSetup.h>
#include <ompl/geometric/planners/rrt/RRTConnect.h>

#include <CLI/CLI.hpp>

#include "scheduler/stopwatch.hpp"
#include "sim/plan/arm/plan_arm.hpp"
#include "sim/plan/problem.hpp"
#include "tests/bench/peers/fcl.hpp"

namespace talus {
namespace {

fcl::CollisionObjectd peer_object(const Solid& solid) {
    const Vec3 size = solid.half * 2;
    const fcl::Transform3d place = peer_transform(solid.pose);
    if (solid.mesh) return {peer_model<fcl::OBBd>(*solid.mesh), place};
    if (solid.kind == Solid::Kind::box) return {std::make_shared<fcl::Boxd>(size[0], size[1], size[2]), place};
    if (solid.kind == Solid::Kind::sphere) return {std::make_shared<fcl::Sphered>(solid.half[0]), place};
    return {std::make_shared<fcl::Cylinderd>(solid.half[0], size[2]), place};
}

// Boxes round the shapes spare FCL most pairs.
class PeerWorld {
public:
    explicit PeerWorld(const ArmProblem& problem) : robot_(problem.robot) {
        for (std::size_t link = 0; link < robot_.links.size(); ++link) {
            for (const Solid& solid : robot_.links[link].solids) {
                for (std::size_t other = 0; other < parts_.size(); ++other) {
                    if (!robot_.never_tests({parts_[other].first, link})) pairs_.push_back({other, parts_.size()});
                }
                parts_.emplace_back(link, solid.pose);
                objects_.push_back(peer_object(solid));
            }
        }
        for (const Obstacle& obstacle : problem.obstacles) {
            for (std::size_t part = 0; part < parts_.size(); ++part) {
                if (robot_.carrier_of(parts_[part].first) != 0) pairs_.push_back({part, objects_.size()});
            }
            objects_.push_back(peer_object(obstacle.solid));
        }
        std::ranges::reverse(pairs_);
    }

    bool is_free(const JointValues& values) {
        const std::vector<Pose> poses = robot_.poses_at(values);
        for (std::size_t k = 0; k < parts_.size(); ++k) {
            objects_[k].setTransform(peer_transform(poses[parts_[k].first] * parts_[k].second));
            objects_[k].computeAABB();
        }
        return std::ranges::none_of(pairs_, [&](const LinkPair& pair) {
            if (!objects_[pair[0]].getAABB().overlap(objects_[pair[1]].getAABB())) return false;
            fcl::CollisionResultd result;
            return fcl::collide(&objects_[pair[0]], &objects_[pair[1]], fcl::CollisionRequestd(), result) > 0;
        });
    }

    bool is_free(const std::vector<JointValues>& path, double spacing) {
        for (std::size_t row = 1; row < path.size(); ++row) {
            const int steps = 1 + static_cast<int>(distance_between(path[row - 1], path[row]) / spacing);
            for (int step = 0; step <= steps; ++step) {
                JointValues values = path[row - 1];
                for (std::size_t k = 0; k < values.size(); ++k) values[k] += (path[row][k] - values[k]) * step / steps;
                if (!is_free(values)) return false;
            }
        }
        return true;
    }

private:
    const RobotModel& robot_;
    std::vector<std::pair<std::size_t, Pose>> parts_;
    std::vector<fcl::CollisionObjectd> objects_;
    std::vector<LinkPair> pairs_;
};

std::vector<JointValues> ask_ompl(const ArmProblem& problem, PeerWorld& world, double resolution, double& seconds) {
    using Space = ompl::base::RealVectorStateSpace;
    const auto space = std::make_shared<Space>();
    for (const JointVariable& variable : problem.robot.variables) space->addDimension(variable.lower, variable.upper);
    const auto values_of = [&](const ompl::base::State* state) {
        const double* values = state->as<Space::StateType>()->values;
        return JointValues(values, values + space->getDimension());
    };
    ompl::geometric::SimpleSetup setup(space);
    setup.setStateValidityChecker([&](const ompl::base::State* state) { return world.is_free(values_of(state)); });
    setup.getSpaceInformation()->setStateValidityCheckingResolution(resolution);
    std::array ends{ompl::base::ScopedState<>(space), ompl::base::ScopedState<>(space)};
    for (std::size_t k = 0; k < 2; ++k) ends.at(k) = problem.ends[k].joints;
    setup.setStartAndGoalStates(ends[0], ends[1]);
    setup.setPlanner(std::make_shared<ompl::geometric::RRTConnect>(setup.getSpaceInformation()));
    setup.setup();
    const Stopwatch watch;
    setup.solve(ompl::base::timedPlannerTerminationCondition(5));
    seconds = watch.seconds();
    std::vector<JointValues> path;
    if (setup.haveExactSolutionPath())
        std::ranges::transform(setup.getSolutionPath().getStates(), std::back_inserter(path), values_of);
    return path;
}

struct ArmTally {
    std::vector<double> seconds;
    std::size_t solved = 0;
    std::size_t free = 0;

    void add(PeerWorld& world, const std::vector<JointValues>& path, double taken) {
        constexpr double spacing = 0.002;
        seconds.push_back(taken);
        solved += path.empty() ? 0 : 1;
        free += !path.empty() && world.is_free(path, spacing) ? 1 : 0;
    }
};

}  // namespace
}  // namespace talus

int main(int count, char** words) try {
    using namespace talus;  // NOLINT(google-build-using-namespace)
    std::vector<std::string> names;
    std::uint64_t seeds = 5;
    double resolution = 0.01;
    CLI::App app("Times talus plan for robots with joints beside OMPL");
    app.add_option("PROBLEM", names)->required();
    app.add_option("--seeds", seeds)->check(CLI::PositiveNumber);
    app.add_option("--resolution", resolution, "Of OMPL, as a share of the space's extent");
    CLI11_PARSE(app, count, words);
    ompl::msg::setLogLevel(ompl::msg::LOG_NONE);
    ompl::RNG::setSeed(1);
    const collide::Engine engine = collide::Engine::on_threads(1);
    std::array<ArmTally, 2> tallies;
    std::vector<double> preparing;
    std::vector<double> lengths;
    for (const std::string& name : names) {
        Notes notes;
        const auto problem = std::get<ArmProblem>(read_problem(name, notes));
        PeerWorld world(problem);
        for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
            const ArmResult ours = plan_arm(engine, problem, {.seed = seed}, notes);
            tallies[0].add(world, ours.path, ours.search_seconds);
            preparing.push_back(ours.prepare_seconds);
            lengths.push_back(ours.length);
            double seconds = 0;
            const std::vector<JointValues> theirs = ask_ompl(problem, world, resolution, seconds);
            tallies[1].add(world, theirs, seconds);
        }
    }
    for (std::size_t k = 0; k < 2; ++k) {
        const ArmTally& tally = tallies.at(k);
        fmt::print("{} | {} of {} solved | {} free | median {:.0f} us | {:.1f} times\n",
                   k == 0 ? "talus" : "RRTConnect", tally.solved, tally.seconds.size(), tally.free,
                   1e6 * median(tally.seconds), median(tally.seconds) / median(tallies[0].seconds));
    }
    fmt::print("talus prepares in {:.3g} ms, and its median path is {:.3g} long\n", 1e3 * median(preparing),
               median(lengths));
    return tallies[0].free == tallies[0].seconds.size() ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
}
