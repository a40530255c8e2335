// Cloth on sharp things, under heavy ones, in fluids, and at the ends of the world.
#include <random>

#include "sim/model/fabric.hpp"
#include "tests/solids/solids.hpp"

namespace talus {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr const char* all_round =
    "pinned = [{ min = [-1, -1, -1], max = [-0.2, 1, 1] }, { min = [0.2, -1, -1], max = [1, 1, 1] }, "
    "{ min = [-1, -1, -1], max = [1, -0.2, 1] }, { min = [-1, 0.2, -1], max = [1, 1, 1] }]";
constexpr const char* steel = "materials.steel={density=7800, young=1e8}";

// 0.4 m wide about the z axis. With an odd number of cells, no vertex is on the other two.
std::string square_cloth(double height, int cells, const std::string& keys) {
    return fmt::format(
        "cloths = [{{ name = 'c', sheet = {{ corner = [-0.2, -0.2, {0}], u = [0.4, 0, 0], v = [0, 0.4, 0], "
        "cells = [{1}, {1}] }}, {2} }}]\n",
        height, cells, keys);
}

std::unique_ptr<Engine> on_host_after(double seconds, const std::string& keys,
                                      const std::vector<std::string>& overrides = {}) {
    auto engine = start(scene_with(keys, overrides), {.mode = Mode::host, .threads = 1});
    engine->advance_to(engine->steps_in(seconds));
    return engine;
}

Box box_of_cloth(const Engine& engine) {
    Box box = Box::none();
    for (const Vec3& vertex : engine.solvers().cloth->frame({}).positions) box.include(vertex);
    return box;
}

TEST(ClothOnEdges, HangsOnWhatPassesBetweenItsVertices) {
    const Folder folder;
    const auto mesh = [&](const char* name, const char* text) {
        return fmt::format("walls = [{{ name = 'w', material = 'wood', mesh = '{}' }}]\n",
                           folder.write(name, text).string());
    };
    for (const std::string& under : std::vector<std::string>{
             "walls = [{ name = 'w', material = 'wood', cylinder = { ends = [[0,-1,0], [0,1,0]], radius = 5e-4 } }]\n",
             "walls = [{ name = 'w', material = 'wood', cylinder = { ends = [[0,0,-1], [0,0,0]], radius = 2e-3 } }]\n",
             "walls = [{ name = 'w', material = 'wood', tank = { min = [0, -1, -1], max = [1, 1, 0] } }]\n",
             mesh("blade.obj", "v 0 -1 0\nv 0 1 0\nv 0 1 -1\nv 0 -1 -1\nf 1 2 3 4\n"),
             mesh("spike.obj",
                  "v 0.002 0 0\nv 0.01 0 -1\nv -0.01 0.01 -1\nv -0.01 -0.01 -1\nf 1 2 3\nf 1 3 4\nf 1 4 2\n"),
             "bodies = [{ material = 'wood', box = [0.002, 1, 0.002], position = [0, 0, 0], fixed = true }]\n",
             ("bodies = [{ material = 'wood', capsule = { radius = 1e-3, length = 1 }, position = [0, 0, 0], "
              "orientation = [1, 1, 0, 0], fixed = true }]\n")}) {
        const bool is_wall = under[0] == 'w';
        const auto engine = on_host_after(1.5, under + square_cloth(0.03, 7, "stretch = 100, damping = 20") +
                                                   (is_wall ? "probes = [{ name = 'load', wall_force = 'w' }]" : ""));
        const Box box = box_of_cloth(*engine);
        // Within half a cell.
        EXPECT_NEAR(box.max[2], 0, 0.03) << under;
        EXPECT_LT(box.min[2], -0.15) << under;
        if (!is_wall) continue;
        EXPECT_NEAR(mean_of(engine->take_probe_rows(), 3, 1) / (-9.81 * 0.2 * 0.16), 1, 0.03) << under;
    }
}

TEST(ClothOnEdges, NoLineCutsThroughAtAnyAngleOrSpeed) {
    std::mt19937 random(21);
    for (int trial = 0; trial < 12; ++trial) {
        const double angle = uniform(random, 0, std::numbers::pi);
        const double speed = uniform(random, 0.5, 8);
        const std::string keys =
            fmt::format(
                "walls = [{{ material = 'wood', cylinder = {{ ends = [[{}, {}, -0.02], [{}, {}, -0.02]], "
                "radius = {} }}, motion = {{ velocity = [0, 0, {}] }} }}]\n",
                std::cos(angle), std::sin(angle), -std::cos(angle), -std::sin(angle), uniform(random, 2e-4, 5e-3),
                speed) +
            square_cloth(0, 5 + trial % 4, fmt::format("stretch = 500, thickness = {}", uniform(random, 1e-3, 1e-2)));
        const auto engine = on_host_after(0.6 / speed, keys, {in_space});
        // It has been carried along.
        EXPECT_GT(box_of_cloth(*engine).max[2], speed * engine->time() - 0.02 - 0.04) << keys;
    }
}

TEST(ClothUnderLoads, ThrowsBackWhatIsHeavyOrFastWithNoMoreEnergy) {
    const auto body = [](const char* shape, double speed) {
        return fmt::format(
            "bodies = [{{ material = 'steel', {}, position = [0.01, 0.02, 0.1], velocity = [0, 0, {}] }}]\n", shape,
            -speed);
    };
    for (const std::string& thrown :
         {body("sphere = 0.07", 3), body("sphere = 0.004", 60),
          body("box = [0.06, 0.06, 0.06], orientation = [0.9, 0.3, 0.3, 0]", 5),
          body("capsule = { radius = 0.002, length = 0.15 }", 6), body("box = [0.15, 0.002, 0.1]", 5),
          std::string("particles = [{ material = 'steel', spheres = [{ position = [0.01, 0.02, 0.06], radius = 0.05, "
                      "velocity = [0, 0, -5] }] }]\n")}) {
        const auto engine =
            on_host_after(0.25,
                          thrown + square_cloth(0, 9, std::string("stretch = 3000, thickness = 0.002, ") + all_round) +
                              "probes = [{ name = 'all', energy = 'total' }, { name = 'v', mean_velocity = 'world', "
                              "material = 'steel' }]",
                          {steel, in_space, "time.probe_every=0.002"});
        const std::vector<ProbeRow> rows = engine->take_probe_rows();
        EXPECT_GT(std::ranges::max(rows, {}, [](const ProbeRow& row) { return row[4]; })[4], 0) << thrown;
        EXPECT_LT(rows.back()[1], rows[0][1]) << thrown;
    }
}

class ClothOnATable : public SolidTest {};

TEST_P(ClothOnATable, BearsABlockThatFallsAndIsNoSpring) {
    const auto engine = after(
        0.04,
        square_cloth(0.001, 5, "stretch = 100, thickness = 0.002") +
            "bodies = [{ material = 'steel', box = [0.1, 0.1, 0.1], position = [0, 0, 0.06], velocity = [0, 0, -2] }]",
        {steel, on_a_floor, "probes=[{name='load', wall_force='floor'}]", "time.probe_every=0.01"});
    EXPECT_THAT(engine->bodies()[0].pose.shift, IsWithin(5e-5, Vec3{0, 0, 0.052}));
    EXPECT_NEAR(engine->take_probe_rows().back()[3] / (-9.81 * (7.8 + 0.032)), 1, 0.01);
}

TALUS_RUN_IN(ClothOnATable, main_variants());

TEST(ClothUnderLoads, AllKindsComeToRestOnItsThickness) {
    for (const std::string load :
         {"bodies = [{ material = 'steel', sphere = 0.02, position = [0.01, 0, 0.05] }]",
          "bodies = [{ material = 'wood', box = [0.5, 0.5, 0.04], position = [0.01, 0, 0.05] }]",
          "bodies = [{ material = 'wood', box = [0.1, 0.1, 0.04], position = [0, 0, 0.023] }, "
          "{ material = 'steel', box = [0.1, 0.1, 0.04], position = [0, 0, 0.063] }]",
          "particles = [{ material = 'sand', spheres = [{ position = [0.01, 0, 0.05], radius = 0.02 }] }]"}) {
        const auto engine = on_host_after(0.4, square_cloth(0.0015, 5, "stretch = 1000, thickness = 0.003") + load,
                                          {steel, on_a_floor});
        const double height = load[0] == 'b' ? engine->bodies()[0].pose.shift[2] : spheres_of(*engine)[0].position[2];
        EXPECT_NEAR(height, 0.023, 2e-4) << load;
    }
}

TEST(ClothUnderLoads, ABlockOnItHoldsOrSlidesByCoulombsLaw) {
    for (const double pull : {4.0, 7.0}) {
        const auto engine = on_host_after(
            0.2,
            square_cloth(0.002, 8, "thickness = 0.004, pinned = [{ min = [-1, -1, -1], max = [-0.2, 1, 1] }]") +
                "bodies = [{ material = 'wood', box = [0.1, 0.1, 0.02], position = [-0.05, 0, 0.014] }]",
            {on_a_floor, fmt::format("world.gravity=[{},0,-10]", pull)});
        EXPECT_THAT(engine->bodies()[0].velocity, IsWithin(0.008, Vec3{std::max(pull - 5, 0.0) * 0.2, 0, 0}));
    }
}

// Midway between a plate that moves and one that does not.
TEST(ClothInFluid, FeelsCouettesShearHoweverLightItIs) {
    for (const char* method : {"sph.method=wcsph", "sph.method=dfsph"}) {
        const std::string keys = R"(
walls = [{ material = 'wood', plane = { point = [0, 0, 0], normal = [0, 0, 1] }, motion = { surface_velocity = [0.1, 0, 0] } },
  { material = 'wood', plane = { point = [0, 0, 0.08], normal = [0, 0, -1] } }]
fluids = [{ fill = { min = [0, 0, 0], max = [0.06, 0.06, 0.08] }, spacing = 0.01, viscosity = 20 }]
cloths = [{ name = 'c', sheet = { corner = [0, 0, 0.04], u = [0.06, 0, 0], v = [0, 0.06, 0], cells = [4, 4] }, thickness = 2e-4, area_density = 0.01, stretch = 1 }]
probes = [{ name = 'pins', pin_force = 'c' }, { name = 'v', mean_velocity = 'world', of = 'spheres' }])";
        const char* world = "world={min=[0,0,-0.01], max=[0.06,0.06,0.09], periodic=['x','y'], gravity=[0,0,0]}";
        const auto held = on_host_after(0.1, keys, {world, method, "cloths.0.pinned=[{min=[-1,-1,-1], max=[1,1,1]}]"});
        EXPECT_NEAR(held->take_probe_rows().back()[1] / (20 * 0.1 / 0.04 * 0.0036), 1, 0.05) << method;
        EXPECT_NEAR(on_host_after(0.25, keys, {world, method})->take_probe_rows().back()[4] / 0.05, 1, 0.05) << method;
    }
}

