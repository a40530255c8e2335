// Stops, springs, position motors, fixed joints, ropes and breaking.
#include "tests/solids/solids.hpp"

namespace talus {
namespace {

using std::numbers::pi;

// Of a cube of 4 kg.
constexpr double cube_moment = 4 * 0.04 / 6;
constexpr double cube_weight = 4 * 9.81;

class Joints : public SolidTest {
protected:
    // Time, travel, force, torque and position of a cube at the origin.
    static std::vector<ProbeRow> rows_with(const std::string& joint, double seconds, const std::string& more = "") {
        return after(seconds, fmt::format(R"(time.probe_every = 0.002
bodies = [{{ name = 'a', material = 'wood', box = [0.2, 0.2, 0.2], position = [0, 0, 0] {} }}]
joints = [{{ name = 'j', body = 'a', {} }}]
probes = [{{ name = 't', joint_travel = 'j' }}, {{ name = 'f', joint_force = 'j' }}, {{ name = 'm', joint_torque = 'j' }},
          {{ name = 'p', body_position = 'a' }}])",
                                          more, joint))
            ->take_probe_rows();
    }

    static std::pair<double, double> range_of(std::span<const ProbeRow> rows, std::size_t column) {
        const auto [least, most] = std::ranges::minmax(rows, {}, [&](const ProbeRow& row) { return row[column]; });
        return {least[column], most[column]};
    }
};

TEST_P(Joints, StopAtTheirLimits) {
    const auto door = rows_with("type = 'hinge', axis = [0, 1, 0], anchor = [-0.5, 0, 0], limits = [-10, 30]", 0.5);
    EXPECT_NEAR(range_of(door, 1).second, pi / 6, 1e-3);
    EXPECT_NEAR(door.back()[1], pi / 6, 1e-4);
    EXPECT_NEAR(door.back()[6], -cube_weight * 0.5 * std::cos(pi / 6), 0.02);
    const auto thrown =
        rows_with("type = 'slider', axis = [0, 0, 1], limits = [-0.1, 0.01]", 0.3, ", velocity = [0, 0, 9]");
    EXPECT_NEAR(range_of(thrown, 1).second, 0.01, 5e-4);
    EXPECT_NEAR(thrown.back()[1], -0.1, 1e-4);
    EXPECT_NEAR(rows_with("type = 'hinge', axis = [0, 0, 1], motor_speed = 50, limits = [0, 400]", 0.2).back()[1],
                400 * radians_in_degree, 1e-3);
}

TEST_P(Joints, SwingOnSpringsWithTheirPeriodAndDamping) {
    for (const double ratio : {0.0, 0.2}) {
        const double rate = std::sqrt(10 / cube_moment);
        const double damped = rate * std::sqrt(1 - ratio * ratio);
        for (const ProbeRow& row : rows_with(
                 fmt::format("type = 'hinge', axis = [0, 0, 1], spring = {{ stiffness = 10, damping = {}, rest = 90 }}",
                             2 * ratio * rate * cube_moment),
                 0.7)) {
            const double left = std::exp(-ratio * rate * row[0]) *
                                (std::cos(damped * row[0]) + ratio * rate / damped * std::sin(damped * row[0]));
            ASSERT_NEAR(row[1], pi / 2 * (1 - left), 0.01) << ratio << " " << row[0];
        }
    }
    // One that no step resolves still sags by Hooke's law.
    EXPECT_NEAR(
        rows_with("type = 'slider', axis = [0, 0, 1], spring.stiffness = 1e9", 0.1).back()[1] * 1e9 / cube_weight, -1,
        0.01);
}

TEST_P(Joints, GoToTheirTargetsWithinTheirMotorsLimits) {
    const std::string lift = "type = 'slider', axis = [0, 0, 1], ";
    for (const ProbeRow& row : rows_with(lift + "target = [[0, 0], [0.8, 0], [0.9, 0.05]]", 1))
        ASSERT_NEAR(row[1], std::clamp((row[0] - 0.8) / 2, 0.0, 0.05), 1e-5) << row[0];
    EXPECT_NEAR(rows_with(lift + "target = 1, motor_speed = 0.5", 0.2).back()[1], 0.1, 1e-4);
    EXPECT_NEAR(rows_with(lift + "target = 1, motor_limit = 20", 0.2).back()[1], (5 - 9.81) * 0.02, 1e-3);
    const auto turned = rows_with("type = 'hinge', axis = [0, 0, 1], target = 270, motor_limit = 2", 1.2);
    EXPECT_LT(range_of(turned, 1).second, 1.5 * pi + 1e-3);
    EXPECT_NEAR(turned.back()[1], 1.5 * pi, 1e-3);
    EXPECT_NEAR(range_of(turned, 7).second, 2, 0.01);
}

TEST_P(Joints, AMotorThatCreepsNeverSleeps) {
    EXPECT_NEAR(rows_with("type = 'slider', axis = [1, 0, 0], motor_speed = 1e-6", 1).back()[1], 1e-6, 1e-8);
}

TEST_P(Joints, HoldAllWhenFixedAndBreakAtTheirStrength) {
    const auto at = [](double strength) {
        return rows_with(fmt::format("type = 'fixed', anchor = [-0.5, 0, 0], breaks_at = {}", strength * cube_weight),
                         0.3)
            .back();
    };
    const ProbeRow held = at(1.05);
    EXPECT_NEAR(held[4], cube_weight, 0.01);
    EXPECT_NEAR(held[6], -0.5 * cube_weight, 0.01);
    EXPECT_NEAR(held[10], 0, 1e-4);
    EXPECT_EQ(at(0.95)[4], 0);
    EXPECT_NEAR(at(0.5)[10], -9.81 * 0.045, 0.002);
    EXPECT_NEAR(rows_with("type = 'fixed', until = 0.7", 0.9).back()[10], -9.81 * 0.02, 1e-3);
    // A blow keeps nearly all of its speed.
    EXPECT_NEAR(rows_with("type = 'ball', breaks_at = 100", 0.1, ", velocity = [3, 0, 0]").back()[8], 0.3, 0.002);
}

TEST_P(Joints, ARopeIsSlackOrAPendulum) {
    const auto dropped = rows_with("type = 'rope', to_anchor = [0, 0, 0.2], length = 0.5", 0.4);
    EXPECT_NEAR(dropped[100][10], -9.81 * 0.02, 1e-3);
    EXPECT_EQ(dropped[100][4], 0);
    EXPECT_NEAR(dropped.back()[1], 0.5, 1e-4);
    EXPECT_NEAR(dropped.back()[4], cube_weight, 0.01);
    // From the level, it bears three times the weight at the bottom, and rises as high again.
    const auto swung = rows_with("type = 'rope', to_anchor = [0.5, 0, 0]", 0.9);
    EXPECT_NEAR(range_of(swung, 4).second, 3 * cube_weight, 0.5);
    EXPECT_NEAR(range_of(std::span(swung).subspan(300), 10).second, 0, 0.002);
}

TEST_P(Joints, BodiesCollideOnceTheirJointHasLetGoAlsoAfterAResume) {
    const Scene scene = scene_with(R"(
bodies = [{ name = 'a', material = 'wood', box = [0.1, 0.1, 0.1], position = [0, 0, 0.2] },
          { name = 'b', material = 'wood', box = [0.4, 0.4, 0.1], position = [0, 0, 0] }]
joints = [{ type = 'fixed', body = 'a', to = 'b', breaks_at = 2 },
          { type = 'slider', body = 'b', axis = [0, 0, 1], spring = { stiffness = 4e4, damping = 500 }, limits = [-0.002, 0] }])");
    const auto engine = start(scene);
    engine->advance_to(engine->steps_in(0.1));
    MemoryArchive memory;
    engine->save(Archive::saving(memory));
    const auto resumed = std::make_unique<Engine>(engine->scene(), Archive::loading(memory), engine->execution());
    for (Engine* each : {engine.get(), resumed.get()}) each->advance_to(each->steps_in(0.4));
    EXPECT_NEAR(engine->bodies()[0].pose.shift[2], 0.098, 2e-4);
    EXPECT_EQ(resumed->bodies()[0].pose.shift, engine->bodies()[0].pose.shift);
}

TEST_P(Joints, ShowTheirRopesUntilTheyLetGo) {
    const auto engine =
        after(0.01, R"(bodies = [{ name = 'a', material = 'wood', box = [0.2, 0.2, 0.2], position = [0, 0, 0] }]
joints = [{ type = 'rope', body = 'a', to_anchor = [0, 0, 1], until = 0.02 }])");
    const auto top = [&] {
        const std::vector<Frame> frames = engine->frames({});
        return Mesh{std::ranges::find(frames, "surface", &Frame::kind)->positions, {}}.bounds().max[2];
    };
    EXPECT_NEAR(top(), 1, 1e-6);
    engine->advance_to(engine->steps_in(0.03));
    EXPECT_NEAR(top(), 0.1, 1e-3);
}

TALUS_RUN_IN(Joints, main_variants());

}  // namespace
}  // namespace talus
