// Fills and feeds go into vessels, and stay out of solid parts. Nothing starts deep within anything else.
#include <gmock/gmock.h>

#include "sim/model/fill/fluid_fill.hpp"
#include "sim/model/materials.hpp"
#include "sim/scene/write_scene.hpp"
#include "tests/support/meshes.hpp"
#include "tests/support/scenes.hpp"

namespace talus {
namespace {

using testing::AllOf;
using testing::HasSubstr;

const std::string workshop = R"(
world = { min = [-1, -1, -1], max = [2, 2, 2] }
materials.sand = { density = 2500, young = 1e6 }
particles = [{ material = "sand", fill = { min = [0, 0, 0], max = [1, 1, 1] }, radius = 0.025, count = 400 }]
)";
const std::string in_a_tank = "walls=[{material='sand', tank={min=[0,0,0], max=[1,1,1]}}]";

Box cube_from(double low, double high) { return {{low, low, low}, {high, high, high}}; }

Scene workshop_with(const std::vector<Box>& shells, const std::vector<std::string>& overrides = {}) {
    Scene scene = scene_from(workshop, overrides);
    Mesh mesh;
    for (const Box& box : shells) mesh.append(cuboid(box));
    // Which way they face says nothing.
    for (std::size_t k = 0; k < mesh.triangles.size(); k += 3) std::swap(mesh.triangles[k][0], mesh.triangles[k][1]);
    mesh.merge_vertices();
    scene.walls.push_back(mesh_wall(mesh));
    return scene;
}

std::vector<Sphere> grains_in(const Scene& scene) {
    Notes notes;
    Population made = populate(scene, notes);
    for (const Clump& clump : made.clumps) made.spheres.push_back({.position = clump.pose.shift});
    return made.spheres;
}

std::ptrdiff_t count_within(const std::vector<Sphere>& grains, const Region& region) {
    return std::ranges::count_if(grains, [&](const Sphere& grain) { return contains(region, {}, grain.position); });
}

TEST(SolidParts, BlocksThatOverlapTouchOrStickOutOfTheFillStayEmpty) {
    std::mt19937 random(7);
    for (int round = 0; round < 8; ++round) {
        std::vector<Box> blocks{{{0, 0, 0}, {0.25, 0.25, 0.25}}, {{0.25, 0, 0}, {0.5, 0.25, 0.25}}};
        for (int k = 0; k < 4; ++k)
            blocks.push_back(Box::about({uniform(random, 0, 1), uniform(random, 0, 1), uniform(random, 0, 1)},
                                        uniform(random, 0.1, 0.3)));
        const auto grains =
            grains_in(workshop_with(blocks, {round % 2 == 0 ? in_a_tank : "particles.0.clump=[[0,0,0,1],[1,0,0,1]]"}));
        EXPECT_EQ(grains.size(), 400);
        for (const Box& block : blocks) EXPECT_EQ(count_within(grains, block), 0) << round;
    }
}

TEST(SolidParts, ASolidFractionIsOfTheVolumeThatTheWallsLeave) {
    const Cylinder pile{{Vec3{0.5, 0.5, -0.5}, Vec3{0.5, 0.5, 1.5}}, 0.3};
    const auto grains = grains_in(scene_from(
        workshop,
        {"walls=[{material='sand', cylinder={ends=[[0.5,0.5,-0.5],[0.5,0.5,1.5]], radius=0.3}}, "
         "{material='sand', plane={point=[0,0,0.4], normal=[0,0,1]}}]",
         "particles=[{material='sand', fill={min=[0,0,0], max=[1,1,1]}, radius=0.04, solid_fraction=0.47}]"}));
    const double each = sphere_mass(grains[0]) / 2500;
    EXPECT_NEAR(static_cast<double>(grains.size()) * each, 0.47 * 0.6 * (1 - 0.09 * std::numbers::pi), each);
    EXPECT_EQ(count_within(grains, pile), 0);
}

TEST(SolidParts, ADrumIsFilledFromABoxAroundItAndItsPaddleIsNot) {
    const Box paddle{{0.3, 0.1, 0.4}, {0.7, 0.9, 0.6}};
    for (const char* fill : {"{min=[0,0,0], max=[1,1,1]}", "{min=[-0.1,-0.1,-0.1], max=[1.1,1.1,1.1]}",
                             "{min=[0,0,0], max=[1,1,0.5]}", "{min=[0.1,0.1,0.1], max=[0.9,0.9,0.9]}"}) {
        const auto grains = grains_in(
            workshop_with({paddle}, {"walls=[{material='sand', cylinder={ends=[[0.5,0,0.5],[0.5,1,0.5]], radius=0.5}}, "
                                     "{material='sand', plane={point=[0,0,-0.5], normal=[0,0,1]}}]",
                                     std::string("particles.0.fill=") + fill}));
        EXPECT_EQ(count_within(grains, Cylinder{{Vec3{0.5, 0, 0.5}, Vec3{0.5, 1, 0.5}}, 0.5}), 400) << fill;
        EXPECT_EQ(count_within(grains, paddle), 0) << fill;
    }
    const auto in_one_file = grains_in(workshop_with({cube_from(0.03, 0.97), paddle}));
    EXPECT_EQ(count_within(in_one_file, cube_from(0.03, 0.97)), 400);
    EXPECT_EQ(count_within(in_one_file, paddle), 0);
}

TEST(SolidParts, AThickVesselHasItsCavityFilledAndNotItsMetal) {
    EXPECT_EQ(count_within(grains_in(workshop_with({cube_from(0, 1), cube_from(0.1, 0.9)})), cube_from(0.1, 0.9)), 400);
    // With more metal, the cavity might as well be a rotor in a thin housing.
    Scene scene = workshop_with({cube_from(0, 1), cube_from(0.18, 0.82)});
    EXPECT_THAT(refusal_of([&] { grains_in(scene); }), HasSubstr(R"(inside = "solid")"));
    scene.walls[0].inside = Inside::solid;
    EXPECT_EQ(count_within(grains_in(scene), cube_from(0.18, 0.82)), 400);
    scene.walls[0].inside = Inside::hollow;
    EXPECT_EQ(count_within(grains_in(scene), cube_from(0.18, 0.82)), 0);
}

TEST(SolidParts, ARaisedFloorIsSolidHoweverMuchOfTheFillItTakes) {
    const Box floor{{0, 0, 0}, {1, 1, 0.75}};
    EXPECT_EQ(count_within(grains_in(workshop_with({floor}, {in_a_tank})), floor), 0);
}

TEST(SolidParts, TheRotorOfACouetteCellHasToSayWhatItIs) {
    const Cylinder rotor{{Vec3{0.5, 0.5, 0}, Vec3{0.5, 0.5, 1}}, 0.46};
    const std::string cell = workshop + R"(walls = [{ material = "sand", tank = { min = [0, 0, 0], max = [1, 1, 1] } },
{ name = "rotor", material = "sand", cylinder = { ends = [[0.5, 0.5, 0], [0.5, 0.5, 1]], radius = 0.46 } }])";
    EXPECT_THAT(refusal_of([&] { grains_in(scene_from(cell)); }), AllOf(HasSubstr("'rotor'"), HasSubstr("inside =")));
    EXPECT_EQ(count_within(grains_in(scene_from(scene_to_toml(scene_from(cell, {"walls.rotor.inside=solid"})))), rotor),
              0);
    EXPECT_EQ(count_within(grains_in(scene_from(cell, {"walls.rotor.inside=hollow"})), rotor), 400);

    const Scene wet =
        scene_from(cell, {"walls.rotor.inside=solid", "fluids=[{fill={min=[0,0,0], max=[1,1,0.3]}, spacing=0.05}]"});
    const std::vector<FluidParticle> water = fill_fluids(wet, {}, {}, Ranks::alone());
    EXPECT_NEAR(static_cast<double>(water.size()) * std::pow(0.05, 3), 0.3 * (1 - std::numbers::pi * 0.46 * 0.46),
                0.01);
}

