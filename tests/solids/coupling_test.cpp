// Bodies of both kinds and cloth against grains, fluids and each other.
#include <numbers>

#include "tests/solids/solids.hpp"

namespace talus {
namespace {

class Couplings : public SolidTest {};

TEST_P(Couplings, EveryPairKeepsItsMomentum) {
    // About the origin; the second of a pair comes from above.
    const std::vector<std::string> kinds{
        R"([[bodies]]
material = 'wood'
box = [0.08, 0.08, 0.04]
position = [0.004, 0, Z])",
        R"([[bodies]]
material = 'wood'
box = [0.08, 0.08, 0.04]
shape = 'particles'
position = [0.004, 0, Z])",
        R"([[cloths]]
sheet = { corner = [-0.07, -0.07, Z], u = [0.14, 0, 0], v = [0, 0.14, 0], cells = [7, 7] }
area_density = 2
stretch = 200
damping = 0)",
        R"([[particles]]
material = 'sand'
fill = { min = [-0.03, -0.03, LOW], max = [0.03, 0.03, HIGH] }
radius = 0.004
count = 60)",
        R"([[fluids]]
fill = { min = [-0.02, -0.02, LOW], max = [0.02, 0.02, HIGH] }
spacing = 0.01)"};
    const auto at = [](const std::string& kind, double z) {
        return replaced(
            replaced(replaced(kind, "LOW", fmt::format("{}", z - 0.02)), "HIGH", fmt::format("{}", z + 0.02)), "Z",
            fmt::format("{}", z));
    };
    for (std::size_t a = 0; a < 3; ++a) {
        for (std::size_t b = a; b < kinds.size(); ++b) {
            SCOPED_TRACE(kinds[a] + "\n" + kinds[b]);
            const auto engine =
                after(0, at(kinds[a], 0) + "\n" + at(kinds[b], 0.05) + "\nvelocity = [0.1, 0, -1]\n",
                      {in_space, "materials.sand.young=1e5", "materials.wood.young=2e5", "time.step=1e-4"});
            const Wrench before = momentum_of(*engine);
            engine->advance_to(1200);
            EXPECT_THAT(momentum_of(*engine).force, IsWithin(0.01 * length(before.force), before.force));
            EXPECT_THAT(momentum_of(*engine).torque, IsWithin(0.002 * length(before.force), before.torque));
            const Vec3 struck =
                a < 2 ? engine->bodies()[0].velocity : engine->solvers().cloth->frame({}).vector(FieldId::velocity, 27);
            EXPECT_LT(struck[2], -0.1);
        }
    }
}

TEST_P(Couplings, ABodyRestsOnGrainsAndGrainsOnIt) {
    for (const char* shape : {"convex", "particles"}) {
        const auto engine = after(
            0.35,
            fmt::format(
                R"(bodies = [{{ material = 'wood', shape = '{}', box = [0.1, 0.1, 0.04], position = [0, 0, 0.04] }}]
particles = [{{ material = 'wood', spheres = [{{ position = [-0.03, -0.03, 0.01], radius = 0.01 }}, {{ position = [0.03, -0.03, 0.01], radius = 0.01 }},
 {{ position = [0, 0.03, 0.01], radius = 0.01 }}, {{ position = [0, 0, 0.08], radius = 0.02 }}] }}]
probes = [{{ name = 'load', wall_force = 'floor' }}, {{ name = 'mass', mass = 'world' }}])",
                shape),
            {on_a_floor, "time.step=1e-4"});
        const std::vector<ProbeRow> rows = engine->take_probe_rows();
        const double mass = 500 * (4e-4 + 4 * std::numbers::pi / 3 * 11e-6);
        EXPECT_NEAR(rows.back()[4], mass, 1e-6);
        EXPECT_NEAR(mean_of(rows, 3, 0.2) / (-9.81 * mass), 1, 0.01) << shape;
        EXPECT_NEAR(engine->bodies()[0].pose.shift[2], 0.039, 0.002) << shape;
        EXPECT_NEAR(spheres_of(*engine)[3].position[2], 0.078, 0.003) << shape;
    }
}

