// Rebounds that the plain contact law would miss: in few steps, of clumps, and of stiff spheres at a crawl.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numbers>

#include "tests/support/meshes.hpp"
#include "tests/support/scenes.hpp"

namespace talus {
namespace {

class Rebounds : public EachVariant {};

std::string slab_of(int side) {
    std::vector<std::string> spheres;
    spheres.reserve(static_cast<std::size_t>(side) * static_cast<std::size_t>(side));
    for (int k = 0; k < side * side; ++k)
        spheres.push_back(
            fmt::format("[{},{},0,1]", k % side - (side - 1) / 2.0, (k - k % side) / double(side) - (side - 1) / 2.0));
    return fmt::format("[{}]", fmt::join(spheres, ","));
}

Scene clump_over_floor(const std::string& clump, std::vector<std::string> overrides) {
    overrides.push_back("bodies.0.clump=" + clump);
    return scene_from(R"(
world = { min = [-0.1, -0.1, -0.1], max = [0.1, 0.1, 0.1], gravity = [0, 0, 0] }
time.end = 0.002
materials.gravel = { density = 2600, young = 1e8, restitution = 0.7 }
bodies = [{ material = "gravel", scale = 0.005, position = [0, 0, 0.0051], velocity = [0, 0, -1] }]
walls = [{ material = "gravel", plane = { point = [0, 0, 0], normal = [0, 0, 1] } }])",
                      overrides);
}

// Pairs that meet head on at that speed each, at all phases of a step.
Scene pairs_meeting(double speed, const std::vector<std::string>& overrides) {
    Scene scene = scene_from(R"(
world = { min = [-0.1, -0.1, -0.1], max = [0.5, 0.1, 0.1], gravity = [0, 0, 0] }
time.end = 0.003
materials.sand = { density = 2500, young = 1e7 }
particles = [{ material = "sand", spheres = [{ position = [-0.05, 0, 0], radius = 0.002 }] }])",
                             overrides);
    for (int k = 0; k < 40; ++k) {
        const double height = 0.002 + speed * 1.3e-6 * (k + 1);
        add_spheres(scene, {{{0.01 * k, 0, height}, {0, 0, -speed}, {}, 0.002},
                            {{0.01 * k, 0, -height}, {0, 0, speed}, {}, 0.002}});
    }
    return scene;
}

TEST_P(Rebounds, TakeFewStepsAndDoNotDependOnWhenInAStepTheyBegin) {
    // By Hertz's formula, and pi sqrt(m / k).
    for (const auto& [contact, duration] :
         {std::pair{"contact.model=hertz-mindlin", 0.000355}, {"contact={model='linear', stiffness=1e4}", 2.03e-4}}) {
        for (const double restitution : {0.4, 0.5, 0.7, 0.9}) {
            const auto engine =
                finished(start(pairs_meeting(1, {contact, fmt::format("materials.sand.restitution={}", restitution)})));
            const std::vector<Sphere> after = spheres_of(*engine);
            EXPECT_LT(duration / engine->scene().time.step.value_or(0), 35) << contact << " " << restitution;
            for (const Sphere& sphere : std::span(after).subspan(1))
                EXPECT_NEAR(length(sphere.velocity), restitution, 0.01 * restitution) << contact;
        }
    }
}

TEST_P(Rebounds, WithCohesionAreThoseOfAFarShorterStep) {
    for (const double speed : {0.05, 0.3, 2.0}) {
        Scene scene = pairs_meeting(speed, {"materials.sand.surface_energy=0.02"});
        const auto engine = finished(start(scene));
        scene.time.step = engine->scene().time.step.value_or(0) / 20;
        const double right = length(spheres_of(*finished(start(scene))).back().velocity);
        EXPECT_GT(right, 0.2 * speed);
        const std::vector<Sphere> after = spheres_of(*engine);
        for (const Sphere& sphere : std::span(after).subspan(1))
            EXPECT_NEAR(length(sphere.velocity), right, 0.005 * speed) << speed;
    }
}

TEST_P(Rebounds, OfAClumpDoNotDependOnHowManyOfItsSpheresLand) {
    for (const int side : {1, 2, 3, 9}) {
        for (const double restitution : {0.3, 0.7}) {
            for (const char* contact : {"contact.model=hertz-mindlin", "contact={model='linear', stiffness=1e5}"}) {
                const Scene scene = clump_over_floor(
                    slab_of(side), {fmt::format("materials.gravel.restitution={}", restitution), contact});
                EXPECT_NEAR(finished(start(scene))->bodies().at(0).velocity[2], restitution, 0.02)
                    << side << " " << contact;
            }
        }
    }
}