TEST(ClothInFluid, GivesItTheMomentumThatItLoses) {
    const auto engine = on_host_after(
        0,
        R"(fluids = [{ fill = { min = [0, 0, 0], max = [0.06, 0.06, 0.06] }, spacing = 0.01, viscosity = 5 }]
cloths = [{ sheet = { corner = [0.01, 0.01, 0.03], u = [0.04, 0, 0], v = [0, 0.04, 0], cells = [3, 3] }, thickness = 5e-4, area_density = 15, stretch = 50, velocity = [0.1, 0, 0] }])",
        {"world={min=[0,0,0], max=[0.06,0.06,0.06], periodic=['x','y','z'], gravity=[0,0,0]}"});
    engine->advance_to(engine->steps_in(0.3));
    EXPECT_THAT(momentum_of(*engine).force, IsWithin(2.4e-5, Vec3{0.0024, 0, 0}));
    EXPECT_NEAR(engine->solvers().cloth->frame({}).vector(FieldId::velocity, 5)[0], 0.0024 / (0.024 + 0.216), 5e-4);
}

TEST(ClothInProbes, HasTheEnergyOfAStripUnderItsWeight) {
    const auto engine = on_host_after(
        0.5,
        R"(cloths = [{ sheet = { corner = [0, 0, 0], u = [0.1, 0, 0], v = [0, 0, -1], cells = [2, 20] }, stretch = 100, damping = 70, pinned = [{ min = [-1, -1, 0], max = [1, 1, 1] }] }]
probes = [{ name = 'elastic', energy = 'elastic' }, { name = 'potential', energy = 'potential' }, { name = 'mass', mass = 'world' }])");
    const ProbeRow row = engine->take_probe_rows().back();
    const double elastic = 0.1 * std::pow(0.2 * 9.81, 2) / (6 * 100);
    EXPECT_NEAR(row[1], elastic, 0.01 * elastic);
    EXPECT_NEAR(row[2], -0.02 * 9.81 / 2 - 2 * elastic, 0.02 * elastic);
    EXPECT_NEAR(row[3], 0.02, 1e-8);
}

