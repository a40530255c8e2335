// Rolling and twisting resistance, JKR cohesion, and values for pairs of materials.
#include "sim/model/materials.hpp"
#include "tests/support/scenes.hpp"

namespace talus::full_law {
namespace {

constexpr double radius = 1e-3;
using std::numbers::pi;
constexpr double mass = 2500 * 4 * pi / 3 * 1e-9;

const std::string grain_on_floor = R"(
world = { min = [-1, -1, -1], max = [1, 1, 1] }
time.step = 5e-6
materials.sand = { density = 2500, young = 1e7, rolling_friction = 0.1 }
materials.steel = { young = 1e7, rolling_friction = 0.4 }
particles = [{ material = "sand", spheres = [{ position = [0, 0, 0.0009994], radius = 0.001 }] }]
walls = [{ material = "sand", plane = { point = [0, 0, 0], normal = [0, 0, 1] } }]
)";

class FullLaw : public EachVariant {
protected:
    static Sphere grain_at(double time, const std::vector<std::string>& overrides) {
        const auto engine = start(scene_from(grain_on_floor, overrides));
        engine->advance_to(engine->steps_in(time));
        return spheres_of(*engine).at(0);
    }

    // A grain on a wall, on a fixed grain, or on a fixed boulder: each form of list.
    static Scene grain_on(double partner, double gap, double speed) {
        Scene scene = empty_cube(1);
        scene.time.step = 2e-7;
        scene.materials[0].surface_energy = 0.5;
        scene.contact.large_radius = 2 * radius;
        add_spheres(scene, {{{0.5, 0.5, 0.5 + radius + gap}, {0, 0, speed}, {}, radius}});
        if (partner > 0) add_spheres(scene, {{{0.5, 0.5, 0.5 - partner}, {}, {}, partner}}, true);
        if (partner == 0) scene.walls.push_back({"", 0, Plane{{0, 0, 0.5}, {0, 0, 1}}, {}, {}});
        return scene;
    }

