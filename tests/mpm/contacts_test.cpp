// Continua against walls, boulders and bodies.
#include "tests/mpm/continua.hpp"

namespace talus {
namespace {

class PointsOn : public EachVariant {
protected:
    static std::unique_ptr<Engine> after(double seconds, const std::vector<std::string>& overrides) {
        auto engine = start(cube_scene(overrides));
        engine->advance_to(engine->steps_in(seconds));
        return engine;
    }
};

TEST_P(PointsOn, EveryKindOfWallRestWithTheirWeightAndDoNotLeak) {
    const Folder folder;
    const std::string cup = folder.write("cup.obj",
                                         "v 0 0 0\nv 4 0 0\nv 4 4 0\nv 0 4 0\nv -1 -1 9\nv 5 -1 9\nv 5 5 9\nv -1 5 9\n"
                                         "f 1 2 3 4\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n");
    const std::vector<std::string> shapes{
        "plane={point=[0,0,0], normal=[0,0,1]}", "tank={min=[-0.003,0,0], max=[0.047,0.04,0.1]}",
        "cylinder={ends=[[-0.01,0.02,0.03],[0.05,0.02,0.03]], radius=0.04}", fmt::format("mesh='{}', scale=0.01", cup)};
    for (const std::string& shape : shapes) {
        const auto engine =
            after(0.3, {fmt::format("walls=[{{name='wall', material='stuff', {}}}]", shape), load_probe,
                        "continua.0.model=sand", "continua.0.velocity=[0,0,-1]", "time.probe_every=1e-9"});
        const Bulk bulk = bulk_of(*engine);
        EXPECT_NEAR(bulk.mass, cube_mass, 1e-8) << shape;
        EXPECT_GT(bulk.bounds.min[2], shape.starts_with("cyl") ? -0.01 : 0) << shape;
        EXPECT_NEAR(mean_of(engine->take_probe_rows(), 3, 0.2), -9.81 * cube_mass, 0.01) << shape;
    }
}

TEST_P(PointsOn, ASlopeHoldUnderItsFrictionAndSlideByCoulombsLawAbove) {
    for (const char* stepping : {"explicit", "implicit"}) {
        const auto speed_after = [&](double tangent, double seconds) {
            const auto engine = after(
                seconds, {with_floor, "continua.0.fill.max=[0.04,0.04,0.01]", fmt::format("mpm.stepping={}", stepping),
                          fmt::format("world.gravity=[{},0,-10]", 10 * tangent), "materials.stuff.young=3e5"});
            return std::pair(bulk_of(*engine).velocity()[0], bulk_of(*engine).centre[0] - 0.02);
        };
        EXPECT_LT(speed_after(0.45, 0.1).second, 5e-5) << stepping;
        EXPECT_NEAR(speed_after(0.8, 0.1).first, (8 - 5) * 0.1, 0.006) << stepping;
    }
}

TEST_P(PointsOn, AThinWallStayOnTheirSideAtSpeed) {
    const auto engine = after(
        0.03,
        {without_gravity, "continua.0.model=fluid", "continua.0.velocity=[0,0,-8]",
         "walls=[{material='stuff', cylinder={ends=[[0,0,-0.0137],[0,0,-0.5]], radius=0.9, caps=[true,false]}}]"});
    EXPECT_GT(bulk_of(*engine).bounds.min[2], -0.0137);
    EXPECT_EQ(engine->particle_counts().removed, 0);
}

TEST_P(PointsOn, ATurningDrumAreLiftedAndStayInside) {
    const auto engine = after(0.3, {"world.gravity=[0,-9.81,0]", "continua.0.model=sand",
                                    "continua.0.fill={min=[-0.03,-0.094,-0.03], max=[0.03,-0.06,0.03]}",
                                    "walls=[{material='stuff', mesh='shipped:drum.obj', motion={spin=[0,0,4]}}]"});
    for (const Vec3& point : points_of(*engine).positions) {
        ASSERT_LT(std::hypot(point[0], point[1]), 0.1);
        ASSERT_LT(std::abs(point[2]), 0.03);
    }
    EXPECT_GT(bulk_of(*engine).centre[0], 0.03);
}

TEST_P(PointsOn, AMovingWallGoWithItUntilItIsTakenAway) {
    const auto engine = after(0.1, {with_floor, "continua.0.fill.max=[0.04,0.04,0.01]", "walls.wall.until=0.1",
                                    "walls.wall.motion=[{surface_velocity=[0.1,0,0]}, {velocity=[0,-0.1,0.01]}]"});
    EXPECT_LT(length(bulk_of(*engine).velocity() - Vec3{0.1, -0.1, 0.01}), 0.002);
    engine->advance_to(engine->steps_in(0.15));
    EXPECT_NEAR(bulk_of(*engine).velocity()[2], 0.01 - 9.81 * 0.05, 0.005);
}

TEST_P(PointsOn, AServoYieldAtTheirStrengthAndHoldUnderIt) {
    // A pillar of 16 cm^2 that yields at 500 Pa bears 0.8 N.
    const auto pressed = [&](double force) {
        const auto engine =
            after(0.7, {without_gravity, "materials.stuff.friction=0", "continua.0.model=metal",
                        "continua.0.yield_stress=500", "continua.0.fill.max=[0.04,0.04,0.1]", load_probe,
                        fmt::format("walls=[{{name='wall', material='stuff', plane={{point=[0,0,0], "
                                    "normal=[0,0,1]}}}}, {{material='stuff', "
                                    "plane={{point=[0,0,0.1], normal=[0,0,-1]}}, motion={{force={}, "
                                    "direction=[0,0,-1], max_speed=0.004}}}}]",
                                    force)});
        return -mean_of(engine->take_probe_rows(), 3, 0.6);
    };
    EXPECT_NEAR(pressed(0.3), 0.3, 0.01);
    EXPECT_NEAR(pressed(3), 0.8, 0.08);
}

TEST_P(PointsOn, BouldersAndBodiesShareMomentumAndLoseNone) {
    const std::string start = "position=[-0.015,0.025,0.02], velocity=[1,0,0]";
    for (const std::string& thing :
         {"particles=[{material='rock', spheres=[{radius=0.012, " + start + "}]}]",
          "bodies=[{material='rock', box=[0.02,0.02,0.02], " + start + "}]",
          "bodies=[{material='rock', clump=[[0,0,0,0.01],[0,0.01,0,0.01]], " + start + "}]"}) {
        for (const char* choice :
             {"materials.rock.density=5000", "materials.rock.density=30", "mpm.stepping=implicit"}) {
            const auto engine =
                after(0.04, {without_gravity, "materials.rock={density=5000, young=1e5}", thing, choice});
            const Frame spheres = engine->frame({{FieldId::velocity, FieldId::mass}});
            const std::vector<BodyView> bodies = engine->bodies();
            const double mass = bodies.empty() ? *spheres.find(FieldId::mass) : bodies[0].mass;
            const Vec3 velocity = bodies.empty() ? spheres.vector(FieldId::velocity, 0) : bodies[0].velocity;
            const Bulk bulk = bulk_of(*engine);
            EXPECT_LT(length(bulk.momentum + (velocity - Vec3{1, 0, 0}) * mass), 2e-3 * mass) << thing << choice;
            // Between a blow that sticks and an elastic one.
            const double together = mass / (mass + bulk.mass);
            EXPECT_THAT(bulk.velocity()[0] / together, testing::AllOf(testing::Gt(0.95), testing::Lt(2)))
                << thing << choice;
        }
    }
}

TEST_P(PointsOn, AFluidKeepItsLevelAndFloatABox) {
    const auto engine =
        after(0.8, {"continua.0.model=fluid", "continua.0.viscosity=2", "continua.0.fill.max=[0.1,0.08,0.05]",
                    "walls=[{material='stuff', tank={min=[0,0,0], max=[0.1,0.08,0.1]}}]", "materials.stuff.young=5e4",
                    "materials.wood={density=500, young=1e5}",
                    "bodies=[{name='raft', material='wood', box=[0.05,0.05,0.02], position=[0.06,0.04,0.05]}]",
                    "probes=[{name='l', level=[0.015,0.04]}, {name='z', body_position='raft'}]"});
    const std::vector<ProbeRow> rows = engine->take_probe_rows();
    const double level = mean_of(rows, 1, 0.5);
    EXPECT_NEAR(level, 0.05, 0.003);
    EXPECT_NEAR(mean_of(rows, 4, 0.5), level, 0.003);
}

TEST_P(PointsOn, AFloorSettleByHookesLawUnderTheirWeight) {
    const auto engine = after(0.5, {with_floor, "mpm.stepping=implicit", "materials.stuff.poisson=0",
                                    "continua.0.fill.max=[0.04,0.04,0.2]", "materials.stuff.young=1e6",
                                    "probes=[{name='p', pressure=[0.02,0.02,0.05]}, {name='e', energy='elastic'}]"});
    const std::vector<ProbeRow> rows = engine->take_probe_rows();
    EXPECT_NEAR(rows.back()[1], 9810 * 0.15 / 3, 5);
    // The energy is (rho g)^2 A L^3 / 6 E, and the centre sinks by rho g L^2 / 3 E.
    EXPECT_NEAR(rows.back()[2] / (9810.0 * 9810 * 0.0016 * 0.008 / 6e6), 1, 0.02);
    const Bulk bulk = bulk_of(*engine);
    const double foot = bulk.bounds.min[2] - 0.0025 * (1 - 9810 * 0.2 / 1e6);
    EXPECT_NEAR((0.1 + foot - bulk.centre[2]) / (9810 * 0.04 / 3e6), 1, 0.02);
    // The floor gives way by less than a cell of the material does.
    EXPECT_NEAR(foot, 0, 0.01 * 9810 * 0.2 / 1e6);
    const Frame frame = points_of(*engine);
    double lowest_cells = 0;
    for (std::size_t i = 0; i < frame.ids.size(); ++i)
        lowest_cells += frame.positions[i][2] < 0.01 ? frame.find(FieldId::stress)[i] / 128 : 0;
    EXPECT_NEAR(lowest_cells / (9810 * 0.195), 1, 0.02);
}

TALUS_RUN_IN(PointsOn, (std::vector{all_modes()[0], all_modes()[2]}));

}  // namespace
}  // namespace talus
