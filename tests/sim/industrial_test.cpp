// Bonds, bridges, heat and air in each form of list, and the probes that go with them.
#include <gmock/gmock.h>

#include "sim/solvers/dem/sphere_system.hpp"
#include "tests/support/scenes.hpp"

namespace talus::industrial_laws {
namespace {

using std::numbers::pi;
using testing::HasSubstr;

const std::string warm_world = R"(
world = { min = [-0.5, -0.5, -0.5], max = [0.5, 0.5, 0.5], gravity = [0, 0, 0] }
contact.large_radius = 0.002
materials.rock = { density = 2500, young = 1e6, conductivity = 2, heat_capacity = 800 }
)";

const std::string on_floor = warm_world + R"(
particles = [{ material = "rock", spheres = [{ position = [0, 0, 0.001], radius = 0.001 }] }]
walls = [{ name = "floor", material = "rock", plane = { point = [0, 0, 0], normal = [0, 0, 1] } }]
)";

std::vector<float> field_of(Engine& engine, FieldId field) {
    const Frame frame = engine.frame({{field}});
    return {frame.find(field), frame.find(field) + frame.ids.size()};
}

std::vector<Sphere> weighed_spheres_of(Engine& engine) {
    return spheres_of(engine.frame({{FieldId::velocity, FieldId::spin, FieldId::mass}}));
}

class Industrial : public EachVariant {};

// The spheres are too heavy to move, so every pair keeps its overlap.
TEST_P(Industrial, ConductionIsThatOfASumOverAllPairs) {
    Scene scene = scene_from(warm_world, {"materials.rock={density=1e12, young=1, conductivity=2}", "time.step=1e-4",
                                          "contact.max_overlap=1"});
    scene.materials[0].heat_capacity = 1e-6;
    std::mt19937 random(5);
    std::vector<Sphere> all;
    for (int k = 0; k < 700; ++k) {
        const Sphere& sphere = all.emplace_back(
            Sphere{.position = {uniform(random, 0, 0.02), uniform(random, 0, 0.02), uniform(random, 0, 0.02)},
                   .radius = k % 50 == 0 ? 0.004 : uniform(random, 0.0007, 0.0012),
                   .density = 1e12});
        add_spheres(scene, {sphere}, k % 7 == 0);
        scene.particles.back().temperature = uniform(random, 100, 500);
    }
    const auto engine = start(scene);
    const std::vector<float> before = field_of(*engine, FieldId::temperature);
    engine->advance_to(engine->settings().steps_of_heat);
    const std::vector<float> after = field_of(*engine, FieldId::temperature);
    for (std::size_t i = 0; i < all.size(); ++i) {
        double heat = 0;
        for (std::size_t j = 0; j < all.size(); ++j) {
            const double radii = all[i].radius + all[j].radius;
            const double overlap = std::max(radii - length(all[i].position - all[j].position), 0.0);
            heat += 2 * 2 * std::sqrt(all[i].radius * all[j].radius / radii * overlap) * (before[j] - before[i]);
        }
        ASSERT_NEAR(after[i] - before[i], heat * engine->time() / (1e-6 * sphere_mass(all[i])), 2e-4) << i;
    }
}

TEST_P(Industrial, AWallWarmsASphereThatRestsOnItUnlessItInsulates) {
    const auto warming = [](const std::vector<std::string>& more) {
        std::vector<std::string> overrides{"world.gravity=[0,0,-10]", "materials.rock.heat_capacity=1",
                                           "materials.rock.restitution=0.1"};
        overrides.insert(overrides.end(), more.begin(), more.end());
        const auto engine = start(scene_from(on_floor, overrides));
        engine->advance_to(engine->steps_in(0.012));
        const double before = field_of(*engine, FieldId::temperature)[0];
        engine->advance_to(engine->steps_in(0.036));
        return std::log((393 - before) / (393 - field_of(*engine, FieldId::temperature)[0])) / 0.024;
    };
    const double mass = 2500 * 4 * pi / 3 * 1e-9;
    const double rate = 2 * 2 * std::cbrt(0.75 * 10 * mass * 1e-3 * 2 * 0.91 / 1e6) / mass;
    EXPECT_NEAR(warming({"walls.0.temperature=393"}), rate, 0.02 * rate);
    EXPECT_NEAR(warming({"walls.0.temperature=393", "materials.rock.real_young=1e9"}), rate / 10, 0.002 * rate);
    EXPECT_NEAR(
        warming({"walls.0.temperature=393", "particles.0.fixed=true", "particles.0.spheres.0.position=[0,0,0.000999]"}),
        4 * std::sqrt(1e-9) / mass, 0.02 * 4 * std::sqrt(1e-9) / mass);
    EXPECT_NEAR(warming({}), 0, 1e-4);
}

