// Impacts of exact bodies, against the laws of momentum and energy.
#include "tests/solids/solids.hpp"

namespace talus {
namespace {

class BodyImpacts : public SolidTest {};

const std::vector<std::string> elastic{in_space, "materials.wood.restitution=1", "materials.wood.friction=0"};
const std::string energy_probe = "\nprobes = [{ name = 'E', energy = 'total' }]\n";

double share_of_energy_kept(Engine& engine) {
    const std::vector<ProbeRow> rows = engine.take_probe_rows();
    return rows.back()[1] / rows.front()[1];
}

TEST_P(BodyImpacts, ARowOfBallsHandsOnItsSpeed) {
    for (const double gap : {0.0, 5e-5, 4e-3}) {
        for (const double speed : {0.05, 1.0, 25.0}) {
            const auto engine = after(
                0.04 / speed + 4e-3,
                fmt::format(
                    R"(bodies = [{{ material = 'wood', sphere = 0.03, position = [-0.125, 0, 0], velocity = [{}, 0, 0], repeat = [2, 1, 1], pitch = [0.06, 0, 0] }},
 {{ material = 'wood', sphere = 0.03, repeat = [4, 1, 1], pitch = [{}, 0, 0] }}])",
                    speed, 0.06 + gap),
                elastic);
            const std::vector<BodyView> balls = engine->bodies();
            for (std::size_t k = 0; k < 6; ++k)
                EXPECT_NEAR(balls[k].velocity[0] / speed, k < 4 ? 0 : 1, 1e-3) << gap << " " << speed << " " << k;
        }
    }
}

TEST_P(BodyImpacts, ACradleOnHingesLiftsItsLastBallAsHigh) {
    std::string keys;
    for (int k = 0; k < 3; ++k)
        keys += fmt::format(
            "[[bodies]]\nname = 'b{0}'\nmaterial = 'wood'\nsphere = 0.02\nposition = [{1}, 0, {2}]\n"
            "[[joints]]\ntype = 'hinge'\nbody = 'b{0}'\naxis = [0, 1, 0]\nanchor = [{3}, 0, 0]\n",
            k, k == 0 ? -0.028 : 0.04 * k, k == 0 ? -0.096 : -0.1, 0.04 * k);
    const double half_period = std::numbers::pi * std::sqrt((0.01 + 0.4 * 4e-4) / (9.81 * 0.1));
    const std::vector<BodyView> balls = after(half_period, keys, {elastic[1], elastic[2]})->bodies();
    EXPECT_THAT(balls[0].pose.shift, IsWithin(1e-4, Vec3{0, 0, -0.1}));
    EXPECT_THAT(balls[2].pose.shift, IsWithin(1e-4, Vec3{0.108, 0, -0.096}));
}

TEST_P(BodyImpacts, ABallLeavesAlongTheLineOfCentres) {
    const auto struck_at = [](double offset) {
        return after(
                   0.02,
                   fmt::format(
                       R"(bodies = [{{ material = 'wood', sphere = 0.03, position = [-0.1, {}, 0], velocity = [9, 0, 0] }},
 {{ material = 'wood', sphere = 0.03 }}])",
                       offset),
                   elastic)
            ->bodies()[1]
            .velocity;
    };
    EXPECT_THAT(struck_at(0.036), IsWithin(2e-3, Vec3{0.8, -0.6, 0} * (9 * 0.8)));
    EXPECT_EQ(struck_at(0.0603), Vec3{});
}

TEST_P(BodyImpacts, ABallSlidesThroughAnObliqueImpactOrEndsUpRolling) {
    for (const double friction : {0.1, 0.9}) {
        const BodyView ball =
            after(0.02,
                  "bodies = [{ material = 'wood', sphere = 0.04, position = [0, 0, 0.06], velocity = [3, 0, -2] }]",
                  {in_space, on_a_floor, "materials.wood.restitution=0.7",
                   fmt::format("materials.wood.friction={}", friction)})
                ->bodies()[0];
        const double lost = std::min(friction * 1.7 * 2, 3 * 2.0 / 7);
        EXPECT_THAT(ball.velocity, IsWithin(1e-3, Vec3{3 - lost, 0, 1.4}));
        EXPECT_THAT(ball.spin * 0.04, IsWithin(1e-3, Vec3{0, 2.5 * lost, 0}));
    }
}

TEST_P(BodyImpacts, AFlatLandingAddsNoSpin) {
    for (const char* shape :
         {"box = [0.3, 0.2, 0.1]",
          "capsule = { radius = 0.05, length = 0.2 }, orientation = [0.70710678, 0.70710678, 0, 0]"}) {
        for (const char* support :
             {"]\nwalls = [{ material = 'wood', tank = { min = [-1, -1, 0], max = [1, 1, 1] } }]",
              ", { material = 'wood', box = [0.01, 0.02, 0.1], position = [0, 0, -0.05], fixed = true }]",
              ", { material = 'wood', box = [0.3, 0.3, 0.1], position = [-0.148, -0.16, -0.05], fixed = true, repeat = "
              "[2, 2, 1], pitch = [0.3, 0.3, 0] }]"}) {
            for (const double restitution : {0.0, 0.6, 1.0}) {
                const BodyView body =
                    after(0.02,
                          fmt::format(
                              "bodies = [{{ material = 'wood', {}, position = [0, 0, 0.08], velocity = [0, 0, -3] }}{}",
                              shape, support),
                          {in_space, fmt::format("materials.wood.restitution={}", restitution)})
                        ->bodies()[0];
                EXPECT_THAT(body.velocity, IsWithin(1e-3, Vec3{0, 0, 3 * restitution})) << shape << support;
                EXPECT_LT(length(body.spin), 0.01) << shape << support;
            }
        }
    }
}

