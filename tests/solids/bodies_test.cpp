// Exact bodies against each other, against walls and on joints.
#include "tests/bench/pile.hpp"
#include "tests/solids/solids.hpp"

namespace talus {
namespace {

using std::numbers::pi;

class Bodies : public SolidTest {};

// Each with the height that its centre rests at.
const std::vector<std::pair<std::string, double>> every_shape{
    {"box = [0.2, 0.3, 0.1]", 0.05},
    {"sphere = 0.07", 0.07},
    {"capsule = { radius = 0.04, length = 0.2 }, orientation = [0.70710678, 0.70710678, 0, 0]", 0.04},
    {"mesh = 'shipped:block.obj'", 0.0805},
    {"mesh = 'shipped:cross.obj', scale = 0.08, resolution = 24", 0.12}};

TEST_P(Bodies, EveryShapeRestsOnEveryWallAndEveryFlatBody) {
    const std::vector<std::string> supports{
        R"(walls = [{ material = 'wood', plane = { point = [0, 0, 0], normal = [0, 0, 1] } }]
bodies = [)",
        R"(walls = [{ material = 'wood', tank = { min = [-1, -1, 0], max = [1, 1, 1] } }]
bodies = [)",
        R"(walls = [{ material = 'wood', cylinder = { ends = [[0, 0, -1], [0, 0, 0]], radius = 0.5 } }]
bodies = [)",
        R"(walls = [{ material = 'wood', mesh = 'shipped:block.obj', scale = 5, position = [0, 0, -0.805] }]
bodies = [)",
        R"(bodies = [{ material = 'wood', box = [1, 1, 1], position = [0, 0, -0.5], fixed = true },)",
        R"(bodies = [{ material = 'wood', mesh = 'shipped:block.obj', scale = 5, position = [0, 0, -0.805], fixed = true },)",
        R"(bodies = [{ material = 'wood', mesh = 'shipped:cross.obj', resolution = 24, position = [0, 0, -1.5], fixed = true },)"};
    for (const std::string& support : supports) {
        for (const auto& [shape, height] : every_shape) {
            const double origin = shape.find("block") != std::string::npos ? 0 : height;
            const BodyView body = after(0.12,
                                        fmt::format("{} {{ material = 'wood', {}, position = [0.01, 0.02, {}] }}]",
                                                    support, shape, origin + 0.002),
                                        {"rigid.substeps=2", "time.step=2e-3"})
                                      ->bodies()
                                      .back();
            EXPECT_THAT(body.pose.shift, IsWithin(3e-4, Vec3{0.01, 0.02, height})) << support << shape;
            EXPECT_LT(length(body.velocity), 2e-3) << support << shape;
        }
    }
}

TEST_P(Bodies, ImpactsKeepMomentumAndGainNoEnergy) {
    std::mt19937 random(3);
    const auto any = [&](double most) {
        return fmt::format("[{}, {}, {}]", uniform(random, -most, most), uniform(random, -most, most),
                           uniform(random, -most, most));
    };
    for (std::size_t a = 0; a < every_shape.size(); ++a) {
        for (std::size_t b = a; b < every_shape.size(); ++b) {
            const auto engine = after(
                0,
                fmt::format(
                    R"(bodies = [{{ material = 'wood', {}, position = [-0.26, 0, 0], velocity = [2, 0, 0], spin = {}, tumble = {} }},
 {{ material = 'wood', {}, position = [0.26, 0.01, 0], velocity = [-2, 0, 0], spin = {}, tumble = {} }}]
probes = [{{ name = 'E', energy = 'total' }}])",
                    every_shape[a].first, any(3), a, every_shape[b].first, any(3), 9 + b),
                {in_space, "materials.wood.restitution=0.5", "rigid.substeps=2", "time.step=1e-3"});
            const Wrench before = momentum_of(*engine);
            engine->advance_to(160);
            const std::vector<ProbeRow> rows = engine->take_probe_rows();
            SCOPED_TRACE(every_shape[a].first + every_shape[b].first);
            EXPECT_THAT(momentum_of(*engine).force, IsWithin(1e-4, before.force));
            EXPECT_THAT(momentum_of(*engine).torque, IsWithin(0.02, before.torque));
            EXPECT_LT(rows.back()[1], 0.99 * rows[0][1]);
        }
    }
}