    static double reduced(double partner) { return partner == 0 ? radius : radius * partner / (radius + partner); }
};

TEST_P(FullLaw, ARollingSphereSlowsAtFiveSeventhsOfMuG) {
    const std::vector<std::string> rolling{"particles.0.spheres.0.velocity=[0.2,0,0]",
                                           "particles.0.spheres.0.spin=[0,200,0]"};
    const auto slowing = [&](const std::vector<std::string>& more) {
        std::vector<std::string> all = rolling;
        all.insert(all.end(), more.begin(), more.end());
        return (0.2 - grain_at(0.1, all).velocity[0]) / 0.1 / (5.0 / 7 * 9.81);
    };
    EXPECT_NEAR(slowing({}), 0.1, 0.001);
    EXPECT_NEAR(slowing({"walls.0.material=steel"}), 0.2, 0.002);
    EXPECT_NEAR(slowing({"walls.0.material=steel", "pairs=[{materials=['steel','sand'], rolling_friction=0.05}]"}),
                0.05, 0.001);
    EXPECT_NEAR(slowing({"contact={model='linear', stiffness=170}"}), 0.1, 0.001);
}

TEST_P(FullLaw, ASphereHoldsOnASlopeUpToItsRollingFrictionWithoutCreep) {
    const Sphere held = grain_at(0.2, {"world.gravity=[0.9,0,-10]"});
    EXPECT_LT(std::abs(held.position[0]), 2e-6);
    EXPECT_NEAR(grain_at(0.4, {"world.gravity=[0.9,0,-10]"}).position[0], held.position[0], 1e-9);
    EXPECT_NEAR(grain_at(0.2, {"world.gravity=[1.7,0,-10]"}).velocity[0], 0.2 * 5 / 7 * 0.7, 0.001);
}

TEST_P(FullLaw, TwistingSlowsASpinAboutTheNormal) {
    const std::string spinning = "particles.0.spheres.0.spin=[0,0,400]";
    EXPECT_NEAR(grain_at(0.1, {spinning}).spin[2], 400 - 2.5 * 0.1 * 9.81 / radius * 0.1, 2);
    EXPECT_NEAR(grain_at(0.1, {spinning, "materials.sand.twisting_friction=0"}).spin[2], 400, 1e-3);
    EXPECT_NEAR(grain_at(0.2, {spinning}).spin[2], 0, 1e-3);
}

TEST_P(FullLaw, AStickyPileKeepsItsMomentaAndLosesEnergy) {
    Scene scene = empty_cube(1);
    scene.materials[0].rolling_friction = 0.3;
    scene.materials[0].surface_energy = 2;
    scene.time.step = 2e-6;
    std::mt19937 random(3);
    std::vector<Sphere> spheres{{{0.5, 0.5, 0.5}, {}, {30, 0, 10}, 0.004}};
    for (int k = 0; k < 150; ++k) {
        const Vec3 way = unit({uniform(random, -1, 1), uniform(random, -1, 1), uniform(random, -1, 1)});
        const Sphere next{Vec3{0.5, 0.5, 0.5} + way * uniform(random, 0.0051, 0.009), way * -0.4,
                          cross(way, {300, 200, 0}), radius};
        if (std::ranges::none_of(
                spheres, [&](const Sphere& other) { return length(other.position - next.position) < 2 * radius; }))
            spheres.push_back(next);
    }
    add_spheres(scene, spheres);
    const auto engine = start(scene);
    const auto moments = [&] {
        std::array<Vec3, 2> sums{};
        for (const Sphere& each : spheres_of(engine->frame({{FieldId::velocity, FieldId::spin, FieldId::mass}}))) {
            sums[0] = sums[0] + each.velocity * sphere_mass(each);
            sums[1] = sums[1] + (cross(each.position - Vec3{0.5, 0.5, 0.5}, each.velocity) +
                                 each.spin * (0.4 * each.radius * each.radius)) *
                                    sphere_mass(each);
        }
        return sums;
    };
    const auto before = moments();
    engine->advance_to(8000);
    EXPECT_GT(census_of(engine->solvers()).small_small, 10);
    EXPECT_GT(census_of(engine->solvers()).large_small, 10);
    EXPECT_LT(length(moments()[0] - before[0]), 1e-4 * mass * 0.4 * 100);
    EXPECT_LT(length(moments()[1] - before[1]), 1e-3 * length(before[1]));
}

// With the work of adhesion w twice the surface energy, the contact bears 3/2 pi w R.
TEST_P(FullLaw, CohesionHoldsUpToThePullOffForceOfJkr) {
    for (const double partner : {0.0, radius, 5 * radius}) {
        for (const double share : {0.98, 1.02}) {
            Scene scene = grain_on(partner, -1e-7, 0);
            scene.time.step = 2e-6;
            scene.gravity_table = {{0.002, 0.02}, {{}, {0, 0, share * 3 * pi * 0.5 * reduced(partner) / mass}}};
            const auto engine = start(scene);
            engine->advance_to(12000);
            const Sphere grain = spheres_of(*engine).at(0);
            EXPECT_EQ(grain.velocity[2] > 0.01, share > 1) << partner;
            EXPECT_TRUE(std::isfinite(length(grain.velocity) + length(grain.spin)));
        }
    }
}

// The loss is the work of tearing: 7.09 (w^5 R^4 / E^2)^(1/3), as Thornton and Ning (1998) give it.
TEST_P(FullLaw, AnElasticImpactLosesTheWorkOfTearingAndNeverGivesNan) {
    for (const double partner : {0.0, radius, 5 * radius}) {
        Scene scene = grain_on(partner, 1e-7, -0.1);
        scene.materials[0].restitution = 1;
        scene.contact.skin = 0.011 * radius;  // so that lists are rebuilt while it adheres
        const auto engine = start(scene);
        engine->advance_to(5000);
        const double work = 7.09 * std::cbrt(std::pow(reduced(partner), 4) / std::pow(1e7 / 1.82, 2));
        const double speed = spheres_of(*engine)[0].velocity[2];
        EXPECT_NEAR(mass / 2 * (0.01 - speed * speed), work, 0.01 * work) << partner;
        EXPECT_GT(rebuilds_of(engine->solvers()), 0);
    }
}

TEST_P(FullLaw, APairSetsItsOwnRestitutionAndFriction) {
    const Sphere grain =
        grain_at(0.001, {"walls.0.material=steel", "world.gravity=[0,0,0]", "time.step=1e-6",
                         "particles.0.spheres.0.velocity=[1,0,-1]", "particles.0.spheres.0.position.2=0.001",
                         "pairs=[{materials=['sand','steel'], restitution=0.9, friction=0}]"});
    EXPECT_NEAR(grain.velocity[2], 0.9, 0.005);
    EXPECT_NEAR(grain.velocity[0], 1, 1e-6);
}

TALUS_RUN_IN(FullLaw, main_variants());

}  // namespace
}  // namespace talus::full_law