TEST(SolidParts, TwoHollowBinsShareOneFill) {
    const std::vector<Box> bins{{{0, 0, 0}, {0.4, 1, 1}}, {{0.6, 0, 0}, {1, 1, 1}}};
    Scene scene = workshop_with(bins);
    scene.walls[0].inside = Inside::hollow;
    const auto grains = grains_in(scene);
    EXPECT_EQ(count_within(grains, bins[0]) + count_within(grains, bins[1]), 400);
    EXPECT_NEAR(static_cast<double>(count_within(grains, bins[0])), 200, 40);
}

TEST(SolidParts, AFeedKeepsOutOfAPartThatPassesThroughIt) {
    Scene scene =
        workshop_with({{{-0.1, -0.1, -0.1}, {1.1, 1.1, 1.1}}},
                      {"particles=[]", "time={step=1e-3, end=2}",
                       "feeds=[{material='sand', region={min=[0,0,0], max=[1,1,1]}, radius=0.025, count_rate=200}]"});
    scene.walls[0].motions = {{Slide{{1, 0, 0}}}};
    Feeder feeder(scene);
    const auto fed = feeder.insert(600, {}, {scene, poses_at(scene, 0.6), {scene.world, {}, {}}});
    EXPECT_EQ(fed.size(), 120);
    EXPECT_EQ(count_within(fed, Box{{0, 0, 0}, {0.5, 1, 1}}), 120);
}

TEST(SolidParts, AMeshThatMissesTheWorldIsRefused) {
    EXPECT_THAT(refusal_of([] { grains_in(workshop_with({cube_from(100, 200)})); }), HasSubstr("no part of the mesh"));
    const Folder folder;
    const std::string wall =
        fmt::format("walls=[{{material='sand', mesh='{}'}}]",
                    folder.write("floor.obj", "v 0 0 0\nv 900 0 0\nv 0 900 0\nf 1 2 3\n").string());
    EXPECT_THAT(refusal_of([&] { scene_from(workshop, {wall}); }), HasSubstr("scale = 0.001"));
    EXPECT_EQ(grains_in(scene_from(workshop, {wall, "walls.0.scale=1"})).size(), 400);
}

TEST(StartingOverlaps, SpheresThatWouldFlyApartAreRefusedAndASqueezedStackIsNot) {
    const auto stack = [](double lid, double floor) {
        start(scene_from(workshop, {"particles=[{material='sand', spheres=[{position=[0,0,0.076], radius=0.1}, "
                                    "{position=[0,0,0.232], radius=0.1}]}]",
                                    fmt::format("walls=[{{material='sand', plane={{point=[0,0,{}], normal=[0,0,1]}}}}, "
                                                "{{material='sand', plane={{point=[0,0,{}], normal=[0,0,-1]}}}}]",
                                                floor, lid)}),
              {.mode = Mode::host, .threads = 1});
    };
    EXPECT_THAT(refusal_of([&] { stack(1, -0.5); }), HasSubstr("overlap of 22% of a diameter, and would fly apart"));
    // Against a flat, 35 mm press as hard as 44 mm do between two spheres.
    EXPECT_EQ(refusal_of([&] { stack(0.297, 0.011); }), "accepted");
    EXPECT_THAT(refusal_of([&] { stack(0.297, 0.07); }), HasSubstr("would fly"));
}

}  // namespace
}  // namespace talus