TEST_P(Industrial, SlidingTurnsTwoSeventhsOfTheEnergyIntoHeatWhichABeltPaysFor) {
    const std::vector<std::string> sliding{"world.gravity=[0,0,-10]", "materials.rock.heat_capacity=0.01",
                                           "materials.rock.conductivity=0",
                                           "particles.0.spheres.0.position=[0,0,0.00099727]", "time.probe_every=0.1"};
    for (const char* motion : {"particles.0.spheres.0.velocity=[1,0,0]", "walls.0.motion.velocity=[1,0,0]",
                               "walls.0.motion.surface_velocity=[1,0,0]"}) {
        std::vector<std::string> overrides = sliding;
        overrides.emplace_back(motion);
        const bool has_power = std::string_view(motion).starts_with("walls.0.motion.velocity");
        if (has_power) overrides.emplace_back("probes=[{name='power', wall_power='floor'}]");
        const auto engine = start(scene_from(on_floor, overrides));
        engine->advance_to(engine->steps_in(0.1));
        EXPECT_NEAR((field_of(*engine, FieldId::temperature)[0] - 293) * 0.01, 1.0 / 7, 0.01 / 7) << motion;
        if (!has_power) continue;
        EXPECT_NEAR(engine->take_probe_rows().back()[1] * 0.1 / sphere_mass(weighed_spheres_of(*engine)[0]), 2.0 / 7,
                    0.01 * 2 / 7);
    }
}

