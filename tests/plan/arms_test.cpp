// Robots with joints: the proofs and the paths, against exact distances.
#include <gmock/gmock.h>

#include "sim/geometry/robot/trajectory.hpp"
#include "sim/plan/arm/joint_space.hpp"
#include "sim/plan/arm/plan_arm.hpp"
#include "sim/plan/problem.hpp"
#include "tests/collide/shapes.hpp"
#include "tests/support/urdf.hpp"

namespace talus {
namespace {

class ArmOracle {
public:
    // No point moves further than `lever` for a unit of any joint.
    ArmOracle(const ArmProblem& problem, double lever) : robot_(problem.robot), lever_(lever) {
        for (std::size_t k = 0; k < robot_.links.size(); ++k) {
            if (!robot_.links[k].solids.empty()) parts_.emplace_back(k, surface_of(robot_.links[k].solids));
        }
        Mesh all;
        for (const Obstacle& obstacle : problem.obstacles) all.append(obstacle.solid.surface());
        obstacles_.emplace_back(all);
    }

    double distance_at(const JointValues& values) const {
        const std::vector<Pose> poses = robot_.poses_at(values);
        double least = HUGE_VAL;
        for (const auto& [link, model] : parts_) {
            if (robot_.carrier_of(link) != 0)
                least = std::min(least, separation(obstacles_[0], model, poses[link]).distance);
            for (const auto& [other, other_model] : parts_) {
                if (other < link && !robot_.never_tests({other, link}))
                    least =
                        std::min(least, separation(other_model, model, poses[other].inverse() * poses[link]).distance);
            }
        }
        return least;
    }

    // By conservative advancement. It is 0 for a motion that touches.
    double least_distance(const JointValues& from, const JointValues& to) const {
        double travel = 1e-9;
        for (std::size_t k = 0; k < from.size(); ++k) travel += lever_ * std::abs(to[k] - from[k]);
        double least = HUGE_VAL;
        for (double share = 0; share < 1;) {
            JointValues at = from;
            for (std::size_t k = 0; k < at.size(); ++k) at[k] += (to[k] - from[k]) * share;
            const double distance = distance_at(at);
            if (distance < 1e-5) return 0;
            least = std::min(least, distance);
            share += distance / travel;
        }
        return least;
    }

    void expect_free(const std::vector<JointValues>& path) const {
        EXPECT_GE(path.size(), 2U);
        for (std::size_t k = 1; k < path.size(); ++k) EXPECT_GT(least_distance(path[k - 1], path[k]), 0) << k;
    }

private:
    const RobotModel& robot_;
    double lever_;
    std::vector<std::pair<std::size_t, collide::Model>> parts_;
    std::vector<collide::Model> obstacles_;
};

std::string obj_of(const Mesh& mesh, double scale) {
    std::string text;
    for (const Vec3& vertex : mesh.vertices) text += fmt::format("v {}\n", fmt::join(vertex * scale, " "));
    for (const auto& [a, b, c] : mesh.triangles) text += fmt::format("f {} {} {}\n", a + 1, b + 1, c + 1);
    return text;
}

// Six joints, with a shoulder 0.3 high, and limbs of 0.4.
std::string six_joints() {
    const auto turning = [](const char* at, const char* axis) {
        return fmt::format("<origin xyz='{}'/><axis xyz='{}'/>", at, axis) + urdf_limits(-3, 3, 0, 1);
    };
    const std::string limb = urdf_shape("box size='0.3 0.05 0.05'", "xyz='0.2 0 0'");
    return urdf_robot(urdf_link("waist", "base", "revolute", turning("0 0 0.3", "0 0 1")) +
                          urdf_link("upper", "waist", "revolute", turning("0 0 0", "0 1 0"), limb) +
                          urdf_link("lower", "upper", "revolute", turning("0.4 0 0", "0 1 0"), limb) +
                          urdf_link("roll", "lower", "revolute", turning("0.4 0 0", "1 0 0")) +
                          urdf_link("pitch", "roll", "revolute", turning("0 0 0", "0 1 0")) +
                          urdf_link("hand", "pitch", "revolute", turning("0 0 0", "1 0 0"),
                                    urdf_shape("box size='0.06 0.08 0.02'", "xyz='0.06 0 0'")),
                      urdf_shape("box size='0.1 0.1 0.2'", "xyz='0 0 0.1'"));
}

constexpr const char* past_a_wall = R"(obstacles = [{ box = [0.5, 0.01, 0.6], position = [0.6, 0, 0.3] }]
start.joints = [-0.8, -0.5, 1, 0, -0.5, 0]
)";

class Arms : public collide::EachEngine {
protected:
    ArmProblem problem_with(const std::string& urdf, const std::string& keys) {
        folder.write("r.urdf", urdf);
        return std::get<ArmProblem>(read_problem(folder.write("p.toml", "robot.urdf = 'r.urdf'\n" + keys), notes));
    }
    ArmResult planned(const ArmProblem& problem, const PlanRequest& request = {}) {
        return plan_arm(engine, problem, request, notes);
    }

