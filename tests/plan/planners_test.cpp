// Every planner on every engine, with its paths proven again by exact distances.
#include "sim/plan/pose_nodes.hpp"
#include "sim/plan/slide.hpp"
#include "tests/plan/problems.hpp"

namespace talus {
namespace {

using Planners = collide::EachEngine;

TEST_P(Planners, PassAHoleAndRepeatTheirPath) {
    const PlanProblem problem = hole_problem(0.7);
    for (const Planner planner : {Planner::tree, Planner::roadmap, Planner::lazy}) {
        const PlanResult result = plan_path(engine, problem, {planner, 4, 600});
        EXPECT_EQ(result.found_by, planner_names.at(static_cast<std::size_t>(planner)));
        expect_solves(problem, result.path);
        EXPECT_LT(result.length, result.first_length);
        // The stick's middle has at least this far to go, and it need not go much further.
        EXPECT_GT(result.length, 2.06);
        EXPECT_LT(result.length, 3.3);
        EXPECT_EQ(numbers_of(plan_path(engine, problem, {planner, 4, 600}).path), numbers_of(result.path));
        EXPECT_NE(numbers_of(plan_path(engine, problem, {planner, 5, 600}).path), numbers_of(result.path));
    }
}

TEST_P(Planners, CheckFewEdgesWhenLazy) {
    const PlanProblem problem = hole_problem(1.2);
    const PlanResult eager = plan_path(engine, problem, {Planner::roadmap, 1, 600});
    const PlanResult lazy = plan_path(engine, problem, {Planner::lazy, 1, 600});
    EXPECT_LT(4 * lazy.roadmap_edges, eager.roadmap_edges);
    // Both end with the shortest free way through the same graph.
    EXPECT_NEAR(lazy.first_length, eager.first_length, 1e-5);
}

TEST_P(Planners, SearchTheGraphAsFloydAndWarshallDo) {
    constexpr std::uint32_t count = 60;
    PlanProblem problem = hole_problem(0.7);
    problem.ends[1].pose.shift = {-1, -0.5, 0.5};
    const FreeSpace space(engine, problem);
    const auto roads_of = [&](const Roadmap& roadmap, const PoseNodes& nodes) {
        Roads roads{{}, {}, roadmap.edges()};
        for (const Placing& state : nodes.states) roads.poses.push_back(Roads::row_of(space.pose_of(state)));
        return roads;
    };
    PoseNodes sampled(engine, space, {});
    Roadmap first(engine, sampled, 2, false);
    first.grow();
    Roads roads = roads_of(first, sampled);
    ASSERT_GT(roads.poses.size(), count);
    roads.poses.resize(count);
    std::erase_if(roads.edges, [&](const collide::IndexPair& edge) { return edge[0] >= count || random() % 3 > 0; });
    PoseNodes nodes(engine, space, roads);
    Roadmap again(engine, nodes, 2, false);
    std::vector<std::vector<double>> ways(count + 2, std::vector(count + 2, HUGE_VAL));
    for (const auto& [a, b] : again.edges()) ways[a][b] = ways[b][a] = space.distance(nodes.states[a], nodes.states[b]);
    for (const auto& via : ways) {
        for (auto& from : ways) {
            const double there = from[static_cast<std::size_t>(&via - ways.data())];
            for (std::size_t to = 0; to < ways.size(); ++to) from[to] = std::min(from[to], there + via[to]);
        }
    }
    const std::vector<Placing> path = states_along(again.prove_candidate(), nodes.states);
    double sum = 0;
    for (std::size_t k = 1; k < path.size(); ++k) sum += space.distance(path[k - 1], path[k]);
    EXPECT_NEAR(sum, ways[count][count + 1], 1e-5);
}

TEST_P(Planners, AskASavedRoadmapAndDoNotTrustIt) {
    PlanProblem problem = hole_problem(0.7);
    PlanRequest request{.planner = Planner::roadmap, .seconds = 600, .keeps_roads = true};
    request.known = plan_path(engine, problem, request).roads;
    problem.ends[0].pose.shift = {-1.2, -0.5, -0.6};
    const PlanResult again = plan_path(engine, problem, request);
    EXPECT_EQ(again.found_by, "saved");
    EXPECT_EQ(again.poses, request.known.poses.size() + 2);
    expect_solves(problem, again.path);

    problem.obstacles = hole_problem(0.3).obstacles;
    problem.bounds.max[2] = 0.6;
    request.planner = Planner::tree;
    expect_solves(problem, plan_path(engine, problem, request).path);
}

TEST_P(Planners, FindNoWayThroughAHoleThatIsTooSmall) {
    for (const Planner planner : {Planner::tree, Planner::roadmap, Planner::lazy}) {
        const PlanResult result = plan_path(engine, hole_problem(0.19), {planner, 1, 0.2});
        EXPECT_THAT(result.path, testing::IsEmpty());
        EXPECT_GT(result.gap, 0.2);
        EXPECT_LT(result.gap, 2.07);
    }
}

TALUS_RUN_IN(Planners, collide::all_engines());

TEST(Plans, AreTheSameOnAnyNumberOfThreads) {
    for (const Planner planner : {Planner::automatic, Planner::roadmap}) {
        std::set<std::vector<double>> paths;
        for (const unsigned threads : {1U, 2U, 5U})
            paths.insert(
                numbers_of(plan_path(collide::Engine::on_threads(threads), hole_problem(0.6), {planner, 9, 600}).path));
        EXPECT_EQ(paths.size(), 1);
    }
}

TEST(Plans, ThreadATightHoleAtAnyScaleAndPlace) {
    std::uint64_t seed = 0;
    for (const auto& [scale, offset] : {std::pair(1.0, 0.0), {1e-5, 0.0}, {1e5, 0.0}, {1.0, 1e6}}) {
        PlanProblem problem = hole_problem(0.22);
        const auto place = [scale = scale, offset = offset](Vec3& point) {
            point = point * scale + Vec3{offset, 0, -offset};
        };
        // The robot's origin lies outside it.
        for (Vec3& vertex : problem.robot.vertices) vertex = (vertex + Vec3{0.3, 0, 0}) * scale;
        std::ranges::for_each(problem.obstacles[0].mesh.vertices, place);
        for (Vec3* point :
             {&problem.bounds.min, &problem.bounds.max, &problem.ends[0].pose.shift, &problem.ends[1].pose.shift})
            place(*point);
        expect_solves(problem,
                      plan_path(collide::Engine::on_threads(0), problem, {.seed = ++seed, .seconds = 600}).path);
    }
}

TEST(Plans, KeepTheirClearanceAndAPlaneOfBounds) {
    PlanProblem problem = hole_problem(0.5);
    problem.clearance = 0.1;
    problem.bounds.min[2] = problem.bounds.max[2] = problem.ends[1].pose.shift[2] = 0;
    expect_solves(problem, plan_path(collide::Engine::on_threads(0), problem, {.seconds = 600}).path);
}

TEST(Plans, GoStraightWhereTheyCanAndSplitAHalfTurn) {
    PlanProblem problem = hole_problem(0.5);
    const collide::Engine engine = collide::Engine::on_threads(0);
    problem.ends[1] = problem.ends[0];
    EXPECT_EQ(plan_path(engine, problem, {}).path.size(), 2);
    problem.ends[1].pose.shift[1] -= 1;
    EXPECT_NEAR(plan_path(engine, problem, {}).length, 1, 1e-6);
    problem.ends[1].pose.rotation = {0, {1, 0, 0}};
    const std::vector<Pose> path = plan_path(engine, problem, {.seconds = 600}).path;
    expect_solves(problem, path);
    for (std::size_t k = 1; k < path.size(); ++k)
        EXPECT_LT(length((path[k].rotation * path[k - 1].rotation.inverse()).turn()), 3.11);
}

TEST(Plans, OfTheShippedProblemsAreFree) {
    for (const EmbeddedFile& shipped : shipped_problems()) {
        Notes notes;
        const AnyProblem any = read_problem(std::string(shipped.name), notes);
        if (!std::holds_alternative<PlanProblem>(any)) continue;
        const auto& problem = std::get<PlanProblem>(any);
        EXPECT_THAT(notes, testing::IsEmpty());
        const PlanResult result = plan_path(collide::Engine::on_threads(0), problem, {.seconds = 600});
        EXPECT_NE(result.found_by, "straight") << shipped.name;
        expect_solves(problem, result.path);
    }
}

TEST(Slides, FollowAWallToWhereTheTargetIsNearest) {
    const FreeSpace space(collide::Engine::on_threads(1), hole_problem(0.1));
    const SlidPath slide = slide_towards(space, space.ends[0], space.placing_of({{}, {1, -0.8, 0.9}}), 0.02F, 100);
    ASSERT_FALSE(slide.has_arrived || slide.poses.empty());
    const Vec3 end = space.pose_of(slide.poses.back()).shift;
    EXPECT_NEAR(end[0], -0.12, 0.02);
    EXPECT_LT(std::hypot(end[1] + 0.8, end[2] - 0.9), 0.3);
}

}  // namespace
}  // namespace talus
