// Robots in scenes, and chains of light links under heavy loads.
#include "sim/scene/write_scene.hpp"
#include "tests/solids/solids.hpp"
#include "tests/support/urdf.hpp"

namespace talus {
namespace {

class Robots : public SolidTest {
protected:
    // Limbs of 0.5 m, of 2 and 1 kg, that turn about -y. A link without a shape or a mass lies between them.
    std::string arm(const std::string& keys, double effort = 100) const {
        const std::string limb = urdf_shape("box size='0.44 0.06 0.06'", "xyz='0.25 0 0'");
        const std::string turning = "<axis xyz='0 -1 0'/>" + urdf_limits(-1.2, 2, effort, 3);
        const std::string urdf =
            urdf_robot(urdf_link("upper", "base", "revolute", turning, urdf_mass(2, "0.2 0 0") + limb) +
                       urdf_link("flange", "upper", "fixed", "<origin xyz='0.5 0 0'/>") +
                       urdf_link("lower", "flange", "revolute", turning, urdf_mass(1, "0.3 0 0") + limb));
        return fmt::format(R"(robots = [{{ name = 'r', urdf = '{}', {} }}]
time.probe_every = 0.02
probes = [{{ name = 'a', joint_travel = 'r.upper' }}, {{ name = 'b', joint_travel = 'r.lower' }}, {{ name = 'c', joint_effort = 'r.upper' }},
          {{ name = 'd', joint_effort = 'r.lower' }}, {{ name = 'e', body_position = 'r.flange' }}]
)",
                           folder.write("r.urdf", urdf).string(), keys);
    }

    Folder folder;
};

TEST_P(Robots, HoldTheirPoseWithTheTorquesOfGravity) {
    const auto engine = after(0.1, arm("joints = [0.5, -1]"));
    const ProbeRow row = engine->take_probe_rows().back();
    const double elbow = 9.81 * 0.3 * std::cos(0.5);
    EXPECT_THAT(std::span(row).subspan(1, 2), testing::Pointwise(testing::DoubleNear(1e-6), std::array{0.5, -1.0}));
    EXPECT_NEAR(row[3], 9.81 * 0.9 * std::cos(0.5) + elbow, 2e-3);
    EXPECT_NEAR(row[4], elbow, 1e-4);
    EXPECT_THAT((Vec3{row[5], row[6], row[7]}), IsWithin(1e-6, Vec3{std::cos(0.5), 0, std::sin(0.5)} * 0.5));
    EXPECT_EQ(engine->bodies().size(), 2U);
    EXPECT_EQ(engine->particle_counts().removed, 0U);
}

TEST_P(Robots, FollowAPathWithTheTorqueOfItsAcceleration) {
    const std::string path = folder.write("p.csv", "lower;Upper (deg)\r\n0;0\r\n0;57,29578\r\n").string();
    const auto rows = after(1.2, arm("acceleration = 4, follow = '" + path + "'"), {in_space})->take_probe_rows();
    constexpr double moment = 0.02 + 2 * 0.04 + 0.64;
    for (const ProbeRow& row : rows) {
        const double left = std::max(1 - row[0], 0.0);
        ASSERT_NEAR(row[1], row[0] < 0.5 ? 2 * row[0] * row[0] : 1 - 2 * left * left, 1e-3) << row[0];
        if (!is_within(std::abs(row[0] - 0.5), 0.05, 0.45)) continue;
        ASSERT_NEAR(row[3], std::copysign(4 * moment, 0.5 - row[0]), 0.03) << row[0];
    }
}

TEST_P(Robots, SinkToTheirStopsUnderMoreThanTheirMotorsBear) {
    const auto rows = after(3, arm("joints = [0, 0]", 3))->take_probe_rows();
    EXPECT_NEAR(rows[5][3], 3, 1e-4);
    EXPECT_NEAR(rows.back()[1], -1.2, 1e-4);
    EXPECT_NEAR(rows.back()[2], 0, 1e-3);
}

TEST_P(Robots, PressOnAFloorWithTheirMotorsLimit) {
    const auto engine =
        after(0.8, arm("position = [0, 0, 0.2], drives = [{ joint = 'upper', target = -1, motor_limit = 20 }]"),
              {in_space, on_a_floor, "probes.4={name='f', wall_force='floor'}"});
    const ProbeRow row = engine->take_probe_rows().back();
    EXPECT_NEAR(0.97 * std::sin(row[1]) - 0.03 * std::cos(row[1]), -0.2, 2e-4);
    EXPECT_NEAR(row[3], -20, 0.01);
    // The floor's friction has a part in it.
    EXPECT_NEAR(-row[7] * (0.97 * std::cos(row[1]) + 0.03 * std::sin(row[1])) - row[5] * 0.2, 20, 0.1);
}

TEST_P(Robots, BearGrainsInABucketOfBoxesAndMoveTheirMimics) {
    std::string bucket = urdf_mass(1, "0 0 0") + urdf_shape("box size='0.2 0.2 0.02'");
    for (const char* side : {"0.09 0", "-0.09 0"})
        bucket += urdf_shape("box size='0.02 0.2 0.1'", fmt::format("xyz='{} 0.04'", side));
    const std::string slide = "<axis xyz='0 0 1'/>" + urdf_limits(-1, 1);
    const auto urdf = folder.write(
        "b.urdf", urdf_robot(urdf_link("lift", "base", "prismatic", slide, bucket) +
                             urdf_link("weight", "base", "prismatic", slide + "<mimic joint='lift' multiplier='-2'/>",
                                       urdf_mass(1, "0 0 0"))));
    const auto engine = start(scene_with(fmt::format(R"(robots = [{{ name = 'r', urdf = '{}', material = 'wood' }}]
particles = [{{ material = 'wood', spheres = [{{ position = [0.049, 0, 0.04], radius = 0.03 }}] }}]
time.probe_every = 0.05
probes = [{{ name = 'f', joint_effort = 'r.lift' }}, {{ name = 't', joint_travel = 'r.weight' }}])",
                                                     urdf.string())));
    engine->set_joint_target(0, 0.001);
    engine->advance_to(engine->steps_in(0.4));
    const ProbeRow row = engine->take_probe_rows().back();
    EXPECT_NEAR(row[1], 9.81 * (1 + 500 * 4 * std::numbers::pi / 3 * 2.7e-5), 0.005);
    EXPECT_NEAR(row[2], -0.002, 3e-5);
}