    Folder folder;
    Notes notes;
};
using ArmsOnThreads = Arms;

TEST_P(ArmsOnThreads, CallAMotionFreeOnlyIfItIsAndWheneverItHasRoom) {
    folder.write("ring.obj", obj_of(collide::torus(5, 0.3), 0.1));
    folder.write("sheet.obj", "v 0.3 0 0\nv 0.9 0.1 0\nv 0.6 0 0.9\nv 0.6 0 0.9\nf 1 2 3\nf 1 3 4\n");
    folder.write("points.csv", "x,y,z\n-0.4,0.2,0.3\n0,-0.5,0.5\n0.1,0.5,-0.2\n");
    const ArmProblem problem = problem_with(
        urdf_robot(urdf_link("a", "base", "continuous", "<axis xyz='0.1 0.2 1'/>",
                             urdf_shape("cylinder radius='0.03' length='0.2'", "xyz='0.15 0 0' rpy='0 1.4 0'")) +
                   urdf_link("b", "a", "prismatic", "<origin xyz='0.2 0 0.1' rpy='0.3 0 0'/>" + urdf_limits(0, 0.2),
                             urdf_shape("box size='0.05 0.04 0.1'")) +
                   urdf_link("c", "b", "revolute", "<axis xyz='0 1 0'/>" + urdf_limits(-3, 3),
                             urdf_shape("mesh filename='ring.obj'", "xyz='0.2 0 0'")) +
                   urdf_link("d", "a", "continuous",
                             "<axis xyz='0 1 0'/><origin xyz='0 0.1 0'/><mimic joint='c' multiplier='-1.5'/>",
                             urdf_shape("box size='0.3 0.01 0.01'", "xyz='0.15 0 0'") +
                                 urdf_shape("sphere radius='0.02'", "xyz='0.3 0 0'"))),
        R"(obstacles = ["sheet.obj", { points = "points.csv", radius = 0.001 }, { cylinder = { radius = 0.002, length = 1 }, position = [-0.3, -0.45, 0] },
  { box = [50, 50, 1], position = [0, 0, -0.76], orientation = [1, 0.01, 0, 0] }]
start.joints = [1, 0, 0]
goal.joints = [1, 0, 0])");
    const ArmChecker checker(engine, problem, notes);
    const ArmOracle oracle(problem, 2);
    std::array<int, 2> counts{};
    while (counts[0] + counts[1] < 150) {
        const JointValues from{uniform(random, -7, 7), uniform(random, 0, 0.2), uniform(random, -2.4, 2.4)};
        const JointValues to{from[0] + uniform(random, -1, 1), uniform(random, 0, 0.2),
                             from[2] + uniform(random, -0.6, 0.6)};
        if (oracle.distance_at(from) < 0.01 || !checker.burial_at(from).empty()) continue;
        const bool is_free = checker.is_free(configuration_of(from), configuration_of(to), {2 * checker.slack, 2e-4F});
        const double least = oracle.least_distance(from, to);
        // The oracle's round shapes lie inside the true ones.
        ASSERT_TRUE(is_free ? least > 0 : least < 1.5e-3) << least;
        ++counts.at(is_free ? 1 : 0);
    }
    EXPECT_GT(std::ranges::min(counts), 30);
}