TEST_P(Bodies, ASphereReboundsWithItsRestitutionAndRollsAtFiveSevenths) {
    for (const double restitution : {0.3, 0.9}) {
        const auto engine = after(
            0.05, "bodies = [{ material = 'wood', sphere = 0.05, position = [0, 0, 0.1], velocity = [0, 0, -2] }]",
            {in_space, on_a_floor, fmt::format("materials.wood.restitution={}", restitution)});
        EXPECT_NEAR(engine->bodies()[0].velocity[2], 2 * restitution, 0.01);
    }
    const BodyView ball =
        after(0.2, "bodies = [{ material = 'wood', sphere = 0.05, position = [0, 0, 0.05], velocity = [1, 0, 0] }]",
              {on_a_floor})
            ->bodies()[0];
    EXPECT_NEAR(ball.velocity[0], 5.0 / 7, 2e-3);
    EXPECT_NEAR(ball.spin[1] * 0.05, 5.0 / 7, 2e-3);
}

TEST_P(Bodies, RollingFrictionHoldsABallOnASlope) {
    for (const double slope : {0.09, 0.12}) {
        const BodyView ball = after(0.2, "bodies = [{ material = 'wood', sphere = 0.02, position = [0, 0, 0.02] }]",
                                    {on_a_floor, "materials.wood.rolling_friction=0.1",
                                     fmt::format("world.gravity=[{},0,-10]", 10 * slope)})
                                  ->bodies()[0];
        EXPECT_NEAR(ball.pose.shift[0], 5.0 / 7 * 10 * std::max(slope - 0.1, 0.0) * 0.02, 5e-5);
    }
}

TEST_P(Bodies, ABoxSlidesOverTheSeamsBetweenOthers) {
    const BodyView box =
        after(
            0.5,
            R"(bodies = [{ material = 'wood', box = [0.2, 0.2, 0.2], position = [0, 0, -0.1], fixed = true, repeat = [8, 1, 1], pitch = [0.2, 0, 0] },
 { material = 'wood', box = [0.1, 0.1, 0.1], position = [0, 0, 0.05], velocity = [2, 0, 0] }])",
            {"materials.wood.friction=0.05"})
            ->bodies()
            .back();
    EXPECT_THAT(box.velocity, IsWithin(0.01, Vec3{2 - 0.05 * 9.81 * 0.5, 0, 0}));
}

TEST_P(Bodies, AFastOneDoesNotPassAThinWall) {
    const auto engine =
        after(0.02,
              "bodies = [{ material = 'wood', box = [0.02, 0.02, 0.02], position = [0, 0, 1], velocity = [0, 0, -200], "
              "tumble = 1 }]\n"
              "walls = [{ material = 'wood', tank = { min = [-1.9, -1.9, 0], max = [1.9, 1.9, 1.9] } }]",
              {"time.step=1e-3"});
    EXPECT_GT(engine->bodies().at(0).pose.shift[2], 0);
}

TEST_P(Bodies, MovingWallsCarryThem) {
    const std::string box = "bodies = [{ material = 'wood', box = [0.1, 0.1, 0.1], position = [0, 0, 0.05] }]";
    EXPECT_THAT(after(0.2, box, {on_a_floor, "walls.0.motion={surface_velocity=[0.3,0,0]}"})->bodies()[0].velocity,
                IsWithin(1e-3, Vec3{0.3, 0, 0}));
    EXPECT_THAT(after(0.2, box, {on_a_floor, "walls.0.motion={velocity=[0,0.2,0.1]}"})->bodies()[0].velocity,
                IsWithin(1e-3, Vec3{0, 0.2, 0.1}));
    EXPECT_THAT(after(0.2, box, {on_a_floor, "walls.0.motion={spin=[0,0,2]}"})->bodies()[0].spin,
                IsWithin(1e-2, Vec3{0, 0, 2}));
}

TEST_P(Bodies, AWallFeelsTheirWeightAndAServoPressesThem) {
    const auto engine = after(0.4, R"(bodies = [{ material = 'wood', box = [0.1, 0.1, 0.1], position = [0, 0, 0.05] }]
walls = [{ name = 'floor', material = 'wood', plane = { point = [0, 0, 0], normal = [0, 0, 1] } },
 { material = 'wood', plane = { point = [0, 0, 0.101], normal = [0, 0, -1] }, motion = { force = 20, direction = [0, 0, -1], max_speed = 0.05 } }]
probes = [{ name = 'load', wall_force = 'floor' }])");
    EXPECT_NEAR(mean_of(engine->take_probe_rows(), 3, 0.3), -(20 + 0.5 * 9.81), 0.25);
}

