// Slow spheres take several steps of the clock as one: what that keeps right, and what it leaves the same.
#include <fmt/core.h>

#include "tests/support/scenes.hpp"

namespace talus {
namespace {

// The world is high, so its step is that of a fall at 44 m/s.
const std::string ball_over_floor = R"(
world = { min = [-1, -1, -100], max = [1, 1, 1] }
time.probe_every = 0.00037
materials.glass = { density = 2500, young = 1e8, restitution = 0.7 }
walls = [{ name = "floor", material = "glass", tank = { min = [-1, -1, 0], max = [1, 1, 1] } }]
particles = [{ material = "glass", spheres = [{ position = [0, 0, 0.011], radius = 0.01 }] }]
)";

const double ball_mass = 2500 * 4 * std::numbers::pi / 3 * 1e-6;

Scene ball_with(const std::vector<std::string>& overrides) { return scene_from(ball_over_floor, overrides); }

std::int64_t spared_by(const Engine& engine) { return engine.solvers().grains->steps_spared(); }

class Strides : public EachVariant {};

TEST_P(Strides, AFallIsSeenWhereItIsAtEveryStepOfTheClock) {
    const auto engine =
        start(ball_with({"particles.0.spheres.0.position.2=0.9", "probes=[{name='e', energy='total'}]"}));
    for (std::int64_t step = 1001; step < 1014; ++step) {
        engine->advance_to(step);
        const Sphere ball = spheres_of(*engine)[0];
        EXPECT_NEAR(ball.position[2], 0.9 - 9.81 / 2 * std::pow(engine->time(), 2), 1e-8) << step;
        EXPECT_NEAR(ball.velocity[2], -9.81 * engine->time(), 1e-6) << step;
    }
    EXPECT_GT(spared_by(*engine), 300);
    const std::vector<ProbeRow> rows = engine->take_probe_rows();
    for (const ProbeRow& row : rows) EXPECT_NEAR(row[1], rows[0][1], ball_mass * 9.81 * 2e-7) << row[0];
}

TEST_P(Strides, AReboundIsWithinAPercentAtAnySpeed) {
    for (const double restitution : {0.3, 0.7, 0.95}) {
        for (double speed = 0.003; speed < 1; speed *= 3.1) {
            constexpr double arrival = 0.02;
            const auto engine = finished(start(
                ball_with({"world.gravity=[0,0,0]", fmt::format("time.end={}", arrival + 0.01),
                           fmt::format("materials.glass.restitution={}", restitution),
                           "walls.0.motion={velocity=[40,0,0], from=1}",
                           fmt::format("particles.0.spheres.0={{position=[0,0,{}], velocity=[0,0,{}], radius=0.01}}",
                                       0.01 + speed * arrival, -speed)})));
            EXPECT_NEAR(spheres_of(*engine)[0].velocity[2] / speed / restitution, 1, 0.01) << speed;
            EXPECT_GT(spared_by(*engine), 0) << speed;
        }
    }
}

TEST_P(Strides, AWallThatStartsAtOnceStrikesAsItShould) {
    const auto engine = finished(
        start(ball_with({"world.gravity=[0,0,0]", "time.end=0.052", "walls.0.motion={velocity=[0,0,5], from=0.0503}",
                         "particles.0.spheres.0.position.2=0.0101"})));
    EXPECT_GT(spared_by(*engine), engine->steps() / 4);
    EXPECT_NEAR(spheres_of(*engine)[0].velocity[2], 1.7 * 5, 0.01 * 0.7 * 5);
}

TEST_P(Strides, TheMeanLoadsOnAWallAddUpToTheImpulse) {
    const auto engine = finished(start(ball_with({"time.end=0.2", "probes=[{name='load', wall_force='floor'}]"})));
    EXPECT_GT(spared_by(*engine), engine->steps() / 2);
    const std::vector<ProbeRow> rows = engine->take_probe_rows();
    double impulse = 0;
    for (std::size_t k = 1; k < rows.size(); ++k) impulse -= rows[k][3] * (rows[k][0] - rows[k - 1][0]);
    EXPECT_NEAR(impulse / (ball_mass * 9.81 * rows.back()[0]), 1, 1e-3);
    EXPECT_NEAR(rows.back()[3] / (ball_mass * 9.81), -1, 1e-3);
}

TEST_P(Strides, FrictionHoldsOnASlopeAndAFeedKeepsItsRate) {
    const std::string feed =
        "feeds=[{material='glass', region={min=[0.4,0.4,0.5], max=[0.8,0.8,0.6]}, "
        "radius=0.01, count_rate=200, from=0.25}]";
    const auto engine =
        finished(start(ball_with({"time.end=0.3", "world.gravity=[1,0,-9.81]", "materials.glass.rolling_friction=0.3",
                                  "particles.0.spheres.0.position.2=0.01", feed})));
    EXPECT_GT(spared_by(*engine), engine->steps() / 3);
    EXPECT_LT(std::abs(spheres_of(*engine)[0].position[0]), 1e-4);
    EXPECT_EQ(spheres_of(*engine).size(), 11);
}

// Its own weight presses it far deeper than any impact at its speeds would, and its dashpots are strong.
TEST_P(Strides, ASoftBedUnderLoadStaysAtRest) {
    const auto engine = finished(start(scene_from(R"(
        world = { min = [0, 0, -100], max = [0.012, 0.012, 0.1], periodic = ["x", "y"] }
        time.end = 0.5
        materials.sand = { density = 2500, young = 1e6, restitution = 0.1 }
        walls = [{ material = "sand", plane = { point = [0, 0, 0], normal = [0, 0, 1] } }]
        particles = [{ material = "sand", fill = { min = [0, 0, 0], max = [0.012, 0.012, 0.04] }, radius = 0.0015, count = 190 }])")));
    EXPECT_GT(spared_by(*engine), engine->steps() / 5);
    for (const Sphere& sphere : spheres_of(*engine)) EXPECT_LT(length(sphere.velocity), 1e-3);
}

TALUS_RUN_IN(Strides, main_variants());

TEST(Stride, AStatedStepStaysFixedAndTheResolvedSceneRepeatsTheRun) {
    const auto run = [](Scene scene) { return finished(start(std::move(scene), {Mode::host})); };
    const auto chosen = run(ball_with({"time.end=0.05"}));
    EXPECT_GT(spared_by(*chosen), 0);
    EXPECT_TRUE(bits_of(run(chosen->scene())->frame()) == bits_of(chosen->frame()));
    const std::string step = fmt::format("time.step={}", chosen->settings().step);
    EXPECT_EQ(spared_by(*run(ball_with({"time.end=0.05", step}))), 0);
    EXPECT_EQ(spared_by(*run(ball_with({"time.end=0.05", "time.longest_step=0"}))), 0);
}

}  // namespace
}  // namespace talus