TEST_P(Rebounds, OfTwoClumpsFaceToFaceAreTheRestitution) {
    const std::string second = "{material='gravel', scale=0.005, position=[0,0,-0.005], clump=" + slab_of(2) + "}";
    const auto bodies =
        finished(
            start(clump_over_floor(
                slab_of(2),
                {"walls=[]", "bodies=[{material='gravel', scale=0.005, position=[0,0,0.0051], velocity=[0,0,-1]}," +
                                 second + "]"})))
            ->bodies();
    EXPECT_NEAR(bodies.at(0).velocity[2] - bodies.at(1).velocity[2], 0.7, 0.02);
}

// The clump is a ring, and the ball lands in its middle. Either may be among the large spheres.
TEST_P(Rebounds, OfABallDoNotDependOnHowManyOfAClumpsSpheresItStrikes) {
    struct Meeting {
        int members;
        double radius;
        double large_radius;
    };
    for (const auto& [members, radius, large_radius] : {Meeting{2, 0.005, 0.02},
                                                        {3, 0.002, 0.02},
                                                        {4, 0.005, 0.02},
                                                        {8, 0.005, 0.02},
                                                        {60, 0.005, 0.02},
                                                        {3, 0.002, 0.003},
                                                        {3, 0.008, 0.006}}) {
        std::vector<std::string> ring(static_cast<std::size_t>(members));
        for (int k = 0; k < members; ++k) {
            const double angle = 2 * std::numbers::pi * k / members;
            ring[k] = fmt::format("[{},{},0,1]", 0.5 * std::cos(angle), 0.5 * std::sin(angle));
        }
        const double height = std::sqrt(std::pow(0.005 + radius, 2) - 0.0025 * 0.0025) + 1e-4;
        const auto engine = finished(start(clump_over_floor(
            fmt::format("[{}]", fmt::join(ring, ",")),
            {"walls=[]", "bodies.0.position=[0,0,0]", "bodies.0.velocity=[0,0,0]", "materials.gravel.friction=0",
             "materials.gravel.restitution=0.5", fmt::format("contact.large_radius={}", large_radius),
             fmt::format(
                 "particles=[{{material='gravel', spheres=[{{position=[0,0,{}], radius={}, velocity=[0,0,-1]}}]}}]",
                 height, radius)})));
        EXPECT_NEAR(spheres_of(*engine).at(0).velocity[2] - engine->bodies().at(0).velocity[2], 0.5, 0.02)
            << members << " " << radius << " " << large_radius;
    }
}

TEST_P(Rebounds, OfARodsTipAreTheRestitution) {
    const Scene scene =
        clump_over_floor("[[0,0,0,1], [1,0,0.5,1], [2,0,1,1], [3,0,1.5,1]]", {"materials.gravel.friction=0"});
    const BodyView rod = finished(start(scene))->bodies().at(0);
    EXPECT_NEAR(rod.velocity_at({-0.0075, 0, -0.00375})[2], 0.7, 0.03);
}

TEST_P(Rebounds, LeaveAClumpItsMassForTheOutletThatItEnters) {
    const auto engine = start(clump_over_floor(slab_of(3), {"outlets=[{region={min=[-1,-1,0], max=[1,1,0.00495]}}]"}));
    const double mass = engine->bodies().at(0).mass;
    engine->advance_to(last_step(*engine));
    EXPECT_DOUBLE_EQ(engine->outlet_totals().at(0).mass, mass);
}

const std::string steel_in_space = R"(
world = { min = [-1, -1, -1], max = [1, 1, 1], gravity = [0, 0, 0] }
time.end = 1e-4
materials.steel = { density = 7800, young = 2.1e11, restitution = 0.9 }
)";

