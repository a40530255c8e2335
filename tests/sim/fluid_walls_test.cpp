// No fluid passes a wall, whatever its kind and motion.
#include "tests/support/meshes.hpp"
#include "tests/support/scenes.hpp"

namespace talus {
namespace {

class WetWalls : public EachVariant {
protected:
    // By both methods. `holds` gets each particle's position and the time, every 0.02 s.
    static void expect_held(Scene scene, const std::function<bool(const Vec3&, double time)>& holds) {
        for (const SphMethod method : {SphMethod::wcsph, SphMethod::dfsph}) {
            scene.sph.method = method;
            const auto engine = start(scene);
            const std::size_t count = fluid_totals_of(engine->solvers()).present;
            while (engine->steps() < last_step(*engine)) {
                engine->advance_to(engine->steps() + engine->steps_in(0.02));
                const Frame frame = engine->solvers().fluid->frame({});
                ASSERT_EQ(frame.ids.size(), count)
                    << "at " << engine->time() << " s by method " << static_cast<int>(method);
                for (const Vec3& position : frame.positions)
                    ASSERT_TRUE(holds(position, engine->time()))
                        << testing::PrintToString(position) << " at " << engine->time() << " s by method "
                        << static_cast<int>(method);
            }
        }
    }

    static Scene scene_with(const std::string& more) {
        return scene_from(
            "world = { min = [-0.3, -0.3, -0.3], max = [0.3, 0.3, 0.3] }\ntime.end = 0.4\nmaterials.steel.rigid = "
            "true\n" +
            more);
    }
};

TEST_P(WetWalls, ATurningShakenCylinderKeepsItsWater) {
    expect_held(scene_with(R"(
fluids = [{ fill = { vessel = "drum", level = 0 }, spacing = 0.01 }]
walls = [{ name = "drum", material = "steel", cylinder = { ends = [[0, -0.03, 0], [0, 0.03, 0]], radius = 0.06 }, motion = [{ rpm = 200 }, { amplitude = [0.03, 0, 0], frequency = 5 }] }])"),
                [](const Vec3& at, double time) {
                    return std::abs(at[1]) < 0.03 &&
                           std::hypot(at[0] - 0.03 * std::sin(10 * std::numbers::pi * time), at[2]) < 0.06;
                });
}

TEST_P(WetWalls, ATumblingMeshKeepsItsWater) {
    Scene scene = scene_with(R"(
fluids = [{ fill = { min = [-0.1, -0.1, -0.1], max = [0.1, 0.1, 0] }, spacing = 0.01 }]
walls = [{ material = "steel", plane = { point = [0, 0, 0], normal = [0, 0, 1] }, motion = { spin = [6, 9, 3] } }])");
    const Box box{{-0.05, -0.03, -0.04}, {0.05, 0.03, 0.04}};
    scene.fluids[0].source = Region{Box{box.min, {0.05, 0.03, 0}}};
    scene.walls[0] = mesh_wall(cuboid(box), scene.walls[0].motions);
    expect_held(scene, [&](const Vec3& at, double time) {
        const Vec3 within = pose_at(scene.walls[0], time).rotation.inverse()(at);
        return box.clamp(within) == within;
    });
}

TEST_P(WetWalls, AJetDoesNotPierceTheTipOfAnOpenPyramid) {
    Scene scene = scene_with(
        "fluids = [{ fill = { min = [-0.02, -0.02, -0.08], max = [0.02, 0.02, 0] }, spacing = 0.01, velocity = [0.1, "
        "0, -1.5] }]");
    scene.world.box = {{-1, -1, -0.3}, {1, 1, 3}};
    scene.time.end = 0.3;
    Mesh pyramid{{{0, 0, -0.2}, {-0.5, -0.5, 1.3}, {0.5, -0.5, 1.3}, {0.5, 0.5, 1.3}, {-0.5, 0.5, 1.3}},
                 {{0, 1, 2}, {0, 3, 2}, {0, 3, 4}, {0, 4, 1}}};
    scene.walls.push_back(mesh_wall(std::move(pyramid)));
    expect_held(scene,
                [](const Vec3& at, double) { return 3 * std::max(std::abs(at[0]), std::abs(at[1])) < at[2] + 0.2; });
}

TEST_P(WetWalls, APistonOfOneSheetSweepsTheFloorDry) {
    Scene scene = scene_with(R"(
fluids = [{ fill = { min = [0, 0, -0.2], max = [0.2, 0.03, -0.15] }, spacing = 0.01 }]
walls = [{ material = "steel", tank = { min = [-0.1, 0, -0.2], max = [0.2, 0.03, 0.3] }, motion = { velocity = [0.35, 0, 0] } }])");
    scene.walls.push_back(
        mesh_wall(sheet({0, -0.01, -0.21}, {0, 0.05, 0}, {0, 0, 0.5}, 7), std::exchange(scene.walls[0].motions, {})));
    expect_held(scene, [](const Vec3& at, double time) { return at[0] > 0.35 * time && at[0] < 0.2 && at[2] > -0.2; });
}

TEST_P(WetWalls, AThinWallBearsTheDifferenceOfTwoLevelsUntilItGoes) {
    Scene scene = scene_from(R"(
world = { min = [-0.1, 0, 0], max = [0.1, 0.01, 0.4], periodic = ["y"] }
time = { end = 2, probe_every = 0.01 }
materials.steel.rigid = true
fluids = [{ fill = { min = [-0.1, 0, 0], max = [0, 0.01, 0.2] }, spacing = 0.01, viscosity = 5 },
          { fill = { min = [0, 0, 0], max = [0.1, 0.01, 0.1] }, spacing = 0.01, viscosity = 5 }]
walls = [{ name = "gate", material = "steel", plane = { point = [0, 0, 0], normal = [1, 0, 0] } },
         { material = "steel", tank = { min = [-0.1, 0, 0], max = [0.1, 0.01, 0.4] } }]
probes = [{ name = "load", wall_force = "gate" }, { name = "left", level = [-0.05, 0] }, { name = "right", level = [0.05, 0] }])");
    scene.walls[0] = mesh_wall(sheet({0, 0, 0}, {0, 0.01, 0}, {0, 0, 0.4}, 1));
    scene.walls[0].until = 0.505;
    const auto engine = start(scene);
    engine->advance_to(engine->steps_in(0.5));
    const std::vector<ProbeRow> closed = engine->take_probe_rows();
    EXPECT_NEAR(mean_of(closed, 1, 0.2) / (9810 * 0.01 * (0.04 - 0.01) / 2), 1, 0.04);
    EXPECT_NEAR(closed.back()[4], 0.2, 0.003);
    EXPECT_NEAR(closed.back()[5], 0.1, 0.003);
    engine->advance_to(last_step(*engine));
    const std::vector<ProbeRow> open = engine->take_probe_rows();
    for (const std::size_t column : {4U, 5U}) EXPECT_NEAR(mean_of(open, column, 1.5), 0.15, 0.004);
}

TEST_P(WetWalls, AConveyorShearsAFluidEvenly) {
    const auto engine = finished(start(scene_from(R"(
world = { min = [0, 0, 0], max = [0.004, 0.001, 0.01], periodic = ["x", "y"], gravity = [0, 0, 0] }
time.end = 1
materials.steel.rigid = true
fluids = [{ fill = { min = [0, 0, 0], max = [0.004, 0.001, 0.01] }, spacing = 0.001, viscosity = 0.1 }]
walls = [{ material = "steel", plane = { point = [0, 0, 0], normal = [0, 0, 1] } },
         { name = "belt", material = "steel", plane = { point = [0, 0, 0.01], normal = [0, 0, -1] }, motion = { surface_velocity = [0.01, 0, 0] } }]
probes = [{ name = "drag", wall_force = "belt" }])")));
    const Frame frame = engine->solvers().fluid->frame({});
    for (std::size_t i = 0; i < frame.ids.size(); ++i)
        EXPECT_NEAR(frame.vector(FieldId::velocity, i)[0], frame.positions[i][2], 2e-4);
    EXPECT_NEAR(engine->take_probe_rows().back()[1] / (-0.1 * 4e-6), 1, 0.03);
}

TALUS_RUN_IN(WetWalls, main_variants());

}  // namespace
}  // namespace talus
