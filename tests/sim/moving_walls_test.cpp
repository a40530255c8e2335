// Walls that move, come and go, and the loads on them.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/meshes.hpp"
#include "tests/support/scenes.hpp"

namespace talus {
namespace {

constexpr double mass = 2500 * 4 * std::numbers::pi / 3 * 1e-9;

const std::string grain_on_floor = R"(
world = { min = [-1, -1, -1], max = [1, 1, 1] }
time = { step = 1e-5, probe_every = 0.01 }
materials.sand = { density = 2500, young = 1e7 }
particles = [{ material = "sand", spheres = [{ position = [0, 0, 0.000999], radius = 0.001 }] }]
walls = [{ name = "floor", material = "sand", plane = { point = [0, 0, 0], normal = [0, 0, 1] } }]
probes = [{ name = "load", wall_force = "floor" }, { name = "shift", wall_shift = "floor" }]
)";

class MovingWalls : public EachVariant {
protected:
    static Sphere grain_at(double time, const std::vector<std::string>& overrides) {
        const auto engine = start(scene_from(grain_on_floor, overrides));
        engine->advance_to(engine->steps_in(time));
        return spheres_of(*engine).at(0);
    }
};

TEST_P(MovingWalls, AWallStrikesAGrainAsTheGrainWouldStrikeIt) {
    // It starts many skins away, so the lists have to follow the wall.
    for (const char* motion : {"{velocity=[0,0,1]}", "{table=[[0,0,0,0],[1,0,0,1]]}"}) {
        const Sphere grain = grain_at(0.03, {"world.gravity=[0,0,0]", "time.step=2e-6", "walls.0.plane.point.2=-0.02",
                                             fmt::format("walls.0.motion={}", motion)});
        EXPECT_NEAR(grain.velocity[2], 1.5, 0.01) << motion;
    }
}

TEST_P(MovingWalls, ABeltAndASlidingFloorBringAGrainToTwoSeventhsOfTheirSpeed) {
    for (const char* key : {"surface_velocity", "velocity"}) {
        const Sphere grain = grain_at(0.06, {fmt::format("walls.0.motion={{{}=[0.35,0,0], from=0.01}}", key)});
        EXPECT_NEAR(grain.velocity[0], 0.1, 5e-4) << key;
        EXPECT_NEAR(grain.spin[1], -250, 1.5) << key;
    }
}

TEST_P(MovingWalls, ASphereOnATurntableCirclesAtTwoSeventhsOfItsRate) {
    // Rolling from the start, at the speed that makes its circle the table's own.
    const Sphere grain =
        grain_at(0.5, {"walls.0.motion={spin=[0,0,7]}", "particles.0.spheres.0.position.0=0.05",
                       "particles.0.spheres.0.velocity=[0,0.1,0]", "particles.0.spheres.0.spin=[250,0,0]"});
    EXPECT_NEAR(std::atan2(grain.position[1], grain.position[0]), 1, 0.01);
    EXPECT_NEAR(std::hypot(grain.position[0], grain.position[1]), 0.05, 5e-4);
}

TEST_P(MovingWalls, AVibratingFloorCarriesTheWeightAndTheInertia) {
    const auto engine =
        start(scene_from(grain_on_floor, {"walls.0.motion={amplitude=[0,0,1e-3], frequency=10, phase=90, centred=true}",
                                          "walls.0.plane.point.2=-1e-3"}));
    engine->advance_to(20000);
    const double rate = 20 * std::numbers::pi;
    for (const ProbeRow& row : engine->take_probe_rows()) {
        EXPECT_NEAR(row[6], 1e-3 * std::cos(rate * row[0]), 1e-12);
        const double gained = -1e-3 * rate * (std::sin(rate * row[0]) - std::sin(rate * (row[0] - 0.01)));
        if (row[0] > 0.03) {
            EXPECT_NEAR(-row[3] / mass, 9.81 + gained / 0.01, 0.03) << row[0];
        }
    }
}

TEST_P(MovingWalls, AGrainRidesAShakerThatStartsAtAPhase) {
    const double rate = 40 * std::numbers::pi;
    const Sphere grain = grain_at(0.0325, {"walls.0.motion={amplitude=[0,0,3e-4], frequency=20, phase=90, from=0.02}"});
    EXPECT_NEAR(grain.velocity[2], -3e-4 * rate, 0.02 * 3e-4 * rate);
    EXPECT_NEAR(grain.position[2], 0.001 - 3e-4, 2e-6);
}

// The floor climbs at 18 degrees along x, and leans sideways as the wing of a trough does.
TEST_P(MovingWalls, ABeltCarriesEveryKindOfMatterUpASlopeAtItsSpeed) {
    const Vec3 uphill{std::cos(18 * radians_in_degree), 0, std::sin(18 * radians_in_degree)};
    const Rotation tilt = Rotation::about(uphill * 0.2) * Rotation::about({0, -18 * radians_in_degree, 0});
    const auto text = [](const Vec3& v) { return fmt::format("[{}]", fmt::join(v, ",")); };
    const std::string turned = fmt::format("orientation=[{},{}]", tilt.w, fmt::join(tilt.v, ","));
    const std::string rides = "velocity=" + text(uphill * 0.45);
    for (const std::string& matter :
         {fmt::format("particles=[{{material='coal', spheres=[{{position={}, radius=0.01, {}}}]}}]",
                      text(tilt({0, 0, 0.01})), rides),
          fmt::format("bodies=[{{material='coal', box=[0.1,0.1,0.04], position={}, {}, {}}}]", text(tilt({0, 0, 0.02})),
                      turned, rides),
          fmt::format(
              "cloths=[{{material='coal', damping=0, thickness=0.004, sheet={{corner={}, u={}, v={}, cells=[2,2]}}}}]",
              text(tilt({0, 0, 0.002})), text(tilt({0.1, 0, 0})), text(tilt({0, 0.1, 0}))),
          fmt::format(
              "continua=[{{material='coal', model='elastic', cell=0.01, fill={{ends=[{},{}], radius=0.025}}, {}}}]",
              text({}), text(tilt({0, 0, 0.015})), rides)}) {
        if (GetParam().request.mode != Mode::host && matter[0] == 'c') continue;  // their contacts are the host's
        const auto engine = start(scene_from(fmt::format(R"(
world = {{ min = [-1, -1, -1], max = [1, 1, 1] }}
time.end = 0.25
materials.coal = {{ density = 1400, young = 3e5, friction = 1, rolling_friction = 1, restitution = 0.1 }}
walls = [{{ material = "coal", plane = {{ point = [0, 0, 0], normal = {} }}, motion.surface_velocity = [0.5, 0, 0] }}]
{})",
                                                         text(tilt({0, 0, 1})), matter)));
        const auto middle_at = [&](double time) {
            engine->advance_to(engine->steps_in(time));
            const Frame frame = engine->frames({}).at(0);
            Vec3 sum{};
            for (const Vec3& position : frame.positions) sum = sum + position;
            return sum * (1 / static_cast<double>(frame.positions.size()));
        };
        const Vec3 before = middle_at(0.2);
        EXPECT_LT(length((middle_at(0.3) - before) * 10 - uphill * 0.5), 0.005) << matter;
    }
}