// It rolls on both sides of a right angle, so its radius of rolling is less by the root of 2. A distance field would
// have it a quarter of a cell deep in the crease.
TEST_P(Couplings, ABallRollsDownTheGrooveOfAConcaveBody) {
    const Folder folder;
    const std::string trough =
        folder.write("trough.obj",
                     "v -.1 -.3 .1\nv 0 -.3 0\nv .1 -.3 .1\nv .1 -.3 -.03\nv -.1 -.3 -.03\n"
                     "v -.1 .3 .1\nv 0 .3 0\nv .1 .3 .1\nv .1 .3 -.03\nv -.1 .3 -.03\n"
                     "f 1 2 7 6\nf 2 3 8 7\nf 3 4 9 8\nf 4 5 10 9\nf 5 1 6 10\nf 5 4 3 2 1\nf 6 7 8 9 10\n");
    const std::string fixed = fmt::format("bodies = [{{ material = 'sand', mesh = '{}', fixed = true }}", trough);
    const std::vector<std::string> overrides{"world.gravity=[0,2,-9.81]", "materials.sand.young=1e8"};
    for (const double radius : {0.005, 0.02}) {
        const double height = radius * std::numbers::sqrt2;
        const auto check = [&](const Vec3& position, const Vec3& velocity, const char* kind) {
            EXPECT_NEAR(position[2], height, 0.002 * radius) << kind << radius;
            EXPECT_NEAR(velocity[1], 2 * 0.15 / (1 + 0.4 * 2), 0.003) << kind << radius;
        };
        const std::string place = fmt::format("position = [0, -0.2, {}]", height);
        const Sphere grain =
            spheres_of(
                *after(0.15,
                       fmt::format("{}]\nparticles = [{{ material = 'sand', spheres = [{{ {}, radius = {} }}] }}]",
                                   fixed, place, radius),
                       overrides))
                .at(0);
        check(grain.position, grain.velocity, "a grain of ");
        const BodyView body =
            after(0.15, fmt::format("{}, {{ material = 'sand', sphere = {}, {} }}]", fixed, radius, place), overrides)
                ->bodies()
                .at(1);
        check(body.pose.shift, body.velocity, "a body of ");
    }
}

TEST_P(Couplings, ALightPlateComesToRestOnManyStiffSpheres) {
    const BodyView plate =
        after(
            0.2,
            R"(bodies = [{ material = 'sand', box = [0.3, 0.3, 0.02], position = [0, 0, -0.01], shape = 'particles', fixed = true },
 { material = 'wood', box = [0.25, 0.25, 0.002], position = [0, 0, 0.0012] }])",
            {"materials.wood.young=1e9", "materials.sand.young=1e9"})
            ->bodies()[1];
    EXPECT_THAT(plate.pose.shift, IsWithin(2e-5, Vec3{0, 0, 0.001}));
    EXPECT_LT(length(plate.velocity), 1e-3);
}

TEST(Coupling, ABoxFloatsAsArchimedesSays) {
    for (const char* change : {"bodies.0.shape=convex", "bodies.0.shape=particles", "sph.method=dfsph"}) {
        const auto engine = start(
            scene_with(
                R"(bodies = [{ name = 'raft', material = 'wood', box = [0.08, 0.08, 0.04], position = [0.08, 0.08, 0.065] }]
walls = [{ name = 'tank', material = 'wood', tank = { min = [0, 0, 0], max = [0.16, 0.16, 0.2] } }]
fluids = [{ fill = { vessel = 'tank', level = 0.06 }, spacing = 0.01, viscosity = 2 }]
probes = [{ name = 'raft', body_position = 'raft' }, { name = 'level', level = [0.02, 0.02] }, { name = 'load', wall_force = 'tank' }, { name = 'water', mass = 'world', of = 'fluids' }])",
                {change, "world.min.2=-0.01", "world.max.2=0.2", "materials.wood.young=1e5"}),
            {.mode = Mode::host});
        engine->advance_to(engine->steps_in(1.2));
        const std::vector<ProbeRow> rows = engine->take_probe_rows();
        const double freeboard = mean_of(rows, 3, 0.7) + 0.02 - mean_of(rows, 4, 0.7);
        fmt::print("measured | {} | freeboard {:.5f} of 0.02\n", change, freeboard);
        // The raft is only two particles deep, and its edges are good to a quarter of one.
        EXPECT_NEAR(freeboard, 0.02, 0.0025) << change;
        if (engine->scene().sph.method == SphMethod::dfsph) continue;
        EXPECT_NEAR(mean_of(rows, 7, 0.7) / (-9.81 * (rows.back()[8] + 0.128)), 1, 0.03) << change;
    }
}

TEST(Coupling, AClothDoesNotCrushWater) {
    for (const char* method : {"sph.method=wcsph", "sph.method=dfsph"}) {
        const auto engine = finished(start(
            shipped(TALUS_TESTS_FOLDER "/validation/scenes/hammock.toml",
                    {method, "feeds=[]", "probes=[]", "time.end=0.6", "cloths.0.stretch=200",
                     "fluids=[{fill={min=[-0.03,-0.03,0.205], max=[0.03,0.03,0.3]}, spacing=0.008, viscosity=0.5}]"}),
            {.mode = Mode::host}));
        EXPECT_LT(fluid_totals_of(engine->solvers()).density_error, 0.005) << method;
        EXPECT_EQ(engine->outlet_totals(Matter::fluids)[0].count, 0) << method;
    }
}