TEST(ClothInProbes, LeavesWholeByAnOutletOrTheWorldsFace) {
    for (const double outlet : {0, 1}) {
        const auto engine = on_host_after(
            0.7,
            square_cloth(0, 4, "stretch = 10") +
                fmt::format("outlets = [{{ region = {{ min = [{}, -1, -1], max = [1, 1, -0.5] }} }}]\n", 0.5 - outlet) +
                "probes = [{ name = 'flow', mass_flow = { point = [0, 0, -0.3], normal = [0, 0, -1] } }]");
        EXPECT_EQ(engine->particle_counts().present(), 0);
        EXPECT_EQ(engine->particle_counts().removed, 25);
        EXPECT_NEAR(engine->outlet_totals()[0].mass, 0.032 * outlet, 1e-8);
        EXPECT_NEAR(engine->take_probe_rows().back()[2], 0.032, 1e-8);
    }
}

TEST(ClothAtPeriodicFaces, GoesRoundAndMeetsWhatIsBeyondThem) {
    const char* world = "world={min=[-0.3,-1,-1], max=[0.3,1,1], periodic=['x'], gravity=[0,0,0]}";
    const auto lap = on_host_after(1, square_cloth(0, 4, "stretch = 10, velocity = [1, 0, 0]"), {world});
    EXPECT_NEAR(box_of_cloth(*lap).centre()[0], lap->time() - 1.2, 1e-4);
    // Each comes down on the part of a pinned cloth that reaches across the face.
    const std::string held =
        "{ sheet = { corner = [0.2, -0.1, 0], u = [0.3, 0, 0], v = [0, 0.2, 0], cells = [6, 4] }, stretch = 500, "
        "pinned = [{ min = [-1, -1, -1], max = [1, -0.1, 1] }, { min = [-1, 0.1, -1], max = [1, 1, 1] }] }";
    for (const std::string& keys :
         std::vector<std::string>{"cloths = [" + held +
                                      "]\nbodies = [{ material = 'sand', sphere = 0.01, position = [-0.22, 0.01, "
                                      "0.03], velocity = [0, 0, -1] }]",
                                  "cloths = [" + held +
                                      "]\nparticles = [{ material = 'sand', spheres = [{ position = [-0.22, 0.01, "
                                      "0.03], radius = 0.01, velocity = [0, 0, -1] }] }]",
                                  "cloths = [" + held +
                                      ", { sheet = { corner = [-0.25, -0.04, 0.03], u = [0.08, 0, 0], v = [0, 0.08, "
                                      "0], cells = [2, 2] }, stretch = 50, velocity = [0, 0, -1] }]"}) {
        for (const Frame& frame : on_host_after(0.15, keys, {world})->frames({})) {
            for (const Vec3& position : frame.positions) ASSERT_GT(position[2], -0.03) << keys;
        }
    }
}