TEST_P(MovingWalls, AMotionStopsAndAWallComesAndGoesAtItsTime) {
    EXPECT_NEAR(grain_at(0.1, {"walls.0.motion={velocity=[0,0,0.01], from=0.02, until=0.05}"}).position[2], 0.0013,
                2e-6);
    const std::vector<std::string> later{"walls.0.plane.point.2=-0.002", "walls.0.from=0.01"};
    EXPECT_NEAR(grain_at(0.15, later).position[2], -0.001, 2e-6);
    EXPECT_NEAR(grain_at(0.02, {"walls.0.from=0.021"}).velocity[2], -0.1962, 1e-4);
    EXPECT_NEAR(grain_at(0.05, {"walls.0.until=0.03"}).velocity[2], -0.1962, 2e-4);
}

TEST_P(MovingWalls, AWallThatAppearsInsideASphereEndsTheRun) {
    const auto engine = start(scene_from(grain_on_floor, {"walls.0.from=0.01"}));
    EXPECT_THAT([&] { engine->advance_to(1010); }, testing::ThrowsMessage<BlowUp>(testing::HasSubstr(
                                                       "at 0.01 s the wall starts 25% of a diameter inside sphere 0")));
}

TEST_P(MovingWalls, AServoHoldsItsStressOnABed) {
    const auto engine = start(scene_from(R"(
world = { min = [0, 0, -0.001], max = [0.012, 0.012, 0.03], periodic = ["x", "y"], gravity = [0, 0, 0] }
time = { step = 5e-6, probe_every = 0.005 }
materials.sand = { density = 2500, young = 1e7, friction = 0.2 }
particles = [{ material = "sand", fill = { min = [0, 0, 0], max = [0.012, 0.012, 0.012] }, radius = { min = 9e-4, max = 11e-4 }, solid_fraction = 0.53 }]
walls = [{ name = "floor", material = "sand", plane = { point = [0, 0, 0], normal = [0, 0, 1] } },
         { name = "lid", material = "sand", plane = { point = [0, 0, 0.012], normal = [0, 0, -1] }, motion = [{ stress = 2e4, until = 0.06 }, { stress = 1e4, from = 0.06 }] }]
probes = [{ name = "floor", wall_force = "floor" }, { name = "lid", wall_force = "lid" }])"));
    for (const auto& [time, stress] : {std::pair(0.06, 2e4), std::pair(0.1, 1e4)}) {
        engine->advance_to(engine->steps_in(time));
        const ProbeRow row = engine->take_probe_rows().back();
        EXPECT_NEAR(row[6] / 0.012 / 0.012, stress, 0.01 * stress);
        EXPECT_NEAR(row[3] / 0.012 / 0.012, -stress, 0.01 * stress);
    }
}

TEST_P(MovingWalls, AMeshBearsTheWeightItsTorqueAndArchardsWear) {
    Scene scene = scene_from(grain_on_floor,
                             {"particles.0.spheres.0.position=[0.03, 0.012, 0.000999]", "materials.sand.friction=0.1"});
    scene.walls = {
        mesh_wall(sheet({-0.1, -0.1, 0}, {0.2, 0, 0}, {0, 0.2, 0}, 2), {{Belt{{0.07, 0, 0}}, {0.03, HUGE_VAL}}})};
    scene.probes[1].kind = WallProbe{WallProbe::Quantity::torque, 0, Vec3{0, 0, 0}};
    const auto engine = start(scene);
    engine->advance_to(3000);
    const double weight = mass * 9.81;
    // An overlap of 0.6 micrometres is resolved to 1e-4 of itself.
    ProbeRow row = engine->take_probe_rows().back();
    row.resize(7);
    EXPECT_THAT(row, testing::Pointwise(testing::DoubleNear(1.5e-4 * weight),
                                        {0.03, 0.0, 0.0, -weight, -0.012 * weight, 0.03 * weight, 0.0}));
    engine->advance_to(8000);
    const Frame walls = engine->frames({{FieldId::pressure, FieldId::wear}}).at(1);
    // It slips until it rolls, for 2/7 v / (mu g), at a mean speed of v / 2.
    const double slid = 0.07 * 0.07 / (7 * 0.1 * 9.81);
    EXPECT_NEAR(*std::max_element(walls.find(FieldId::pressure), walls.find(FieldId::pressure) + 8), weight / 0.005,
                1e-3 * weight / 0.005);
    EXPECT_NEAR(*std::max_element(walls.find(FieldId::wear), walls.find(FieldId::wear) + 8), weight * slid / 0.005,
                0.01 * weight * slid / 0.005);
    EXPECT_EQ(std::count(walls.find(FieldId::wear), walls.find(FieldId::wear) + 8, 0.0F), 7);
}

TEST_P(MovingWalls, GravityFollowsItsTable) {
    const Sphere grain =
        grain_at(0.03, {"walls=[]", "probes=[]", "world.gravity=[[0.01, 0, 0, 0], [0.02, 100, 0, -10]]"});
    EXPECT_NEAR(grain.velocity[0], 1.5, 1e-5);
    EXPECT_NEAR(grain.velocity[2], -0.15, 1e-6);
}

TALUS_RUN_IN(MovingWalls, main_variants());

Wall wall_with(const std::string& motion) {
    const std::string walls = "walls=[{material='sand', mesh='shipped:ring.obj', position=[0.5,0,0], motion=";
    return scene_from(grain_on_floor, {"probes=[]", walls + motion + "}]"}).walls.at(0);
}

TEST(Vibration, StartsFromTheWallsPlaceAtAnyPhase) {
    for (const double phase : {0, 37, 90, 200, -90}) {
        const Wall wall = wall_with(fmt::format("{{amplitude=[0,1,0], frequency=5, phase={}, from=1}}", phase));
        for (const double time : {0.0, 1.0, 1.03}) {
            const double angle = std::max(time - 1, 0.0) * 10 * std::numbers::pi + phase * radians_in_degree;
            EXPECT_NEAR(pose_at(wall, time).shift[1], std::sin(angle) - std::sin(phase * radians_in_degree), 1e-12);
        }
    }
}

TEST(Shaft, IsTheCentreOfTheTurnThatIsUnderWay) {
    const auto shaft = [](const std::string& motion, double time) {
        const Wall wall = wall_with(motion);
        return pose_at(wall, time)(shaft_at(wall, time));
    };
    EXPECT_LT(length(shaft("{velocity=[0,1,0]}", 2) - Vec3{0.5, 2, 0}), 1e-12);
    EXPECT_LT(length(shaft("[{spin=[0,0,3], centre=[1,2,3]}, {velocity=[0,1,0]}]", 2) - Vec3{1, 4, 3}), 1e-12);
    EXPECT_LT(length(shaft("[{velocity=[0,1,0]}, {spin=[0,0,3], centre=[1,2,3]}]", 2) - Vec3{1, 2, 3}), 1e-12);
    EXPECT_LT(length(shaft("{table=[[0,0,0,0,0,0,0], [4,0,2,0,0,0,90]], centre=[1,2,3]}", 2) - Vec3{1, 3, 3}), 1e-12);
    const std::string stages = "[{spin=[0,0,3], centre=[1,0,0], until=1}, {spin=[1,0,0], centre=[0,0,7], from=2}]";
    EXPECT_LT(length(shaft(stages, 0.5) - Vec3{1, 0, 0}), 1e-12);
    EXPECT_LT(length(shaft(stages, 3) - Vec3{0, 0, 7}), 1e-12);
}

// The second quaternion has the sign that would take the longer arc.
TEST(Route, TakesAMeshAlongTheLineAndTheShorterArc) {
    const Wall wall = wall_with("{poses=[[1, 0,0,0, 1,0,0,0], [3, 0,0,4, -1,0,0,-1]]}");
    for (const double time : {0.0, 1.0, 1.5, 2.9, 3.0, 9.0}) {
        const double share = std::clamp((time - 1) / 2, 0.0, 1.0);
        const double angle = share * std::numbers::pi / 2;
        EXPECT_LT(length(pose_at(wall, time)({1.5, 0, 0}) - Vec3{std::cos(angle), std::sin(angle), 4 * share}), 1e-12);
    }
}

TEST(Route, NoVertexIsFasterThanItsSpeed) {
    const Wall wall =
        wall_with("{from=1, speed=2, poses=[[0,0,0,1,0,0,0], [0,0,0,1,0,0,0], [0,1,0,1,0,0,0], [0,1,0,1,0,0,1]]}");
    for (const double time : {0.5, 1.2, 2.0}) {
        double fastest = 0;
        for (const Vec3& vertex : std::get<PlacedMesh>(wall.shape).surface->mesh().vertices)
            fastest =
                std::max(fastest, length(pose_at(wall, time + 1e-4)(vertex) - pose_at(wall, time)(vertex)) / 1e-4);
        EXPECT_NEAR(fastest, time < 1 ? 0 : 2, 0.01) << time;
    }
}

TEST(Route, BadOnesAreRefused) {
    for (const auto& [motion, words] : std::vector<std::pair<std::string, std::string>>{
             {"{poses=[[1,0,0,0,1,0,0,0], [1,0,0,0,1,0,0,0]]}", "the time 1 follows 1"},
             {"{poses=[[0,0,0,1,0,0,0]]}", "add speed"},
             {"{poses=[[0,0,0,0,0,0,0]], speed=1}", "quaternion"},
             {"{poses=[], speed=1}", "poses"},
             {"{poses=[[0,0,0,1,0,0,0]], speed=0}", "speed"},
             {"{velocity=[0,0,1], speed=1}", "speed"}})
        EXPECT_THAT(refusal_of([text = motion] { wall_with(text); }), testing::HasSubstr(words));
    EXPECT_THAT(refusal_of([] { scene_from(grain_on_floor, {"walls.0.motion={poses=[[0,0,0,1,0,0,0]], speed=1}"}); }),
                testing::HasSubstr("only a mesh"));
}

}  // namespace
}  // namespace talus