TEST_P(Industrial, FrictionInABoxOfSpheresBecomesHeat) {
    const auto engine = start(scene_from(R"(
        world = { min = [0, 0, 0], max = [0.02, 0.02, 0.02], gravity = [0, 0, 0], periodic = ["x", "y", "z"] }
        time.probe_every = 0.03
        materials.rock = { density = 2500, young = 1e6, restitution = 1, rolling_friction = 0.2, conductivity = 1e-3, heat_capacity = 0.01 }
        particles = [
          { material = "rock", fill = { min = [0, 0, 0], max = [0.02, 0.02, 0.02] }, radius = 0.001, count = 350, velocity = [0.2, 0, 0] },
          { material = "rock", fill = { min = [0, 0, 0], max = [0.02, 0.02, 0.02] }, radius = 0.001, count = 350, velocity = [-0.2, 0, 0], seed = 2 },
          { material = "rock", spheres = [{ position = [0.01, 0.01, 0.01], radius = 0.004 }] }]
        probes = [{ name = "e", energy = "total" }, { name = "t", temperature = "world" }, { name = "m", mass = "world" }])"));
    engine->advance_to(engine->steps_in(0.03));
    const std::vector<ProbeRow> rows = engine->take_probe_rows();
    const double lost = rows[0][1] - rows[1][1];
    ASSERT_GT(lost, 0.5 * rows[0][1]);
    EXPECT_NEAR((rows[1][2] - 293) * 0.01 * rows[1][3], lost, 0.05 * lost);
}

TEST_P(Industrial, ASpinningBondedBlockKeepsItsMomentaAndItsEnergy) {
    Scene scene = scene_from(warm_world + "probes = [{ name = 'e', energy = 'total' }]",
                             {"materials.rock={density=2500, young=1e6}"});
    std::mt19937 random(2);
    std::vector<Sphere> block;
    const Vec3 spin{100, 300, -200};
    for (int k = 0; k < 60; ++k) {
        const Vec3 at = Vec3{k % 3 - 1.0, k / 3 % 4 - 1.5, std::floor(k / 12.0) - 2} * 0.005;
        block.push_back(
            {at, cross(spin, at) + Vec3{uniform(random, -0.1, 0.1), 0, 0}, spin, uniform(random, 0.0019, 0.0024)});
    }
    add_spheres(scene, block);
    scene.particles[0].bonds = Bonding{.young = 1e8, .damping = 0, .gap = 0.0013};
    const auto engine = start(scene);
    const auto moment = [&] {
        Vec3 sum{};
        for (const Sphere& each : weighed_spheres_of(*engine))
            sum = sum + (cross(each.position, each.velocity) + each.spin * (0.4 * each.radius * each.radius)) *
                            sphere_mass(each);
        return sum;
    };
    const Vec3 before = moment();
    engine->advance_to(engine->steps_in(0.01));
    EXPECT_LT(length(moment() - before), 1e-4 * length(before));
    EXPECT_EQ(engine->solvers().spheres()->bonds().size(), 2 * 4 * 5 + 3 * 3 * 5 + 3 * 4 * 4);
    const std::vector<ProbeRow> rows = engine->take_probe_rows();
    for (const ProbeRow& row : rows) ASSERT_NEAR(row[1], rows[0][1], 1e-3 * rows[0][1]);
}

TEST_P(Industrial, ABondConductsAsARodAndEndsWhenItsSphereLeaves) {
    const auto engine = start(scene_from(warm_world + R"(
        time.step = 1e-5
        particles = [{ material = "rock", bonds = { young = 1e6 }, spheres = [
          { position = [0, 0, 0.0009], radius = 0.001, fixed = true }, { position = [0, 0, 0.00295], radius = 0.001 }] }]
        walls = [{ material = "rock", temperature = 393, plane = { point = [0, 0, 0], normal = [0, 0, 1] } }]
        outlets = [{ region = { min = [-0.1, -0.1, 0.002], max = [0.1, 0.1, 0.1] }, from = 0.01 }])",
                                         {"materials.rock.heat_capacity=1"}));
    engine->advance_to(480);
    const std::vector<float> before = field_of(*engine, FieldId::temperature);
    engine->advance_to(480 + engine->settings().steps_of_heat);
    const double rate = (field_of(*engine, FieldId::temperature)[1] - before[1]) / (engine->time() - 0.0048);
    EXPECT_NEAR(rate * 2500 * 4 * pi / 3 * 1e-9 / (before[0] - before[1]), 2 * pi * 1e-6 / 0.00205, 1e-5);
    engine->advance_to(1100);
    EXPECT_TRUE(engine->solvers().spheres()->bonds().empty());
}

TEST_P(Industrial, ABridgeHoldsAGrainUnderAWallABoulderOrABodyUpToItsPull) {
    const std::string hanging = R"(
        world = { min = [-0.1, -0.1, -0.1], max = [0.1, 0.1, 0.1] }
        materials.wet = { density = 2500, young = 1e7, liquid.content = 0.01 }
        materials.dry = { density = 2500, young = 1e7 }
        [[particles]]
        material = "wet"
        spheres = [{ position = [0, 0, -0.0009999], radius = 0.001 }]
        )";
    for (const auto& [holder, reduced] :
         {std::pair("[[walls]]\nmaterial = 'dry'\nplane = { point = [0, 0, 0], normal = [0, 0, -1] }", 1e-3),
          std::pair(
              "[[particles]]\nmaterial = 'dry'\nfixed = true\nspheres = [{ position = [0, 0, 0.009], radius = 0.009 }]",
              0.9e-3),
          std::pair("[[bodies]]\nmaterial = 'dry'\nfixed = true\nbox = [0.02, 0.02, 0.02]\nposition = [0, 0, 0.01]",
                    1e-3)}) {
        const double held = 4 * pi * 0.072 * reduced / (2500 * 4 * pi / 3 * 1e-9);
        const auto height_at = [&, holder = holder](double share) {
            const auto engine =
                start(scene_from(hanging + holder,
                                 {fmt::format("world.gravity=[0,0,{}]", -share * held), "contact.large_radius=0.002"}));
            engine->advance_to(engine->steps_in(0.012));
            return spheres_of(*engine)[0].position[2];
        };
        EXPECT_NEAR(height_at(0.95), -0.001, 1e-6) << holder;
        EXPECT_LT(height_at(1.05), -0.0015) << holder;
    }
}