// With the last seeds, spinning polytopes overlap before their contact is found.
TEST_P(BodyImpacts, AGasOfAnyShapeKeepsItsEnergy) {
    int seed = 0;
    for (const char* shape :
         {"box = [0.2, 0.1, 0.05]", "sphere = 0.08", "capsule = { radius = 0.03, length = 0.15 }",
          "mesh = 'shipped:block.obj', scale = 0.4", "mesh = 'shipped:cross.obj', scale = 0.06, resolution = 24",
          "mesh = 'shipped:block.obj', scale = 0.4", "mesh = 'shipped:block.obj', scale = 0.4",
          "box = [0.2, 0.1, 0.05]"}) {
        const auto engine = after(
            0.5,
            fmt::format(
                R"(bodies = [{{ material = 'wood', {}, position = [0.15, 0.15, 0.15], velocity = [3, 2, 1], tumble = {}, repeat = [2, 2, 2], pitch = [0.28, 0.29, 0.3] }}]
walls = [{{ material = 'wood', tank = {{ min = [0, 0, 0], max = [0.6, 0.6, 1] }} }}, {{ material = 'wood', plane = {{ point = [0, 0, 0.6], normal = [0, 0, -1] }} }}])",
                shape, ++seed) +
                energy_probe,
            elastic);
        EXPECT_NEAR(share_of_energy_kept(*engine), 1, 0.01) << shape;
    }
}

TEST_P(BodyImpacts, AHeavyBallReboundsFromLightPlatesOnAFloor) {
    const auto engine =
        after(0.02, R"(bodies = [{ material = 'sand', sphere = 0.1, position = [0, 0, 0.14], velocity = [0, 0, -3] },
 { material = 'wood', box = [0.1, 0.1, 0.01], position = [0, 0, 0.005], repeat = [1, 1, 2], pitch = [0, 0, 0.01] }])",
              {on_a_floor, "materials.wood.restitution=0.8"});
    const BodyView ball = engine->bodies()[0];
    const double height = ball.pose.shift[2] - 0.12 + std::pow(ball.velocity[2], 2) / (2 * 9.81);
    EXPECT_NEAR(height / (0.02 + 9 / (2 * 9.81)), 0.64, 0.02);
}

TEST_P(BodyImpacts, WhatIsStruckStaysOnItsSideOfAThinWall) {
    std::mt19937 random(5);
    for (const char* shape :
         {"sphere = 0.008", "box = [0.004, 0.03, 0.03]", "capsule = { radius = 0.004, length = 0.03 }"}) {
        for (const char* wall : {"]\nwalls = [{ material = 'wood', tank = { min = [-1, -1, -1], max = [0, 1, 1] } }]",
                                 ", { material = 'wood', box = [0.001, 2, 2], fixed = true }]"}) {
            for (const double restitution : {0.0, 0.5, 1.0}) {
                const double speed = std::pow(10, uniform(random, 0.7, 2.3));
                const auto engine =
                    after(0.15 / speed + 2e-3,
                          fmt::format(R"(bodies = [{{ material = 'wood', {}, position = [{}, 0, 0] }},
 {{ material = 'sand', sphere = 0.03, position = [-0.1, {}, 0], velocity = [{}, 0, 0] }}{})",
                                      shape, uniform(random, -0.03, -0.01), uniform(random, 0, 0.004), speed, wall),
                          {in_space, fmt::format("materials.wood.restitution={}", restitution)});
                for (const BodyView& body : engine->bodies()) {
                    if (body.mass == 0) continue;
                    EXPECT_LT(body.pose.shift[0], 0) << shape << wall << restitution << " " << speed;
                }
            }
        }
    }
}

TEST_P(BodyImpacts, AJointAndAWallReportTheWholeImpulse) {
    const auto engine =
        after(0.02,
              R"(bodies = [{ material = 'wood', sphere = 0.05, position = [0, 0, 0.13], velocity = [0, 0, -2] },
 { material = 'wood', sphere = 0.05, position = [1, 0, 0.07], velocity = [0, 0, -2] },
 { name = 'anvil', material = 'wood', box = [0.1, 0.1, 0.1], position = [0, 0, 0.01] }]
joints = [{ name = 'rail', type = 'slider', body = 'anvil', axis = [1, 0, 0] }]
walls = [{ name = 'tank', material = 'wood', tank = { min = [0.5, -1, 0], max = [1.5, 1, 1] } }]
probes = [{ name = 'rail', joint_force = 'rail' }, { name = 'tank', wall_force = 'tank' }])",
              {in_space, "materials.wood.restitution=0.5", "time.step=1e-3", "time.probe_every=0.02"});
    const ProbeRow row = engine->take_probe_rows().back();
    const double force = engine->bodies()[0].mass * 1.5 * 2 / 0.02;
    EXPECT_NEAR(row[3] / force, 1, 1e-3);
    EXPECT_NEAR(row[6] / force, -1, 1e-3);
}

TALUS_RUN_IN(BodyImpacts, host_mode());

}  // namespace
}  // namespace talus