TEST_P(Robots, ResumeToTheBitAndAreWrittenAsTheyAreRead) {
    const auto engine = after(0.1, arm("follow = [[0, 0], [1, 1]]", 14));
    engine->set_joint_target(2, -0.5);
    MemoryArchive memory;
    engine->save(Archive::saving(memory));
    const std::string text = scene_to_toml(engine->scene());
    Notes notes;
    EXPECT_EQ(scene_to_toml(parse_scene(text, "a.toml", {}, notes, SceneFiles::skip)), text);
    const auto resumed =
        std::make_unique<Engine>(parse_scene(text, "a.toml", {}, notes), Archive::loading(memory), engine->execution());
    for (Engine* each : {engine.get(), resumed.get()}) each->advance_to(each->steps_in(0.2));
    EXPECT_EQ(resumed->bodies()[1].pose.shift, engine->bodies()[1].pose.shift);
}

TALUS_RUN_IN(Robots, main_variants());

class HeavyChains : public SolidTest {
protected:
    // Ten links of 40 g along x, and then a ball of 40 kg.
    static std::unique_ptr<Engine> chain(const std::string& joint, const std::vector<std::string>& overrides = {}) {
        std::string keys = "materials.light.density = 1000\nmaterials.heavy.density = 76394.4\n";
        for (int k = 0; k <= 10; ++k)
            keys += fmt::format(
                "[[bodies]]\nname = 'b{0}'\nposition = [{1}, 0, 0]\n{2}\n[[joints]]\nbody = 'b{0}'\nanchor = [{3}, 0, "
                "0]\n{4}\n",
                k, 0.1 * k + 0.05,
                k < 10 ? "material = 'light'\nbox = [0.1, 0.02, 0.02]" : "material = 'heavy'\nsphere = 0.05", 0.1 * k,
                k == 0 ? "type = 'ball'" : fmt::format("to = 'b{}'\n{}", k - 1, joint));
        return start(scene_with(keys, overrides));
    }

    static double energy_of_chain(Engine& engine) {
        double sum = 0;
        for (const BodyView& body : engine.bodies())
            sum += body.mass * (dot(body.velocity, body.velocity) / 2 + 9.81 * body.pose.shift[2]) +
                   dot(body.spin, body.angular_momentum()) / 2;
        return sum;
    }
};

TEST_P(HeavyChains, SwingWithoutStretchOrLoss) {
    for (const char* joint : {"type = 'ball'", "type = 'hinge'\naxis = [0, 1, 0]\nlimits = [-20, 20]"}) {
        const auto engine = chain(joint);
        engine->advance_to(engine->steps_in(0.6));
        EXPECT_NEAR(length(engine->bodies().back().pose.shift), 1.045, 0.00501);
        EXPECT_LT(engine->bodies().back().pose.shift[2], -1);
        EXPECT_NEAR(energy_of_chain(*engine), 0, 1e-3 * 40 * 9.81);
    }
}

TEST_P(HeavyChains, HoldWhileTheyDragOnAFloor) {
    const auto engine = chain("type = 'ball'", {on_a_floor, "walls.0.plane.point.2=-0.3"});
    for (int look = 1; look <= 20; ++look) {
        engine->advance_to(engine->steps_in(0.05 * look));
        const std::vector<BodyView> bodies = engine->bodies();
        for (std::size_t k = 1; k < bodies.size(); ++k)
            ASSERT_LT(length(bodies[k].pose({-0.05, 0, 0}) - bodies[k - 1].pose({0.05, 0, 0})), 1e-4);
        ASSERT_LT(energy_of_chain(*engine), 0.01);
    }
    EXPECT_NEAR(engine->bodies().back().pose.shift[2], -0.25, 1e-3);
}

TEST_P(HeavyChains, BreakAtTheirStrength) {
    // At the bottom of its swing the chain bears three times the weight.
    for (const double share : {2.0, 30.0}) {
        const auto engine = chain(fmt::format("type = 'ball'\nbreaks_at = {}", share * 40 * 9.81));
        engine->advance_to(engine->steps_in(0.6));
        EXPECT_EQ(length(engine->bodies().back().pose.shift) > 1.06, share < 3);
    }
}

TALUS_RUN_IN(HeavyChains, host_mode());

}  // namespace
}  // namespace talus