TEST_P(Arms, GoRoundAWallWithEveryPlannerAndRepeatTheirPath) {
    const ArmProblem problem =
        problem_with(six_joints(), std::string(past_a_wall) + "goal.joints = [0.8, -0.5, 1, 0, -0.5, 0]");
    for (const Planner planner : {Planner::tree, Planner::roadmap, Planner::lazy}) {
        const ArmResult result = planned(problem, {.planner = planner, .seconds = 600, .keeps_roads = true});
        ArmOracle(problem, 1).expect_free(result.path);
        EXPECT_EQ(result.found_by, planner_names.at(static_cast<std::size_t>(planner)));
        EXPECT_EQ(result.path.front(), problem.ends[0].joints);
        EXPECT_EQ(result.path.back(), problem.ends[1].joints);
        EXPECT_LE(result.length, result.first_length);
        EXPECT_EQ(planned(problem, {planner, 1, 600}).path, result.path);
        EXPECT_EQ(planned(problem, {.seconds = 600, .known = result.roads}).found_by, "saved");
    }
}

TEST_P(ArmsOnThreads, CarryAPartUprightToAPose) {
    const ArmProblem problem =
        problem_with(six_joints(), std::string(past_a_wall) + R"(upright = { link = "hand", tolerance = 2 }
held = { link = "hand", box = [0.05, 0.05, 0.2], position = [0.12, 0, 0] }
goal = { link = "hand", position = [0.5, 0.4, 0.2], orientation = [0.8, 0, 0, 0.6] })");
    const ArmResult result = planned(problem);
    ArmOracle(problem, 1.1).expect_free(result.path);
    const Pose reached = problem.robot.poses_at(result.path.back())[6];
    EXPECT_LT(
        length(reached.shift - Vec3{0.5, 0.4, 0.2}) + length((reached.rotation * Rotation{0.8, {0, 0, -0.6}}).turn()),
        1e-7);
    for (std::size_t k = 0; k < 50 * (result.path.size() - 1); ++k) {
        JointValues at = result.path[k / 50];
        for (std::size_t j = 0; j < at.size(); ++j)
            at[j] += (result.path[k / 50 + 1][j] - at[j]) * static_cast<double>(k % 50) / 50;
        ASSERT_GE(problem.robot.poses_at(at)[6].rotation({0, 0, 1})[2], std::cos(2 * radians_in_degree));
    }
}

TEST_P(ArmsOnThreads, RefuseEndsByName) {
    for (const auto& [keys, said] : std::vector<std::pair<std::string, std::string>>{
             {"goal.joints = [0, -0.5, 1, 0, -0.5, 0]",
              "p.toml:4: the goal collides: the link 'hand' touches obstacles[0]"},
             {"goal.joints = [1, 0.6, 2.4, 0, 0, 0]", "touches the link 'base'"},
             {"goal.joints = [1, 0, 3.1, 0, 0, 0]", "the goal is outside the limits of the joint 'lower'"},
             {"goal.joints = [1, 0]", "the goal has 2 values, and the robot 6 joints"},
             {"goal = { link = 'hand', position = [0, -1, 0.3] }", "the link 'hand' came no nearer than 0.2 m"},
             {"goal = { link = 'hand', position = [0.6, 0, 0.3] }", "the goal is reached in no way that is free"},
             {"goal = { link = 'hnad', position = [0, 0, 0] }", "the nearest is 'hand'"},
             {"upright.link = 'hand'\ngoal.joints = [1, 0, 0, 0, 0.5, 0]",
              "the link 'hand' is 28.6 degrees from upright"}})
        EXPECT_THAT(refusal_of([&, &keys = keys] { planned(problem_with(six_joints(), past_a_wall + keys)); }),
                    testing::HasSubstr(said));
    EXPECT_THAT(refusal_of([&] {
                    planned(problem_with(six_joints(),
                                         "obstacles = [{ sphere = 1e-4, position = [0.2, 0, 0.3] }]\nstart.joints = "
                                         "[0, 0, 0, 0, 0, 0]\ngoal.joints = [1, 0, 0, 0, 0, 0]"));
                }),
                testing::HasSubstr("the link 'upper'"));
}