TEST_P(Couplings, AJetTurnsAWheel) {
    const auto engine = start(
        shipped("water-wheel", {"fluids.0.spacing=0.016", "fluids.0.inlet.centre.2=0.5", "bodies.0.resolution=40"}));
    engine->advance_to(engine->steps_in(0.3));
    const BodyView wheel = engine->bodies()[0];
    EXPECT_GT(wheel.spin[1], 0.5);
    EXPECT_THAT(wheel.pose.shift, IsWithin(1e-4, Vec3{0, 0, 0.3}));
}

TEST_P(Couplings, AClothCarriesBodiesAndABoulder) {
    for (const char* load :
         {"bodies = [{ material = 'wood', box = [0.06, 0.06, 0.06], position = [0, 0, 0.04] }]",
          "bodies = [{ material = 'wood', box = [0.06, 0.06, 0.06], shape = 'particles', position = [0, 0, 0.04] }]",
          "particles = [{ material = 'wood', spheres = [{ position = [0, 0, 0.045], radius = 0.03722 }] }]"}) {
        const auto engine = after(0.6, std::string(load) + R"(
cloths = [{ name = 'c', sheet = { corner = [-0.1, -0.1, 0], u = [0.2, 0, 0], v = [0, 0.2, 0], cells = [8, 8] }, stretch = 100, area_density = 1, damping = 200, pinned = [{ min = [-1, -1, -1], max = [-0.1, 1, 1] }, { min = [0.1, -1, -1], max = [1, 1, 1] }] }]
probes = [{ name = 'pins', pin_force = 'c' }])",
                                  {"materials.wood.young=1e5"});
        EXPECT_NEAR(mean_of(engine->take_probe_rows(), 3, 0.4) / (-9.81 * (0.108 + 0.04)), 1, 0.03) << load;
    }
}

TEST_P(Couplings, FeedsAndFillsMakeClumpsWhichLeaveWhole) {
    const auto engine = after(
        0,
        R"(particles = [{ material = 'sand', clump = [[0, 0, 0, 1], [1, 0, 0, 1]], fill = { min = [0, 0, 0], max = [0.2, 0.2, 0.1] }, radius = 0.01, count = 50, velocity = [0, 0, -2] }]
feeds = [{ material = 'sand', clump = [[0, 0, 0, 1], [1, 0, 0, 1], [0, 1, 0, 1]], region = { min = [0, 0, 0.1], max = [0.2, 0.2, 0.2] }, radius = 0.01, count_rate = 1000, count = 30, velocity = [0, 0, -2] }]
outlets = [{ region = { min = [-1, -1, -1], max = [1, 1, -0.12] } }]
probes = [{ name = 'flow', mass_flow = { point = [0, 0, -0.05], normal = [0, 0, -1] } }])",
        {"time.step=1e-4"});
    engine->advance_to(400);
    EXPECT_EQ(engine->particle_counts().bodies, 80);
    EXPECT_EQ(census_of(engine->solvers()).members, 190);
    engine->advance_to(2500);
    const double mass = 80 * 2500 * 4 * std::numbers::pi / 3 * 1e-6;
    EXPECT_EQ(engine->particle_counts().present(), 0);
    EXPECT_EQ(engine->particle_counts().removed, 80);
    EXPECT_EQ(census_of(engine->solvers()).members, 0);
    EXPECT_NEAR(engine->outlet_totals()[0].mass, mass, 1e-5);
    EXPECT_NEAR(engine->take_probe_rows().back()[2], mass, 1e-5);
}

TEST_P(Couplings, ARunGoesOnInAnotherMode) {
    const auto unbroken = start(solids_scene());
    unbroken->advance_to(60);
    for (const Variant& other : main_variants()) {
        const auto engine = start(solids_scene());
        engine->advance_to(43);
        Notes notes;
        engine->set_execution(other.request, notes);
        engine->advance_to(60);
        const std::vector<BodyView> found = engine->bodies();
        const std::vector<BodyView> right = unbroken->bodies();
        ASSERT_EQ(found.size(), right.size());
        for (std::size_t k = 0; k < found.size(); ++k)
            EXPECT_THAT(found[k].pose.shift, IsWithin(2e-5, right[k].pose.shift)) << other << k;
    }
}

TALUS_RUN_IN(Couplings, main_variants());

}  // namespace
}  // namespace talus