TEST(ClothAtTheStart, RisesGentlyOutOfAFloor) {
    for (const char* floor : {on_a_floor, "walls=[{material='wood', tank={min=[-1,-1,0], max=[1,1,1]}}]"}) {
        const auto engine = on_host_after(0, square_cloth(0, 4, "stretch = 100, thickness = 0.02"), {floor});
        while (engine->time() < 0.3) {
            engine->advance_to(engine->steps() + 1);
            ASSERT_LT(box_of_cloth(*engine).max[2], 0.011) << floor;
        }
        EXPECT_NEAR(box_of_cloth(*engine).min[2], 0.01, 2e-4) << floor;
    }
}

TEST(ClothAtTheStart, IsRefusedWhereItCannotBe) {
    const std::vector<std::array<std::string, 3>> cases{
        {"walls=[{material='wood', plane={point=[0,0,0.1], normal=[0,0,1]}}]", "behind the plane", "move it clear"},
        {"walls=[{material='wood', tank={min=[0.01,-1,-1], max=[1,1,1]}}]", "through the wall", "move it clear"},
        {"bodies=[{material='wood', box=[0.004,1,1], position=[0.03,0,0]}]", "within the body", "move it clear"},
        {"cloths.0.pinned=[{min=[0.01,0.01,-1], max=[0.02,0.02,1]}]", "holds no vertex", "[0, 0, 0]"},
        {"world={min=[-0.1,-1,-1], max=[0.1,1,1], periodic=['x']}", "its periodic image", "0.2 m at most"}};
    for (const auto& each : cases)
        EXPECT_THAT(refusal_of([&] { on_host_after(0, square_cloth(0, 4, "stretch = 10"), {each[0]}); }),
                    AllOf(HasSubstr("test.toml:"), HasSubstr(each[1]), HasSubstr(each[2])));
}

}  // namespace
}  // namespace talus