TEST_P(ArmsOnThreads, TurnAnEndlessJointTheShortWayUnlessThatIsBlocked) {
    const std::string urdf = urdf_robot(urdf_link("a", "base", "continuous", "<axis xyz='0 0 1'/>",
                                                  urdf_shape("box size='1 0.1 0.1'", "xyz='0.5 0 0'")));
    const std::string ends = "start.joints = [2.5]\ngoal.joints = [-2.5]\n";
    EXPECT_NEAR(planned(problem_with(urdf, ends)).path.back()[0], 2 * std::numbers::pi - 2.5, 1e-12);
    EXPECT_NEAR(
        planned(problem_with(urdf, ends + "obstacles = [{ sphere = 0.1, position = [-0.8, 0, 0] }]")).path.back()[0],
        -2.5, 1e-12);
}

TEST_P(ArmsOnThreads, DriveACartWithALadderThroughADoor) {
    const ArmProblem problem = problem_with(
        urdf_robot(urdf_link("cart", "base", "planar", "<axis xyz='0 0 1'/>", urdf_shape("box size='0.4 1.5 0.3'"))),
        R"(
obstacles = [{ box = [0.1, 4, 1], position = [0, 2.3, 0] }, { box = [0.1, 4, 1], position = [0, -2.3, 0] }]
limits."cart.y" = [-3, 3]
start.joints = [-2, 1, 0]
goal.joints = [2, 1, 0])");
    const ArmResult result = planned(problem);
    ArmOracle(problem, 1).expect_free(result.path);
    EXPECT_TRUE(std::ranges::all_of(result.path, [](const JointValues& row) { return std::abs(row[1]) <= 3; }));
}

TEST_P(ArmsOnThreads, TakeHugeLimitsForNone) {
    const ArmProblem problem = problem_with(
        urdf_robot(urdf_link("x", "base", "prismatic", urdf_limits(-1e16, 1e16)) +
                   urdf_link("y", "x", "prismatic", "<axis xyz='0 1 0'/>" + urdf_limits(-999, 999)) +
                   urdf_link("a", "y", "revolute", urdf_limits(-1e16, 1e16), urdf_shape("box size='0.2 0.2 0.2'"))),
        "obstacles = [{ box = [0.1, 2, 1] }]\nstart.joints = [-0.151, 0, 0]\ngoal.joints = [1, 0, 1]");
    const ArmResult result = planned(problem);
    ArmOracle(problem, 1).expect_free(result.path);
    // It stays within its own girth of the obstacle and its ends.
    for (const JointValues& row : result.path) EXPECT_LT(std::max(std::abs(row[0]), std::abs(row[1])), 1.4);
}

TEST_P(ArmsOnThreads, PlanForFortyJoints) {
    std::string links;
    for (int k = 0; k < 40; ++k)
        links += urdf_link(
            fmt::format("l{}", k), k == 0 ? "base" : fmt::format("l{}", k - 1), "revolute",
            fmt::format("<origin xyz='0.05 0 0'/><axis xyz='0 {} {}'/>", k % 2, 1 - k % 2) + urdf_limits(-1, 1),
            urdf_shape("box size='0.03 0.02 0.02'", "xyz='0.025 0 0'"));
    const std::vector<int> rest(39);
    const ArmProblem problem =
        problem_with(urdf_robot(links), fmt::format("obstacles = [{{ box = [1.5, 0.1, 1], position = [1.5, 0, 0] "
                                                    "}}]\nstart.joints = [-0.6, {0}]\ngoal.joints = [0.6, {0}]",
                                                    fmt::join(rest, ", ")));
    const ArmResult result = planned(problem);
    const ArmOracle oracle(problem, 2);
    EXPECT_EQ(result.found_by, "tree");
    for (std::size_t k = 1; k < result.path.size(); ++k) {
        JointValues middle = result.path[k];
        for (std::size_t j = 0; j < middle.size(); ++j) middle[j] = (middle[j] + result.path[k - 1][j]) / 2;
        EXPECT_GT(oracle.distance_at(middle), 0);
    }
}