TEST_P(Bodies, TheySleepAndWake) {
    const auto engine = after(
        0.7,
        R"(bodies = [{ material = 'wood', box = [0.2, 0.2, 0.2], position = [0, 0, 0.1], repeat = [2, 1, 2], pitch = [1, 0, 0.2] },
 { material = 'wood', sphere = 0.1, position = [0, -1.1, 0.1], velocity = [0, 1, 0], spin = [-10, 0, 0] }])",
        {on_a_floor, "rigid.substeps=4"});
    EXPECT_EQ(engine->solvers().rigid->totals().asleep, 4);
    engine->advance_to(engine->steps_in(0.95));
    const std::vector<BodyView> bodies = engine->bodies();
    EXPECT_TRUE(!bodies[0].asleep && bodies[1].asleep && !bodies[2].asleep && bodies[3].asleep);
    EXPECT_GT(bodies[0].pose.shift[1], 1e-4);
    engine->set_gravity({0, 0, 1});
    engine->advance_to(engine->steps() + 1);
    EXPECT_EQ(engine->solvers().rigid->totals().asleep, 0);
}

TEST_P(Bodies, TheyMeetAcrossAPeriodicFace) {
    const auto engine = after(
        0.2, R"(bodies = [{ material = 'wood', box = [0.1, 0.1, 0.1], position = [1.85, 0, 0], velocity = [1, 0, 0] },
 { material = 'wood', box = [0.1, 0.1, 0.1], position = [-1.98, 0, 0] }])",
        {in_space, "world.periodic=['x']"});
    for (const BodyView& body : engine->bodies()) EXPECT_THAT(body.velocity, IsWithin(0.01, Vec3{0.5, 0, 0}));
}

TEST_P(Bodies, ThoseThatStartOverlappedPartGentlyWithAWarning) {
    for (const char* shape : {"convex", "particles"}) {
        for (const double apart : {0.0, 0.03, 0.09}) {
            Notes notes;
            Scene scene = scene_with(fmt::format("bodies = [{{ material = 'wood', shape = '{}', box = [0.1, 0.1, 0.1], "
                                                 "position = [0, 0, 0], repeat = [2, 1, 1], pitch = [{}, 0, 0] }}]",
                                                 shape, apart),
                                     {in_space, "materials.wood.young=1e4", "time.step=2e-3"}, notes);
            Engine engine(std::move(scene), GetParam().request, notes);
            EXPECT_THAT(notes, testing::Contains(testing::HasSubstr("with an overlap")));
            engine.advance_to(400);
            const std::vector<BodyView> bodies = engine.bodies();
            EXPECT_LT(0.1 * overlap_of_cubes({bodies[0].pose.rotation, bodies[0].pose.shift * 10},
                                             {bodies[1].pose.rotation, bodies[1].pose.shift * 10}),
                      1e-3)
                << shape << apart;
            EXPECT_LT(length(bodies[0].velocity - bodies[1].velocity), 0.2) << shape << apart;
        }
    }
}

TEST_P(Bodies, APileHasNoOverlapsByBruteForce) {
    for (const char* solver : {"rigid.solver=gauss-seidel", "rigid.solver=jacobi"}) {
        const auto engine = start(pile_of_boxes(6, {solver, "bodies.0.repeat.2=4", "rigid.substeps=6"}));
        engine->advance_to(150);
        const std::vector<Pose> poses = poses_in(*engine);
        ASSERT_EQ(poses.size(), 144);
        EXPECT_LT(overlaps_of_cubes(poses).deepest, 0.02) << solver;
        EXPECT_LT(std::ranges::max(poses, {}, [](const Pose& pose) { return pose.shift[2]; }).shift[2], 6) << solver;
    }
}

TEST_P(Bodies, APendulumHasItsPeriodAndItsPull) {
    for (const char* joint : {"type = 'ball'", "type = 'hinge', axis = [0, 1, 0]"}) {
        const double inertia = 0.25 + 0.4 * 0.01;
        const double period = 2 * pi * std::sqrt(inertia / (9.81 * 0.5));
        const auto engine = after(
            period / 2,
            fmt::format(
                R"(bodies = [{{ name = 'bob', material = 'wood', sphere = 0.1, position = [0, 0, -0.5], velocity = [0.05, 0, 0], spin = [0, -0.1, 0] }}]
joints = [{{ name = 'pivot', {}, body = 'bob', anchor = [0, 0, 0] }}]
probes = [{{ name = 'pull', joint_force = 'pivot' }}])",
                joint),
            {"rigid.substeps=2"});
        const BodyView bob = engine->bodies()[0];
        EXPECT_THAT(bob.pose.shift, IsWithin(1e-4, Vec3{0, 0, -0.5})) << joint;
        EXPECT_THAT(bob.velocity, IsWithin(5e-4, Vec3{-0.05, 0, 0})) << joint;
        EXPECT_NEAR(engine->take_probe_rows().back()[3] / (bob.mass * 9.81), 1, 0.005) << joint;
    }
}

