// Where fluids start, what is refused of them, and the surfaces that are made of them.
#include <gmock/gmock.h>

#include "sim/scene/write_scene.hpp"
#include "sim/solvers/sph/surface.hpp"
#include "tests/support/scenes.hpp"

namespace talus {
namespace {

using std::numbers::pi;

Scene pool(const std::vector<std::string>& overrides) {
    return scene_from(R"(
world = { min = [-1, -1, -1], max = [1, 1, 1] }
materials.rock = { density = 2500, young = 1e7 }
walls = [{ name = "tank", material = "rock", tank = { min = [-0.2, -0.3, 0], max = [0.2, 0.3, 0.4] } }]
fluids = [{ fill = { vessel = "tank", level = 0.2 }, spacing = 0.01 }])",
                      overrides);
}

double volume_filled(const std::vector<std::string>& overrides) {
    const Frame frame = start(pool(overrides), {Mode::host})->solvers().fluid->frame({{FieldId::mass}});
    const std::span masses(frame.find(FieldId::mass), frame.ids.size());
    return std::accumulate(masses.begin(), masses.end(), 0.0) / 1000;
}

TEST(FluidFill, HasTheVolumeOfItsShapeLessWhatIsInIt) {
    const double tank = 0.4 * 0.6 * 0.2;
    const double block = 0.161 * 0.403 * 0.161;
    const std::string lying = "{ends=[[0,-0.1,0.2],[0,0.1,0.2]], radius=0.15}";
    const std::vector<std::tuple<std::vector<std::string>, double, double>> cases{
        {{}, tank, 1e-5},
        {{"fluids.0.fill={min=[0,0,0], max=[0.146,0.1,0.292]}"}, 0.146 * 0.1 * 0.292, 1e-5},
        {{"fluids.0.fill=" + lying}, pi * 0.0225 * 0.2, 0.02},
        {{"fluids.0.fill={mesh='shipped:block.obj'}"}, block, 1e-5},
        {{"walls.0={name='tank', material='rock', cylinder=" + lying + "}"}, pi * 0.0225 * 0.1, 0.02},
        {{"walls=[{name='tank', material='rock', tank={min=[-0.2,-0.3,0], max=[0.2,0.3,0.4]}}, {material='rock', "
          "mesh='shipped:block.obj'}]"},
         tank - block,
         0.01},
        {{"walls.0={name='floor', material='rock', plane={point=[0,0,0.1], normal=[0.2,0,1]}}",
          "fluids.0.fill={min=[-0.2,-0.3,0], max=[0.2,0.3,0.2]}"},
         tank / 2,
         0.01},
        {{"particles=[{material='rock', spheres=[{position=[0,0,0.1], radius=0.09}]}]"},
         tank - 4 * pi / 3 * 0.000729,
         0.002},
        {{"particles=[{material='rock', fill={min=[-0.2,-0.3,0], max=[0.2,0.3,0.1]}, radius=0.006, count=6000}]"},
         tank - 8000 * pi * 2.16e-7,
         0.005},
    };
    for (const auto& [overrides, right, tolerance] : cases)
        EXPECT_NEAR(volume_filled(overrides) / right, 1, tolerance) << testing::PrintToString(overrides);
}

TEST(FluidFill, StartsInHydrostaticBalance) {
    const Frame frame =
        start(pool({"sph.sound_speed=200"}), {Mode::host})->solvers().fluid->frame({{FieldId::force, FieldId::mass}});
    for (std::size_t i = 0; i < frame.ids.size(); ++i) {
        ASSERT_NEAR(frame.find(FieldId::pressure)[i], 9810 * (0.2 - frame.positions[i][2]), 0.01);
        const Vec3& at = frame.positions[i];
        // The kernel is cut off at the surface, and two walls are only nearly a corner.
        if (at[2] > 0.17 || std::abs(at[0]) > 0.18 || std::abs(at[1]) > 0.28) continue;
        ASSERT_LT(length(frame.vector(FieldId::force, i) * 1000 - Vec3{0, 0, 9.81}), 0.5) << testing::PrintToString(at);
    }
}

TEST(FluidFill, WhatCannotWorkIsRefusedWithItsRemedy) {
    const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
        {{"fluids.0.spacing=3e-5"}, "gives [0-9]{13} particles.*use a spacing of 0.00"},
        {{"fluids.0.fill.level=-0.1"}, "the fill is empty: the vessel holds nothing"},
        {{"fluids.0.fill={min=[0,0,0], max=[0.1,0.1,0.004]}"}, "the fill is empty: no particle"},
        {{"fluids.0.fill={min=[2,2,2], max=[3,3,3]}"}, "the fill is empty: no particle"},
        {{"walls.0={name='tank', material='rock', cylinder={ends=[[0,0,0],[0,0,0.3]], radius=0.1, "
          "caps=[false,false]}}"},
         "close the vessel's holes"},
        {{"fluids.0.fill={min=[0,0,0], max=[0.1,0.1,0.1]}",
          "walls.0={material='rock', plane={point=[0,0,0], normal=[0,0,-1]}}"},
         "which way the planes face"},
        {{"fluids.0.fill.vessel=tonk"}, "tonk"},
        {{"fluids.0.viscosity=-1"}, "Pa s"},
        {{"fluids.0={spacing=0.01, inlet={centre=[0,0,0.1], radius=0.02}, velocity=[0,0,0]}"},
         "an inlet needs a velocity"},
        {{"fluids=[{spacing=0.01, particles=[[0,0,0.1]]}, {spacing=0.02, particles=[[0,0,0.2]]}]"}, "one spacing"},
        {{"fluids.0={spacing=0.01, particles=[[0,0,7]]}"}, "outside the world"},
        {{"sph.smoothing_length=1.3"}, "130 spacings"},
        {{"sph.method=pcisph"}, "dfsph"},
        {{"probes=[{name='a', mass_flow={point=[0,0,0], normal=[1,0,0]}}]"}, "use flow_rate"},
    };
    for (const auto& each : cases)
        EXPECT_THAT(refusal_of([&] { start(pool(each.first), {Mode::host}); }), testing::ContainsRegex(each.second));
}

