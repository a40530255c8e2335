// Water under default settings, where its boundary layers are far thinner than its particles: friction, waves, the
// volume that inlets bring, buoyancy and drops.
#include <numbers>

#include "tests/support/meshes.hpp"
#include "tests/validation/validation.hpp"

namespace talus {
namespace {

class WaterValidation : public ValidationTest {
protected:
    static std::unique_ptr<Engine> run(const std::string& name, const std::vector<std::string>& overrides) {
        return finished(load(name, overrides));
    }

    static Vec3 centre_of(const Frame& frame, std::size_t first, std::size_t count) {
        Vec3 sum{};
        for (std::size_t i = first; i < first + count; ++i) sum = sum + frame.positions.at(i);
        return sum * (1 / static_cast<double>(count));
    }

    // Of water that stands on z = 0.
    static double depth_of(Engine& engine) {
        const Frame water = engine.solvers().fluid->frame({});
        return 2 * centre_of(water, 0, water.ids.size())[2];
    }

    static constexpr std::array methods{"sph.method=wcsph", "sph.method=dfsph"};
};

// Keulegan's laws, for a depth of 0.1 m and a slope of 0.02. The water starts a fifth too slow.
TEST_P(WaterValidation, AChannelFlowsAtTheSpeedOfTheLogarithmicLawAtAnySpacing) {
    const double friction_velocity = std::sqrt(9.81 * 0.1 * 0.02);
    const double smooth = friction_velocity * (3.25 + 5.75 * std::log10(friction_velocity * 0.1 / 1e-6));
    const double rough = friction_velocity / 0.41 * std::log(11 * 0.1 / 0.002);
    for (const auto& [method, spacing, roughness] : {std::tuple{methods[0], 0.01, 0.0},
                                                     {methods[0], 0.02, 0.002},
                                                     {methods[0], 0.005, 0.002},
                                                     {methods[1], 0.01, 0.002}}) {
        const double speed = roughness > 0 ? rough : smooth;
        const std::vector<ProbeRow> rows =
            run("channel",
                {method, fmt::format("walls.bed.roughness={}", roughness),
                 fmt::format("world.max=[{},{},0.2]", 8 * spacing, spacing),
                 fmt::format("fluids.0.fill.max=[{},{},0.1]", 8 * spacing, spacing),
                 fmt::format("fluids.0.spacing={}", spacing), fmt::format("fluids.0.velocity=[{},0,0]", 0.8 * speed),
                 roughness > 0 ? "time.end=12" : "time.end=20"})
                ->take_probe_rows();
        check(fmt::format("{} channel of roughness {} at {} m", method, roughness, spacing), rows.back()[1], speed,
              0.1);
    }
}

TEST_P(WaterValidation, NothingHoldsAFluidBackOnAWallThatSlips) {
    for (const char* viscosity : {"fluids.0.viscosity=1e-3", "fluids.0.viscosity=10"}) {
        const auto rows = run("channel", {"walls.bed.slip=true", viscosity, "time.end=1"})->take_probe_rows();
        check(std::string("slipping channel, ") + viscosity, rows.back()[1], 9.81 * 0.02, 0.001);
    }
}

// Theory has it lose under 1% of its height in a period. A particle method may take 7%.
TEST_P(WaterValidation, ASloshKeepsItsPeriodAndItsHeight) {
    const double wavenumber = std::numbers::pi / 0.3;
    const double period = 2 * std::numbers::pi / std::sqrt(9.81 * wavenumber * std::tanh(wavenumber * 0.15));
    for (const std::string method : methods) {
        const std::vector<ProbeRow> rows = run("slosh", {method})->take_probe_rows();
        const auto crest_after = [&](double from) {
            return *std::ranges::max_element(
                rows, {}, [&](const ProbeRow& row) { return row[0] > from && row[0] < from + period ? row[1] : -1; });
        };
        const ProbeRow first = crest_after(0.4);
        const ProbeRow third = crest_after(first[0] + 1.5 * period);
        check(method + " slosh, period", (third[0] - first[0]) / 2, period, 0.03);
        check(method + " slosh, height kept in a period", std::sqrt(third[1] / first[1]), 1, 0.07);
    }
}

// To half a spacing.
TEST_P(WaterValidation, WhatAnInletBringsKeepsItsVolume) {
    for (const std::string method : methods) {
        for (const auto& [height, speed] : {std::pair{0.0, 0.4}, {0.03, 0.4}, {0.14, -0.4}}) {
            const auto engine = run("filling", {method, fmt::format("fluids.0.inlet.centre=[0.03,0.03,{}]", height),
                                                fmt::format("fluids.0.velocity=[0,0,{}]", speed)});
            check(fmt::format("{} inlet at {} m", method, height), depth_of(*engine), 0.1, 0.05);
        }
    }
}

// The grains stand on a lattice that takes 0.382 of the tank.
TEST_P(WaterValidation, WaterLetIntoABedStandsInItsPores) {
    std::vector<Sphere> bed;
    for (int k = 0; k < 8 * 8 * 26; ++k) {
        const std::array place{k % 8, k / 8 % 8, k / 64};
        bed.push_back({Vec3{place[0] + 0.5, place[1] + 0.5, place[2] + 0.5} * 0.0075, {}, {}, 0.003375});
    }
    for (const std::string method : methods) {
        Scene scene = scene_of("filling", {method});
        add_spheres(scene, bed, true);
        check(method + " flooded bed", depth_of(*finished(start(scene))),
              0.1 / (1 - 4 * std::numbers::pi / 3 * std::pow(0.45, 3)), 0.05);
    }
}

TEST_P(WaterValidation, AnInletUnderLooseGrainsLosesNoWater) {
    const auto engine = run(
        "filling",
        {"particles=[{material='glass', fill={min=[0,0,0], max=[0.06,0.06,0.08]}, radius=0.0045, solid_fraction=0.5}]",
         "fluids.0.inlet.centre=[0.03,0.03,0.02]", "time.step=5e-5"});
    EXPECT_EQ(fluid_totals_of(engine->solvers()).present, 360);
    for (const Vec3& position : engine->solvers().fluid->frame({}).positions) ASSERT_LT(position[2], 0.16);
}

TEST_P(WaterValidation, ABodyUnderWaterGetsTheBuoyancyOfItsVolume) {
    for (const auto& [shape, volume] :
         {std::pair{"box=[0.06,0.06,0.06]", 2.16e-4},
          {"box=[0.07,0.055,0.05], orientation=[0.9,0.3,0.3,0.1]", 1.925e-4},
          {"sphere=0.035", 4 * std::numbers::pi / 3 * std::pow(0.035, 3)},
          {"capsule={radius=0.03, length=0.03}", std::numbers::pi * 9e-4 * (0.03 + 0.04)}}) {
        const std::string body =
            fmt::format("bodies=[{{name='buoy', material='foam', position=[0.06,0.06,0.07], {}}}]", shape);
        for (const std::string method : methods) {
            const auto rows =
                run("buoy", {method, body, "materials.foam.density=1000", "world.max=[0.12,0.12,0.2]",
                             "walls.tank.tank.max=[0.12,0.12,0.2]", "fluids.0.fill.level=0.14", "time.end=0.6",
                             "joints=[{name='rail', type='slider', body='buoy', axis=[1,0,0]}]",
                             "probes=[{name='rail', joint_force='rail'}]"})
                    ->take_probe_rows();
            check(fmt::format("{} buoyancy of {}", method, shape), 9810 * volume - mean_of(rows, 3, 0.3), 9810 * volume,
                  0.03);
        }
    }
}

// Meshes are coarse and fine, turned, and wound either way. The last two walls are in a plane flow.
TEST_P(WaterValidation, AWallUnderWaterGetsTheBuoyancyOfItsVolume) {
    const Mesh cube = cuboid({{0.04, 0.04, 0.04}, {0.1, 0.1, 0.1}});
    Mesh tiled;
    for (std::size_t side = 0; side < 6; ++side) {
        std::array<Vec3, 3> edges{};
        for (std::size_t k = 0; k < 3; ++k) edges[k][(side + k) % 3] = 0.0625;
        tiled.append(sheet(Vec3{0.03125, 0.03125, 0.03125} + edges[2] * (side < 3 ? 0 : 1), edges[0], edges[1], 16));
    }
    tiled.merge_vertices();
    Mesh turned = cube;
    for (Vec3& vertex : turned.vertices)
        vertex = Rotation::from_z_to(unit({1, 0, 2}))(vertex - Vec3{0.07, 0.07, 0.07}) + Vec3{0.08, 0.08, 0.08};
    const auto cylinder = [](double from, double to) {
        Wall wall = mesh_wall({{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, {{0, 1, 2}}});
        wall.shape = Cylinder{{Vec3{0.075, from, 0.07}, Vec3{0.075, to, 0.07}}, 0.03};
        return wall;
    };
    const double disc = std::numbers::pi * 9e-4;
    for (const auto& [name, wall, volume, width] :
         {std::tuple{"cube", mesh_wall(cube), 2.16e-4, 0.14},
          {"cube of 3,072 triangles", mesh_wall(tiled), std::pow(0.0625, 3), 0.13},
          {"turned cube", mesh_wall(turned), 2.16e-4, 0.16},
          {"cylinder", cylinder(0.04, 0.1), 0.06 * disc, 0.14},
          {"square bar", mesh_wall(cuboid({{0.04, 0, 0.04}, {0.1, 0.01, 0.1}})), 3.6e-5, 0.01},
          {"round bar", cylinder(0, 0.01), 0.01 * disc, 0.01}}) {
        Scene scene = scene_from(fmt::format(R"(
world = {{ min = [0, 0, 0], max = [0.16, {0}, 0.2], periodic = [{1}] }}
time = {{ end = 0.6, probe_every = 0.01 }}
materials.steel.rigid = true
walls = [{{ name = "part", material = "steel", plane = {{ point = [0, 0, 0], normal = [0, 0, 1] }} }},
         {{ material = "steel", tank = {{ min = [0, 0, 0], max = [0.16, {0}, 0.2] }} }}]
fluids = [{{ fill = {{ min = [0, 0, 0], max = [0.16, {0}, 0.16] }}, spacing = 0.01 }}]
probes = [{{ name = "lift", wall_force = "part" }}])",
                                             width, width < 0.1 ? "'y'" : ""));
        scene.walls[0].shape = wall.shape;
        check(fmt::format("buoyancy of a wall, {}", name), mean_of(finished(start(scene))->take_probe_rows(), 3, 0.3),
              9810 * volume, 0.03);
    }
}

// Its draught is a small part of a spacing, so it lies on the surface, which particles show to under one.
TEST_P(WaterValidation, ALightBuoyThatStartsUnderWaterComesToFloat) {
    for (const auto& [method, density] :
         {std::pair{methods[0], 1.2}, {methods[0], 30.0}, {methods[1], 30.0}, {methods[1], 1.2}}) {
        std::vector<std::string> overrides{method, fmt::format("materials.foam.density={}", density), "time.end=3"};
        // On DFSPH's restless surface, the lightest may turn on edge and lean on the tank.
        if (method == methods[1] && density < 2)
            overrides.emplace_back("joints=[{type='slider', body='buoy', axis=[0,0,1]}]");
        const auto engine = run("buoy", overrides);
        const double draught = 0.02 * density / 1000;
        const double level =
            (static_cast<double>(fluid_totals_of(engine->solvers()).present) * 1e-6 + 0.0036 * draught) / 0.01;
        const double underside = mean_of(engine->take_probe_rows(), 3, 1.8) - 0.01;
        check(fmt::format("{} buoy of density {}", method, density), underside, level - draught, 0.008 / level);
    }
}

TEST_P(WaterValidation, ALightBallSharesItsMomentumWithTheWater) {
    const auto engine = finished(start(scene_from(R"(
world = { min = [0, 0, 0], max = [0.1, 0.1, 0.1], periodic = ["x", "y", "z"], gravity = [0, 0, 0] }
time.end = 0.2
sph.sound_speed = 10
materials.foam = { density = 20, young = 1e4 }
fluids = [{ fill = { min = [0, 0, 0], max = [0.1, 0.1, 0.1] }, spacing = 0.01, velocity = [0.2, 0, 0] }]
particles = [{ material = "foam", spheres = [{ position = [0.05, 0.05, 0.05], radius = 0.025 }] }])")));
    const Frame water = engine->solvers().fluid->frame({});
    const Sphere ball = spheres_of(*engine).at(0);
    double momentum = sphere_mass(ball) * ball.velocity[0];
    for (std::size_t i = 0; i < water.ids.size(); ++i) momentum += 1e-3 * water.vector(FieldId::velocity, i)[0];
    check("momentum with a light ball", momentum, 0.2e-3 * static_cast<double>(water.ids.size()), 0.002);
}

TEST_P(WaterValidation, TwoDropsEachStayWhereTheyAre) {
    for (const std::string method : methods) {
        const auto engine = start(scene_from(R"(
world = { min = [-0.1, -0.1, -0.1], max = [0.1, 0.1, 0.1], gravity = [0, 0, 0] }
time.end = 0.4
fluids = [{ fill = { min = [0, 0, 0], max = [0.006, 0.007, 0.005] }, spacing = 0.001, surface_tension = 0.072 },
          { fill = { min = [0.02, 0, 0], max = [0.026, 0.006, 0.006] }, spacing = 0.001, surface_tension = 0.072 }])",
                                             {method}));
        const Frame before = engine->solvers().fluid->frame({});
        engine->advance_to(last_step(*engine));
        const Frame after = engine->solvers().fluid->frame({});
        for (const auto& [first, count] : {std::pair{0U, 210U}, {210U, 216U}}) {
            const Vec3 centre = centre_of(after, first, count);
            EXPECT_LT(length(centre - centre_of(before, first, count)), 0.0002) << method;
            // Each is a ball of radius 3.7 mm.
            for (std::size_t i = first; i < first + count; ++i)
                ASSERT_LT(length(after.positions[i] - centre), 0.0047) << method;
        }
    }
}

// A cube's lowest mode is the fourth, whose amplitude Lamb has fall at 27 times the viscosity over the radius squared.
TEST_P(WaterValidation, ADropComesToRestAtLeastAsFastAsItsViscosityMakesIt) {
    const auto rows = finished(start(scene_from(R"(
world = { min = [-0.1, -0.1, -0.1], max = [0.1, 0.1, 0.1], gravity = [0, 0, 0] }
time = { end = 1.4, probe_every = 0.01 }
fluids = [{ fill = { min = [0, 0, 0], max = [0.01, 0.01, 0.01] }, spacing = 0.001, surface_tension = 0.072 }]
probes = [{ name = "motion", energy = "kinetic" }])")))
                          ->take_probe_rows();
    const double radius = std::cbrt(0.75e-6 / std::numbers::pi);
    const double released = 0.072 * (6e-4 - 4 * std::numbers::pi * radius * radius);
    EXPECT_LT(mean_of(rows, 1, 1.2), released / 2 * std::exp(-2 * 27e-6 / (radius * radius) * 1.3));
}

// A flume 8 spacings wide is closed by a gate, upright or leaning over the water, and has a bed of its own.
TEST_P(WaterValidation, WallsThatMeetEachBearTheirOwnPartOfTheWater) {
    for (const auto& [method, lean] :
         {std::pair{methods[0], 0.0}, {methods[1], 0.0}, {methods[0], 0.5}, {methods[0], -0.5}}) {
        const auto engine = finished(start(scene_from(fmt::format(R"(
world = {{ min = [-0.1, -0.1, -0.1], max = [0.5, 0.3, 0.4] }}
time = {{ end = 0.8, probe_every = 0.02 }}
materials.steel.rigid = true
walls = [{{ name = "gate", material = "steel", plane = {{ point = [0.26, 0, 0], normal = [-1, 0, {}] }} }},
         {{ name = "bed", material = "steel", plane = {{ point = [0, 0, 0], normal = [0, 0, 1] }} }},
         {{ name = "sides", material = "steel", tank = {{ min = [0, 0, -0.05], max = [0.4, 0.16, 0.3] }} }}]
fluids = [{{ fill = {{ min = [0, 0, 0], max = [0.4, 0.16, 0.2] }}, spacing = 0.02 }}]
probes = [{{ name = "gate", wall_force = "gate" }}, {{ name = "bed", wall_force = "bed" }},
          {{ name = "sides", wall_force = "sides" }}])",
                                                                  -lean),
                                                      {method})));
        const auto rows = engine->take_probe_rows();
        const double volume = static_cast<double>(fluid_totals_of(engine->solvers()).present) * 8e-6;
        const double depth = 2 * volume / 0.16 / (0.26 + std::sqrt(0.26 * 0.26 - 2 * lean * volume / 0.16));
        const std::string name = fmt::format("{} flume with a lean of {}", method, lean);
        check(name + ", gate", mean_of(rows, 1, 0.3), 9810 * 0.16 * depth * depth / 2, 0.03);
        check(name + ", bed", -mean_of(rows, 6, 0.3), 9810 * depth * 0.26 * 0.16, 0.03);
        EXPECT_NEAR(mean_of(rows, 9, 0.3), 0, 0.01 * 9810 * volume) << name;
    }
}

TALUS_RUN_IN(WaterValidation, host_mode());

}  // namespace
}  // namespace talus