TEST_P(Bodies, MotorsKeepTheirSpeedOrTheirLimit) {
    const auto row_of = [](const std::string& joint) {
        return after(0.2,
                     fmt::format(
                         R"(bodies = [{{ name = 'a', material = 'wood', box = [0.2, 0.2, 0.2], position = [0, 0, 0] }}]
joints = [{{ name = 'j', body = 'a', {} }}]
probes = [{{ name = 'travel', joint_travel = 'j' }}, {{ name = 'v', body_velocity = 'a' }}, {{ name = 'w', body_spin = 'a' }}])",
                         joint),
                     {"time.probe_every=0.1"})
            ->take_probe_rows()
            .back();
    };
    EXPECT_NEAR(row_of("type = 'hinge', axis = [1, 0, 0], motor_speed = 50")[1], 10, 0.05);
    EXPECT_NEAR(row_of("type = 'hinge', axis = [0, 0, 1], motor_speed = 50, motor_limit = 1")[7], 0.2 / (4 * 0.04 / 6),
                0.01);
    EXPECT_NEAR(row_of("type = 'slider', axis = [0, 0, 1], motor_speed = 0.5")[1], 0.1, 1e-3);
    EXPECT_NEAR(row_of("type = 'slider', axis = [0, 0, 1], motor_speed = 0, motor_limit = 20")[4], (5 - 9.81) * 0.2,
                1e-3);
    const ProbeRow sliding = row_of("type = 'slider', axis = [0.6, 0, 0.8], anchor = [0.5, 0.5, 0]");
    EXPECT_THAT((Vec3{sliding[2], sliding[3], sliding[4]}), IsWithin(1e-3, Vec3{0.6, 0, 0.8} * (-0.8 * 9.81 * 0.2)));
    EXPECT_LT(std::hypot(sliding[5], sliding[6], sliding[7]), 1e-3);
}

TEST_P(Bodies, AChainStaysJoinedAndAMotorTurnsBothWays) {
    std::string keys = "probes = [{ name = 'E', energy = 'total' }]\n";
    for (int k = 0; k < 8; ++k)
        keys += fmt::format(
            "[[bodies]]\nname = 'b{}'\nmaterial = 'wood'\nbox = [0.1, 0.04, 0.04]\nposition = [{}, 0, "
            "0]\n[[joints]]\ntype = 'ball'\nbody = 'b{}'\nanchor = [{}, 0, 0]\n{}\n",
            k, 0.05 + 0.1 * k, k, 0.1 * k, k > 0 ? fmt::format("to = 'b{}'", k - 1) : "");
    Vec3 end{};
    const auto chain = after(0.38, keys);
    // Of the 2.5 J that it can gain by falling, none is made or lost, to 1%.
    for (const ProbeRow& row : chain->take_probe_rows()) EXPECT_THAT(row[1], testing::DoubleNear(0, 0.025));
    for (const BodyView& link : chain->bodies()) {
        EXPECT_THAT(link.pose({-0.05, 0, 0}), IsWithin(2e-4, end));
        end = link.pose({0.05, 0, 0});
    }
    EXPECT_LT(end[2], -0.5);
    const auto pair =
        after(
            0.05,
            R"(bodies = [{ name = 'a', material = 'wood', sphere = 0.1, position = [0, 0, 0] }, { name = 'b', material = 'wood', sphere = 0.1, position = [0, 0, 0.1] }]
joints = [{ type = 'hinge', body = 'a', to = 'b', axis = [0, 0, 1], motor_speed = 2 }])",
            {in_space})
            ->bodies();
    EXPECT_THAT(pair[0].spin, IsWithin(1e-4, Vec3{0, 0, 1}));
    EXPECT_THAT(pair[1].spin, IsWithin(1e-4, Vec3{0, 0, -1}));
}

TALUS_RUN_IN(Bodies, main_variants());

}  // namespace
}  // namespace talus
