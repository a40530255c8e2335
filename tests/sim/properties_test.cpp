// What the solver promises beyond its law: the same bits, precision anywhere, exits, walls, blow-ups.
#include <gmock/gmock.h>

#include "sim/scene/write_scene.hpp"
#include "tests/support/scenes.hpp"

namespace talus {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Solver : public EachVariant {
protected:
    static std::vector<Sphere> run(Scene scene, double seconds) {
        const auto engine = start(std::move(scene));
        engine->advance_to(engine->steps_in(seconds));
        return spheres_of(*engine);
    }
};

// Enough spheres for the work to be split among threads.
Scene wide_scene() {
    Scene scene = tumbling_scene();
    scene.world.box.max[1] = std::get<Tank>(scene.walls[0].shape).box.max[1] = 0.48;
    auto& fill = std::get<FilledSpheres>(scene.particles[0].source);
    std::get<Box>(fill.region).max[1] = 0.48;
    fill.count = 6000;
    FilledSpheres boulders{fill.region, {0.003, 0.004}, 40, 2, {0, 0, -0.5}};
    scene.particles.push_back({1, false, boulders, {}});
    return scene;
}

TEST_P(Solver, GivesTheSameBitsWhateverTheThreadsGridMemoryOrOutput) {
    const auto bits_with = [](const ExecutionRequest& request, std::int64_t every, const Scene& scene = wide_scene()) {
        const auto engine = talus::start(scene, request);
        for (std::int64_t step = 0; step < 300; step += every) {
            engine->advance_to(step);
            engine->frame();
            census_of(engine->solvers());
        }
        engine->advance_to(300);
        return bits_of(engine->frame());
    };
    ExecutionRequest request = GetParam().request;
    const std::string expected = bits_with(request, 300);
    EXPECT_TRUE(bits_with(request, 13) == expected);
    EXPECT_TRUE(bits_with(request, 300, scene_from(scene_to_toml(start(wide_scene())->scene()))) == expected);
    for (const auto& [threads, grid, memory] : {std::tuple{1U, GridBuild::cells, MemoryStrategy::shared},
                                                {5U, GridBuild::linked, MemoryStrategy::copy},
                                                {3U, GridBuild::sorted, MemoryStrategy::copy}}) {
        request.threads = threads;
        request.grid = grid;
        request.memory = memory;
        EXPECT_TRUE(bits_with(request, 300) == expected) << threads << " threads";
    }
}

TEST_P(Solver, WaitsOnceInAStepAndCopiesOnlyWhatBouldersTouch) {
    const auto engine = start(wide_scene());
    const bool copies = engine->execution().executor.memory == MemoryStrategy::copy;
    int quiet_steps = 0;
    for (std::int64_t step = 1; step <= 60; ++step) {
        const std::uint64_t rebuilds = rebuilds_of(engine->solvers());
        const ExecutorCounters before = engine->counters();
        engine->advance_to(step);
        // The first two steps run different graphs, which each allocate pinned memory and wait for that.
        if (rebuilds_of(engine->solvers()) > rebuilds || (copies && step <= 2)) continue;
        ++quiet_steps;
        EXPECT_EQ(engine->counters().waits - before.waits, GetParam().request.mode == Mode::host ? 0 : 1);
        EXPECT_LT(engine->counters().bytes_copied - before.bytes_copied, 6000 * 48 / 4);
    }
    EXPECT_GT(quiet_steps, 40);
    EXPECT_EQ(engine->counters().bytes_copied > 0, copies);
}

TEST_P(Solver, CollidesAHundredMetresOutAsAtTheOrigin) {
    const auto outcome = [](double offset) {
        Scene scene = empty_cube(101);
        scene.world.box.min = {-1, -1, -1};
        scene.time.step = 1e-6;
        // The wall is tilted, and its own point is at the origin.
        scene.walls.push_back({"", 0, Plane{{0, 0, 0}, {0, -std::sqrt(0.5), std::sqrt(0.5)}}, {}, {}});
        const Vec3 at{offset, offset, offset + 0.0008};
        add_spheres(scene,
                    {{at, {0.3, 0.05, -0.05}, {}, 5e-4}, {at + Vec3{0.0011, 0, 0.0003}, {-0.2, 0, 0}, {}, 5e-4}});
        return run(scene, 0.002);
    };
    const std::vector<Sphere> near = outcome(0);
    const std::vector<Sphere> far = outcome(100);
    EXPECT_GT(length(near[0].spin), 10);
    for (std::size_t i = 0; i < 2; ++i) {
        EXPECT_LT(length(far[i].velocity - near[i].velocity), 2e-5);
        EXPECT_LT(length(far[i].position - Vec3{100, 100, 100} - near[i].position), 1e-7);
    }
}

TEST_P(Solver, KeepsCreepFarBelowAQuantumAStep) {
    Scene scene = empty_cube(200);
    scene.time.step = 1e-6;
    add_spheres(scene, {{{100, 100, 100}, {1e-8, -3e-8, 0}, {}, 1e-3}, {{1, 1, 1}, {}, {}, 0.1}});
    const Vec3 moved = run(scene, 2e-3)[0].position - Vec3{100, 100, 100};
    EXPECT_NEAR(moved[0], 2e-11, 1e-13);
    EXPECT_NEAR(moved[1], -6e-11, 1e-13);
}

TEST_P(Solver, KeepsGravityThatIsBelowTheRoundingOfTheVelocity) {
    Scene scene = empty_cube(1);
    scene.world.gravity = {0, 0, -9.81};
    scene.time.step = 1e-8;
    add_spheres(scene, {{{0.5, 0.5, 0.5}, {0, 0, -5}, {}, 1e-3}});
    EXPECT_NEAR(run(scene, 3e-5)[0].velocity[2] + 5, -9.81 * 3e-5, 0.01 * 9.81 * 3e-5);
}

TEST_P(Solver, FollowsAParabolaRoundAPeriodicWorld) {
    Scene scene = empty_cube(0.0371);
    scene.world.periodic = {true, true, true};
    scene.world.gravity = {0, 0, -9.81};
    scene.time.step = 5e-5;
    add_spheres(scene, {{{0.01, 0.01, 0.01}, {3, -2, 0}, {0, 5, 0}, 0.004}});
    const Sphere end = run(scene, 0.1)[0];
    EXPECT_LT(length(end.position - scene.world.wrap({0.31, -0.19, 0.01 - 9.81 * 0.005})), 1e-7);
    EXPECT_LT(length(end.velocity - Vec3{3, -2, -0.981}), 1e-6);
    EXPECT_EQ(end.spin, (Vec3{0, 5, 0}));
}

TEST_P(Solver, RemovesASphereAtTheStepItLeavesAndKeepsTheOtherIds) {
    Scene scene = empty_cube(0.1);
    scene.time.step = 1e-5;
    add_spheres(scene, {{{0.001005, 0.05, 0.02}, {-1, 0, 0}, {}, 1e-3},
                        {{0.05, 0.05, 0.05}, {0, 0.1, 0}, {}, 1e-3},
                        {{0.05, 0.02, 0.097995}, {0, 0, 1}, {}, 0.01}});
    const auto engine = start(scene);
    for (const auto& [step, ids] : {std::pair<int, std::vector<std::uint32_t>>{100, {0, 1, 2}},
                                    {101, {1, 2}},
                                    {200, {1, 2}},
                                    {201, {1}},
                                    {3000, {1}}}) {
        engine->advance_to(step);
        EXPECT_EQ(engine->frame().ids, ids) << step;
        EXPECT_EQ(census_of(engine->solvers()).spheres, ids.size());
    }
}

TEST_P(Solver, GoesOnWhenEverySphereOfAClassOrOfTheSceneHasLeft) {
    Scene scene = tumbling_scene();
    scene.walls[0].until = scene.walls[1].until = 0.001;
    scene.particles.pop_back();
    scene.world.gravity = {0, 0, -1000};
    EXPECT_TRUE(run(scene, 0.012).empty());
}

TEST_P(Solver, ConservesMomentumAcrossTheSplit) {
    Scene scene = tumbling_scene();
    scene.walls.clear();
    scene.particles.pop_back();
    scene.materials[1].density = 2500;
    scene.world = {{{-1, 0, -1}, {1, 0.024, 1}}, {false, true, false}, {}};
    const auto momentum = [&](double seconds) {
        Vec3 sum{};
        for (const Sphere& sphere : run(scene, seconds)) sum = sum + sphere.velocity * std::pow(sphere.radius, 3);
        return sum;
    };
    EXPECT_LT(length(momentum(0.005) - momentum(0)), 1e-6 * length(momentum(0)));
}

TEST_P(Solver, BouncesOnceOffEachSideRimAndOuterEdgeOfATank) {
    Scene scene = empty_cube(1);
    scene.materials[0].friction = 0;
    scene.walls.push_back({"", 0, Tank{{{0.4, 0.4, 0.4}, {0.6, 0.6, 0.6}}}, {}, {}});
    const double d = std::sqrt(0.5);
    const double t = std::sqrt(1.0 / 3);
    const std::vector<std::pair<Vec3, Vec3>> spots{
        {{0.4, 0.5, 0.5}, {1, 0, 0}},  {{0.4, 0.45, 0.5}, {-1, 0, 0}}, {{0.5, 0.6, 0.5}, {0, -1, 0}},
        {{0.5, 0.5, 0.4}, {0, 0, 1}},  {{0.5, 0.45, 0.4}, {0, 0, -1}}, {{0.6, 0.5, 0.6}, {0, 0, 1}},
        {{0.5, 0.4, 0.6}, {0, d, d}},  {{0.6, 0.6, 0.5}, {d, d, 0}},   {{0.4, 0.4, 0.4}, {-t, -t, -t}},
        {{0.4, 0.6, 0.6}, {-t, t, t}}, {{0.6, 0.4, 0.6}, {0, 0, 1}}};
    for (const auto& [point, normal] : spots) add_spheres(scene, {{point + normal * 0.0051, normal * -1, {}, 0.005}});
    add_spheres(scene, {{{0.5, 0.5, 0.6}, {0, 0, -1}, {}, 0.005}});
    const std::vector<Sphere> after = run(scene, 0.003);
    for (std::size_t i = 0; i < spots.size(); ++i)
        EXPECT_LT(length(after[i].velocity - spots[i].second * 0.5), 0.005) << i;
    EXPECT_EQ(after.back().velocity, (Vec3{0, 0, -1}));
}

TEST_P(Solver, LetsNoBoulderPressAGrainThroughATank) {
    Scene scene = empty_cube(1);
    scene.time.step = 2e-6;
    scene.walls.push_back({"", 0, Tank{{{0.3, 0.3, 0.5}, {0.7, 0.7, 0.7}}}, {}, {}});
    add_spheres(scene, {{{0.5, 0.5, 0.501}, {}, {}, 0.001}, {{0.5, 0.5, 0.5421}, {0, 0, -2}, {}, 0.04}});
    const std::vector<Sphere> after = run(scene, 0.012);
    ASSERT_EQ(after.size(), 2);
    EXPECT_GT(after[0].position[2], 0.5);
    EXPECT_GT(after[1].velocity[2], 0);
}

TEST_P(Solver, HoldsASphereOnAWallUntilTheWallGoes) {
    Scene scene = empty_cube(1);
    scene.world.gravity = {0, 0, -10};
    scene.time.step = 2e-5;
    scene.walls.push_back({"", 0, Plane{{0, 0, 0.5}, {0, 0, 1}}, 0.05, {}});
    add_spheres(scene, {{{0.2, 0.5, 0.502}, {}, {}, 0.002}, {{0.7, 0.5, 0.506}, {}, {}, 0.006}});
    for (const Sphere& sphere : run(scene, 0.06)) EXPECT_NEAR(sphere.velocity[2], -0.1, 2e-4);
}

TEST_P(Solver, ReportsTheStepTheSphereAndTheCauseOfABlowUp) {
    for (const std::size_t wild : {0, 1}) {
        Scene scene = empty_cube(1000);
        scene.time.step = 1e-5;
        std::vector<Sphere> spheres{{{1, 1, 1}, {}, {}, 1e-3}, {{2, 2, 2}, {}, {}, 1e-2}};
        spheres[wild].velocity = {5000, 0, 0};
        add_spheres(scene, spheres);
        const auto engine = start(scene);
        EXPECT_THAT(
            [&] { engine->advance_to(10); },
            testing::ThrowsMessage<BlowUp>(AllOf(HasSubstr("step 1 "), HasSubstr("sphere " + std::to_string(wild)),
                                                 HasSubstr("5e+03 m/s"), HasSubstr("time.step"))));
    }
}

TALUS_RUN_IN(Solver, all_variants());

}  // namespace
}  // namespace talus