TEST_P(ArmsOnThreads, WorkOutWhichLinksAlwaysOrNeverMeet) {
    const auto turning = [](const char* at) { return fmt::format("<origin xyz='{}'/><axis xyz='0 0 1'/>", at); };
    const std::string ball = urdf_shape("sphere radius='0.1'");
    // The base and b share a place, and c is above both. Only d swings into them.
    const ArmResult result = planned(problem_with(
        urdf_robot(urdf_link("a", "base", "continuous", turning("0 0 0"), ball) +
                       urdf_link("b", "a", "continuous", turning("0 0 0"), ball) +
                       urdf_link("c", "b", "continuous", turning("0 0 2"), ball) +
                       urdf_link("d", "c", "continuous", "", urdf_shape("sphere radius='0.1'", "xyz='0 2 0'")),
                   ball),
        "start.joints = [0, 0, 0, 0]\ngoal.joints = [1, 1, 1, 1]"));
    EXPECT_THAT(notes, testing::ElementsAre(testing::EndsWith("through each other: base and b")));
    EXPECT_EQ(result.link_pairs, 3U);
}

TEST_P(ArmsOnThreads, KeepTimedPathsFreeAndWithinTheirLimits) {
    const ArmProblem problem =
        problem_with(six_joints(), std::string(past_a_wall) +
                                       "acceleration = [3, 1, 3, 3, 3, 3]\nvia = [{ joints = [0.8, -0.5, 1, 0, -0.5, "
                                       "0] }]\ngoal.joints = [-0.5, 0, 0, 2, 0, 0]");
    const ArmResult result = planned(problem, {.is_timed = true});
    ArmOracle(problem, 1).expect_free(result.path);
    EXPECT_EQ(std::ranges::count(result.path, problem.ends[1].joints), 1);
    double most = 0;
    for (std::size_t j = 0; j < 6; ++j) {
        double last = 0;
        for (std::size_t k = 1; k <= result.path.size(); ++k) {
            const std::size_t next = std::min(k, result.path.size() - 1);
            const double speed =
                k == next ? (result.path[k][j] - result.path[k - 1][j]) / (result.times[k] - result.times[k - 1]) : 0;
            const double span = (result.times[next] - result.times[k < 2 ? 0 : k - 2]) / 2;
            ASSERT_LE(std::abs(speed), 1 + 1e-9);
            ASSERT_LE(std::abs(speed - std::exchange(last, speed)) / span, problem.accelerations[j] * (1 + 1e-6)) << k;
            most = std::max(most, std::abs(speed));
        }
    }
    EXPECT_NEAR(most, 1, 1e-9);
}

TEST(Trajectories, TakeTheTimeOfATrapezoidAndStopAtCornersThatCannotBeCut) {
    RobotModel robot;
    robot.variables.resize(2, {.name = "", .origin = {}, .top_speed = 0.5});
    const auto duration_of = [&](const std::vector<JointValues>& path, bool may_cut) {
        return trajectory_along(path, robot, {2, 2}, [&](const auto&, const auto&) { return may_cut; }).times.back();
    };
    EXPECT_NEAR(duration_of({{0, 0}, {1, 0}}, true), 2.25, 1e-12);
    EXPECT_NEAR(duration_of({{0, 0}, {1, 0}, {1, 0}, {1, 1}}, false), 4.5, 1e-12);
    EXPECT_NEAR(duration_of({{0, 0}, {1, 0}, {1, 1}}, true), 4.25, 1e-12);
    EXPECT_NEAR(duration_of({{0, 0}, {0.3, 0}, {1, 0}}, true), 2.25, 1e-12);
}

TALUS_RUN_IN(Arms, collide::all_engines());
TALUS_RUN_IN(ArmsOnThreads, host_mode());

}  // namespace
}  // namespace talus
