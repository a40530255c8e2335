// Breakage, the counts of collisions, and impact wear.
#include "sim/model/breakage.hpp"

#include <gmock/gmock.h>

#include "tests/support/scenes.hpp"

namespace talus::breakage {
namespace {

using testing::HasSubstr;

const std::string stones = R"(
world = { min = [-0.05, -0.05, -0.05], max = [0.05, 0.05, 0.05], gravity = [0, 0, 0] }
materials.ore = { density = 2500, young = 1e8, breakage = { energy = 2, deviation = 0, smallest_radius = 0.0003 } }
materials.anvil = { rigid = true }
particles = [{ material = "ore", spheres = [{ position = [0, 0, 0.00101], radius = 0.001 }] }]
)";
const std::string anvil = "walls=[{name='anvil', material='anvil', plane={point=[0,0,0], normal=[0,0,1]}}]";

std::vector<Sphere> weighed(Engine& engine) {
    return spheres_of(engine.frame({{FieldId::velocity, FieldId::spin, FieldId::mass}}));
}

struct Totals {
    double mass = 0;
    Vec3 momentum{};
    double energy = 0;
};

Totals totals_of(const std::vector<Sphere>& spheres) {
    Totals sum;
    for (const Sphere& each : spheres) {
        const double mass = sphere_mass(each);
        sum = {sum.mass + mass, sum.momentum + each.velocity * mass,
               sum.energy + mass * (dot(each.velocity, each.velocity) / 2 +
                                    0.2 * std::pow(each.radius, 2) * dot(each.spin, each.spin))};
    }
    return sum;
}

TEST(Fragments, HaveTheVolumeOfTheirParentAndAreNeverTooSmall) {
    std::mt19937 random(3);
    for (int round = 0; round < 300; ++round) {
        const Breakage breakage{1, 1 / uniform(random, 1.26, 25)};
        const std::vector<double> radii = fragment_radii(breakage, 1, std::pow(10, uniform(random, -1.5, 3)));
        double volume = 0;
        for (const double radius : radii) volume += std::pow(radius, 3);
        ASSERT_NEAR(volume, 1, 1e-12);
        ASSERT_GE(radii.size(), 2);
        ASSERT_GE(radii.back(), breakage.smallest_radius * (1 - 1e-12));
    }
}

TEST(Fragments, OverlapNothingAndStayOnTheirSideOfAThinWall) {
    const Scene scene =
        scene_from(stones, {"walls=[{material='anvil', cylinder={ends=[[0,0,-0.04],[0,0,0.04]], radius=0.004}}]"});
    std::vector<Sphere> all(27);
    for (int k = 0; k < 27; ++k) {
        const std::array place{k % 3, k / 3 % 3, k / 9};
        all[static_cast<std::size_t>(k)] = {.position = Vec3{place[0] - 1.0, place[1] - 1.0, place[2] - 1.0} * 0.002,
                                            .radius = 0.001};
    }
    FragmentPlacer placer(scene.world, Obstacles::walls_at_start(scene), all);
    std::vector<Sphere> after;
    for (std::size_t k = 0; k < all.size(); ++k) {
        const std::vector<Sphere> fragments =
            k % 2 == 0 ? placer.replace(all[k], fragment_radii({1, 0.0002}, 0.001, 20), 0.0002, k)
                       : std::vector{all[k]};
        ASSERT_FALSE(fragments.empty());
        after.insert(after.end(), fragments.begin(), fragments.end());
    }
    for (std::size_t i = 0; i < after.size(); ++i) {
        ASSERT_LE(std::hypot(after[i].position[0], after[i].position[1]) + after[i].radius, 0.004);
        for (std::size_t j = 0; j < i; ++j)
            ASSERT_GE(length(after[i].position - after[j].position), (after[i].radius + after[j].radius) * (1 - 1e-12));
    }
}

TEST(Fragments, AreRefusedWhereTheyCouldNotBeRight) {
    const auto refusal = [](const std::string& change) {
        return refusal_of([&] { start(scene_from(stones, {change}), host_mode()[0].request); });
    };
    EXPECT_THAT(refusal("materials.ore.breakage={energy=2}"),
                testing::AllOf(HasSubstr("smallest_radius"), HasSubstr("m")));
    EXPECT_THAT(refusal("bodies=[{material='ore', clump=[[0,0,0,0.001]], position=[0,0,0.01]}]"),
                HasSubstr("clumps cannot break"));
    EXPECT_THAT(refusal("materials.ore.breakage.t10_limit=60"), HasSubstr("0.6 for 60%"));
}

class Breaking : public EachVariant {};

// Each of two like spheres takes half of the energy, and a large one has more mass to spread it over.
TEST_P(Breaking, TwoSpheresShareTheBlowAndKeepTheirMassAndMomentum) {
    for (const auto& [radius, energy, broken] :
         {std::tuple(0.001, 1.95, 0), {0.001, 2.05, 2}, {0.002, 1.95, 0}, {0.002, 2.05, 1}}) {
        const double ratio = std::pow(radius / 0.001, 3);
        const double speed = std::sqrt(4 * energy * (1 + ratio) / ratio);
        const auto engine = start(
            scene_from(stones, {"contact.large_radius=0.0015",
                                fmt::format("particles.0.spheres=[{{position=[0,0,0], radius=0.001, velocity=[{},1,0], "
                                            "spin=[0,0,90]}}, {{position=[{},0,0], radius={}, velocity=[0,1,0]}}]",
                                            speed, 0.00101 + radius, radius)}));
        const Totals before = totals_of(weighed(*engine));
        engine->advance_to(960);
        const Totals after = totals_of(weighed(*engine));
        EXPECT_EQ(engine->particle_counts().broken, broken) << radius << " " << energy;
        EXPECT_EQ(engine->particle_counts().removed, 0);
        EXPECT_NEAR(after.mass, before.mass, 1e-6 * before.mass);
        EXPECT_LT(length(after.momentum - before.momentum), 1e-5 * length(before.momentum));
        EXPECT_LT(after.energy, before.energy);
    }
}

TEST_P(Breaking, ABlowThatASphereSurvivesWeakensItAsTavaresAndKingSay) {
    const auto engine = start(scene_from(stones, {anvil, "particles.0.spheres.0.velocity=[0,0,-1.4142136]"}));
    engine->advance_to(960);
    double damage = 0;
    for (int round = 0; round < 100; ++round) damage = std::pow(10 * 0.5 / (15 - 5 * damage), 2);
    EXPECT_NEAR(engine->frame({{FieldId::fracture_energy}}).find(FieldId::fracture_energy)[0], 2 * (1 - damage), 0.002);
}

// Two Hertz contacts then hold 2 J/kg.
TEST_P(Breaking, ASphereThatIsPressedSlowlyBreaksAtItsFractureEnergy) {
    const auto engine = start(
        scene_from(stones, {anvil, "particles.0.spheres.0.position=[0,0,0.001]", "time.step=4e-7",
                            "walls=[{material='anvil', plane={point=[0,0,0], normal=[0,0,1]}}, {material='anvil', "
                            "plane={point=[0,0,0.002], normal=[0,0,-1]}, motion.velocity=[0,0,-0.02]}]"}));
    while (engine->particle_counts().broken == 0 && engine->steps() < 20000) engine->advance_to(engine->steps() + 96);
    const double energy = 2 * sphere_mass({.radius = 0.001, .density = 2500});
    const double overlap = std::pow(energy / 2 / (8.0 / 15 * 1e8 / 0.91 * std::sqrt(0.001)), 0.4);
    EXPECT_NEAR(0.02 * engine->time(), 2 * overlap, 0.02 * 100 * 4e-7);
}

TEST_P(Breaking, ASphereWithNoRoomForItsFragmentsWaitsUntilItHas) {
    const auto engine = start(scene_from(
        stones, {"materials.ore.breakage.smallest_radius=0.00075", "particles.0.spheres.0.velocity=[0,0,-3]",
                 "walls=[{material='anvil', plane={point=[0,0,0], normal=[0,0,1]}}, {material='anvil', "
                 "plane={point=[0,0,0.0021], normal=[0,0,-1]}},"
                 "{material='anvil', cylinder={ends=[[0,0,0],[0,0,0.0021]], radius=0.00105}, until=0.001}]"}));
    engine->advance_to(engine->steps_in(0.001) - 1);
    EXPECT_EQ(engine->particle_counts().broken, 0);
    EXPECT_THAT(engine->take_notes(), testing::ElementsAre(HasSubstr("no room")));
    engine->advance_to(engine->steps_in(0.003));
    EXPECT_EQ(engine->particle_counts().spheres, 2);
}

TEST_P(Breaking, FragmentsKeepTheTotalsOfAMachine) {
    Scene scene = crusher_scene();
    const auto engine = start(scene);
    const double first = totals_of(weighed(*engine)).mass;
    engine->advance_to(last_step(*engine));
    ASSERT_GT(engine->particle_counts().broken, 20);
    const double fed = feed_totals_of(engine->solvers())[0].mass;
    EXPECT_NEAR(totals_of(weighed(*engine)).mass + engine->outlet_totals()[0].mass, first + fed, 1e-6 * first);
    double beyond = engine->outlet_totals()[0].mass;
    for (const Sphere& each : weighed(*engine)) beyond += each.position[0] > 0.005 ? sphere_mass(each) : 0;
    for (const Sphere& each : weighed(*start(scene))) beyond -= each.position[0] > 0.005 ? sphere_mass(each) : 0;
    EXPECT_NEAR(engine->take_probe_rows().back().back(), beyond, 1e-5 * first);
}

TEST_P(Breaking, EachCollisionIsCountedOnceByItsEnergyAndWearsTheTriangleThatItStrikes) {
    const auto engine = start(scene_from(R"(
        world = { min = [-0.05, -0.05, -0.05], max = [0.05, 0.05, 0.05], gravity = [0, 0, 0] }
        time.probe_every = 0.002
        contact.large_radius = 0.0015
        output.fields = ["impact_wear"]
        materials.a = { density = 2500, young = 1e8 }
        materials.b = { density = 2500, young = 1e8 }
        walls = [{ material = "b", mesh = ")" TALUS_TESTS_FOLDER R"(/support/plate.obj", motion.velocity = [0, 0, 1] }]
        probes = [{ name = "all", collisions = { min = 1e-6, max = 1e-3, per_decade = 1 } },
                  { name = "b", collisions = { min = 1e-6, max = 1e-3, per_decade = 1 }, material = "b" }]
        bodies = [{ material = "a", clump = [[0, 0, 0, 0.001], [0, 0, 0.002, 0.001]], position = [0.02, 0.004, 0.0013], velocity = [0, 0, -3] }]
        [[particles]]
        material = "a"
        spheres = [{ position = [0, 0, 0.03], radius = 0.001, velocity = [1, 0, 0] }, { position = [0.0023, 0, 0.03], radius = 0.001 },
                   { position = [0, 0.02, 0.03], radius = 0.001, velocity = [2, 0, 0] }, { position = [0.0033, 0.02, 0.03], radius = 0.002 },
                   { position = [0, -0.02, 0.03], radius = 0.002, velocity = [4, 0, 0] }, { position = [0.0043, -0.02, 0.03], radius = 0.002 },
                   { position = [-0.02, 0.02, 0.0013], radius = 0.001, velocity = [0.5, 0, -1] }])"));
    engine->advance_to(engine->steps_in(0.002));
    EXPECT_THAT(engine->take_probe_rows().back(), testing::ElementsAre(0.002, 1, 2, 2, 0, 1, 1));
    const std::vector<Frame> frames = engine->frames({{FieldId::impact_wear}});
    const float* wear = std::ranges::find(frames, "wall", &Frame::kind)->find(FieldId::impact_wear);
    const double mass = sphere_mass({.radius = 0.001, .density = 2500});
    // Both just touch at the end of a step, and are counted in the next, after a first slight push.
    EXPECT_NEAR(wear[0] * 0.06 * 0.012 / (engine->bodies()[0].mass * 16 / 2), 1, 1e-3);
    EXPECT_NEAR(wear[1] * 0.06 * 0.012 / (mass * 4 / 2), 1, 1e-3);
}

TALUS_RUN_IN(Breaking, main_variants());

}  // namespace
}  // namespace talus::breakage