TEST(FluidFill, AResolvedSceneRepeatsItsRun) {
    const auto first = finished(start(wet_scene(), {Mode::host}));
    const auto second = finished(start(scene_from(scene_to_toml(first->scene())), {Mode::host}));
    EXPECT_TRUE(bits_of(first->solvers().fluid->frame({})) == bits_of(second->solvers().fluid->frame({})));
    EXPECT_EQ(first->take_probe_rows(), second->take_probe_rows());
}

double signed_volume(const Mesh& mesh) {
    double volume = 0;
    for (std::size_t k = 0; k < mesh.triangles.size(); ++k)
        volume += dot(area_vector(mesh.corners(k)), mesh.corners(k)[0]) / 3;
    return volume;
}

TEST(FluidSurface, OfABallFacesOutwardsAndHasItsVolume) {
    const Scene scene = pool({});
    std::vector<Vec3> ball;
    for (const FluidParticle& particle : fill_fluids(scene, {})) {
        if (length(particle.position - Vec3{0, 0, 0.1}) < 0.1) ball.push_back(particle.position);
    }
    for (const double cell : {0.003, 0.006, 0.01}) {
        const Mesh mesh = surface_of(ball, 0.01, cell);
        EXPECT_NEAR(signed_volume(mesh) / (1e-6 * static_cast<double>(ball.size())), 1, 0.04);
        // Euler's number of one sphere.
        EXPECT_EQ(2 * mesh.vertices.size() - mesh.triangles.size(), 4);
    }
}

TEST(FluidSurface, OfAnySprayIsClosed) {
    for (unsigned seed = 0; seed < 20; ++seed) {
        std::mt19937 random(seed);
        std::vector<Vec3> spray(400);
        const double width = uniform(random, 3, 12);
        for (Vec3& at : spray)
            at = {uniform(random, -width, width), uniform(random, -width, width), uniform(random, -width, width)};
        spray[0] = {4e4, -4e4, 4e4};
        const Mesh mesh = surface_of(spray, 1, uniform(random, 0.4, 1));
        EXPECT_EQ(enclosure_of(mesh).open_edges, 0) << seed;
        EXPECT_GT(signed_volume(mesh), 0) << seed;
    }
    EXPECT_TRUE(surface_of({}, 1, 0.5).triangles.empty());
}

}  // namespace
}  // namespace talus