// Each is 10 to 20 nm from what it meets, and sinks in by about 5 nm. Positions count in 2 nm.
TEST_P(Rebounds, OfSmallSteelBallsBesideALargeOneAreTheRestitution) {
    std::mt19937 random(5);
    for (const char* contact : {"contact.model=hertz-mindlin", "contact={model='linear', stiffness=5e5}"}) {
        Scene scene = scene_from(steel_in_space + R"(walls = [
  { material = "steel", plane = { point = [0, 0, -0.9], normal = [0, 0.6, 0.8] } },
  { material = "steel", cylinder = { ends = [[-0.5, 0, 0], [-0.5, 0.1, 0]], radius = 0.3 }, motion.rpm = 0.01 },
  { material = "steel", plane = { point = [0.9, 0, 0], normal = [-1, 0, 0] }, motion.velocity = [5e-4, 0, 0] }]
bodies = [{ material = "steel", box = [0.2, 0.2, 0.2], position = [0.5, 0.5, -0.5], fixed = true }])",
                                 {contact});
        scene.walls.push_back(mesh_wall(sheet({0, 0, 0.8}, {0.4, 0, 0}, {0, 0.08, 0.06}, 2)));
        const Vec3 slant{0.48, 0.64, 0.6};
        const Vec3 large{0.4, 0.1, 0.2};
        struct Target {
            Vec3 point, normal, velocity{};
        };
        std::vector<Target> targets{{{0.1, 0, -0.9}, {0, 0.6, 0.8}},
                                    {{-0.32, 0.05, -0.24}, {-0.6, 0, 0.8}},
                                    {{0.9, 0.3, 0.7}, {-1, 0, 0}, {5e-4, 0, 0}},
                                    {{0.51, 0.53, -0.4}, {0, 0, 1}},
                                    {{0.13, 0.04, 0.83}, {0, -0.6, 0.8}},
                                    {large + slant * 0.25, slant},
                                    {{-0.7, 0.7, 0.7}, slant}};
        std::vector<Sphere> balls;
        for (const auto& [point, normal, velocity] : targets) {
            const double radius = uniform(random, 5e-4, 8e-4);
            balls.push_back(
                {point + normal * (radius + uniform(random, 1e-8, 2e-8)), velocity - normal * 1e-3, {}, radius});
        }
        balls.push_back({targets.back().point - slant * 6e-4, {}, {}, 6e-4});
        balls.push_back({large, {}, {}, 0.25});
        add_spheres(scene, balls);
        scene.time.end = 3e-4;
        const std::vector<Sphere> after = spheres_of(*finished(start(scene)));
        targets.back().velocity = after[targets.size()].velocity;
        for (std::size_t k = 0; k < targets.size(); ++k)
            EXPECT_NEAR(dot(after[k].velocity - targets[k].velocity, targets[k].normal), 0.9e-3, 0.009e-3)
                << k << " " << contact;
    }
}

TEST_P(Rebounds, OfLikeSteelBallsAtACrawlAreTheRestitutionThroughRebuilds) {
    Scene scene = scene_from(steel_in_space, {"time.step=2e-6"});
    add_spheres(scene,
                {{{0.1, 0.2, 0.3}, {}, {}, 0.01}, {{0.112, 0.216, 0.300000002}, {-0.6e-5, -0.8e-5, 0}, {}, 0.01}});
    const auto engine = start(scene);
    for (std::int64_t step = 50; step <= 1500; step += 50) {
        engine->advance_to(step);
        Notes notes;
        engine->set_execution(GetParam().request, notes);
    }
    const std::vector<Sphere> after = spheres_of(*engine);
    EXPECT_NEAR(length(after[1].velocity - after[0].velocity), 0.9e-5, 0.009e-5);
}

TEST_P(Rebounds, DieDownUntilASmallSteelBallRestsOnALargeOne) {
    Scene scene = scene_from(steel_in_space, {"world.gravity=[0,0,-9.81]", "materials.steel.restitution=0.5",
                                              "time.step=1e-7", "time.end=0.002"});
    add_spheres(scene, {{{0, 0, 0.30050005}, {}, {}, 5e-4}});
    add_spheres(scene, {{{}, {}, {}, 0.3}}, true);
    const Frame frame = finished(start(scene))->frame({{FieldId::velocity, FieldId::force, FieldId::mass}});
    EXPECT_LT(length(frame.vector(FieldId::velocity, 0)), 1e-7);
    EXPECT_NEAR(frame.vector(FieldId::force, 0)[2] / frame.find(FieldId::mass)[0], 9.81, 0.01);
}

TALUS_RUN_IN(Rebounds, main_variants());

TEST(Resolution, ASphereTooSmallForItIsRefused) {
    Scene scene = scene_from(steel_in_space);
    add_spheres(scene, {{{0, 0, 0.95}, {}, {}, 1e-6}, {{}, {}, {}, 0.9}});
    EXPECT_THAT(refusal_of([&] { start(scene, {Mode::host}); }), testing::HasSubstr("too small beside"));
}

}  // namespace
}  // namespace talus