TEST_P(Industrial, AFeedGivesItsTemperatureAndTheAirBearsWhatIsLighterThanItself) {
    const auto engine = start(scene_from(warm_world + R"(
        air = { density = 5000, viscosity = 10, conductivity = 1e-9 }
        feeds = [{ material = "rock", region = { min = [0, 0, 0], max = [0.1, 0.1, 0.1] }, radius = 0.001, count = 3, count_rate = 1e4, temperature = 420 }])",
                                         {"world.gravity=[0,0,-9]", "world.min=[0,0,0]", "world.max=[0.1,0.1,0.1]"}));
    engine->advance_to(engine->steps_in(0.001));
    EXPECT_THAT(field_of(*engine, FieldId::temperature), testing::ElementsAre(420, 420, 420));
    EXPECT_NEAR(spheres_of(*engine)[0].velocity[2], 2.0 / 9 * 2500 * 9 * 1e-6 / 10, 2e-6);
}

const std::string dumbbell = "clump = [[0, 0, 0, 0.0006], [0.001, 0, 0, 0.001]], radius = 0.001, count = 1";

TEST_P(Industrial, ToTheAirAClumpIsTheSphereWithItsVolume) {
    const auto engine = start(scene_from(warm_world + R"(
        air = { velocity = [3, 1, 0], temperature = 300, density = 20, conductivity = 2 }
        particles = [{ material = "rock", temperature = 400, spheres = [{ position = [0, 0, 0.1], radius = 0.001 }] },
                     { material = "rock", temperature = 400, fill = { min = [0, 0, 0], max = [0.01, 0.01, 0.01] }, )" +
                                             dumbbell + " }]",
                                         {"world.gravity=[0,0,-10]"}));
    engine->advance_to(engine->steps_in(0.01));
    const BodyView clump = engine->bodies()[0];
    const Vec3 velocity = spheres_of(*engine)[0].velocity;
    const float temperature = field_of(*engine, FieldId::temperature)[0];
    ASSERT_GT(velocity[0], 0.1);
    ASSERT_LT(temperature, 390);
    EXPECT_LT(length(clump.velocity - velocity), 1e-4 * length(velocity));
    EXPECT_LT(length(clump.spin), 1e-3);
    EXPECT_NEAR(clump.temperature, temperature, 1e-3);
}

TEST_P(Industrial, ClumpsAndSpheresInABoxThatInsulatesComeToTheirMeanTemperature) {
    const auto engine =
        start(scene_from(warm_world + R"(
        walls = [{ material = "rock", tank = { min = [0, 0, 0], max = [0.008, 0.008, 0.1] } }]
        probes = [{ name = "mean", temperature = "world" }]
        particles = [{ material = "rock", temperature = 300, fill = { min = [0, 0, 0], max = [0.008, 0.008, 0.008] }, radius = 0.001, count = 12 },
                     { material = "rock", temperature = 500, fill = { min = [0, 0, 0], max = [0.008, 0.008, 0.008] }, )" +
                             dumbbell + " }]",
                         {"world.gravity=[0,0,-100]", "particles.1.count=4", "materials.rock.conductivity=4000"}));
    engine->advance_to(engine->steps_in(0.03));
    const double mean = engine->take_probe_rows().back()[1];
    // Friction adds under a thousandth of a kelvin.
    EXPECT_NEAR(mean, 350, 0.005);
    for (const BodyView& clump : engine->bodies()) EXPECT_LT(clump.temperature, 450);
}

TALUS_RUN_IN(Industrial, main_variants());

TEST(IndustrialProbes, ALatticeHasItsCoordinationItsSizesAndItsStress) {
    Scene scene = scene_from(R"(
        world = { min = [0, 0, 0], max = [0.008, 0.008, 0.1], gravity = [0, 0, 0], periodic = ["x", "y"] }
        contact = { model = "linear", stiffness = 100 }
        materials.rock.density = 2500
        particles = [{ material = "rock", spheres = [{ position = [0.004, 0.004, 0.05], radius = 0.002 }] }]
        probes = [
          { name = "z", coordination = { min = [0, 0, 0.002], max = [0.008, 0.008, 0.008] } },
          { name = "d", size_distribution = "world" },
          { name = "box", stress = { min = [0.005, 0, 0.002], max = [0.009, 0.008, 0.008] } },
          { name = "round", stress = { ends = [[0.004, 0.004, 0.002], [0.004, 0.004, 0.008]], radius = 0.002 } }])");
    std::vector<Sphere> lattice;
    lattice.reserve(80);
    for (int k = 0; k < 80; ++k)
        lattice.push_back(
            {.position = Vec3{k % 4 + 0.5, k / 4 % 4 + 0.5, std::floor(k / 16.0) + 0.5} * 0.002, .radius = 0.00101});
    add_spheres(scene, lattice);
    const ProbeRow row = start(scene, {})->take_probe_rows()[0];
    EXPECT_EQ(row[1], 6);
    EXPECT_THAT(std::span(row).subspan(2, 3), testing::Each(testing::DoubleNear(0.00202, 1e-9)));
    EXPECT_THAT(std::span(row).subspan(5, 3), testing::Each(testing::DoubleNear(100 * 2e-5 / 4e-6, 0.5)));
    EXPECT_THAT(std::span(row).subspan(8, 3), testing::Each(testing::DoubleNear(0, 1e-3)));
    EXPECT_NEAR(row[13], 4 * 100 * 2e-5 / (pi * 4e-6), 0.5);
}

TEST(IndustrialScenes, WhatIsMissingOrAtOddsIsNamed) {
    const auto refusal = [](const std::vector<std::string>& overrides) {
        return refusal_of([&] { start(scene_from(on_floor, overrides), {}); });
    };
    EXPECT_THAT(refusal({"materials.rock={density=2500, young=1e6, conductivity=1}", "walls.0.temperature=300"}),
                testing::AllOf(HasSubstr("materials.rock.heat_capacity is missing"), HasSubstr("J/(kg K)")));
    EXPECT_THAT(refusal({"materials={rock={density=2500, young=1e6}, steel={rigid=true}}", "walls.0.material=steel",
                         "walls.0.temperature=300"}),
                testing::AllOf(HasSubstr("materials.steel.conductivity is missing"), HasSubstr("W/(m K)")));
    EXPECT_THAT(refusal({"materials.rock.young=1e13", "materials.rock.plasticity.unloading_ratio=2"}),
                HasSubstr("too shallow"));
    EXPECT_THAT(refusal({"particles.0.temperature=-20"}), HasSubstr("kelvin"));
    EXPECT_THAT(refusal({"particles.0.bonds.young=1e9"}), HasSubstr("no two spheres"));
    EXPECT_THAT(refusal({"particles.0.bonds={young=1e9, gap=0.1}"}), HasSubstr("smallest radius"));
    EXPECT_THAT(refusal({"materials.rock.liquid.bridge_volume=0.01"}), HasSubstr("m^3"));
    EXPECT_THAT(refusal({"materials.rock.liquid.content=0.01", "materials.rock.surface_energy=0.1"}),
                HasSubstr("both a surface_energy and a liquid"));
    EXPECT_THAT(refusal({"probes=[{name='b', bonds='world'}]"}), HasSubstr("measures bonds, and the scene has none"));

    EXPECT_THAT(
        refusal({"particles.0.spheres=[{position=[0,0,0.01], radius=0.001}, {position=[0,0,0.012], radius=0.001}]",
                 "particles.0.bonds.young=1e11", "time.step=1e-5"}),
        HasSubstr("too long for the bonds"));
}

}  // namespace
}  // namespace talus::industrial_laws
