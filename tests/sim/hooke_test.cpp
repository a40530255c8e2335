// Hooke's law without history, against closed forms.
#include "tests/support/scenes.hpp"

namespace talus::hooke {
namespace {

using std::numbers::pi;
constexpr double radius = 0.01;
constexpr double mass = 2500 * 4 * pi / 3 * 1e-6;
constexpr double stiffness = 1e4;

const std::string ball_on_floor = R"(
world = { min = [-1, -1, -1], max = [1, 1, 1] }
contact = { model = "hooke", stiffness = 1e4 }
materials.glass = { density = 2500, restitution = 0.6, friction = 0.3 }
particles = [{ material = "glass", spheres = [{ position = [0, 0, 0.0099897], radius = 0.01 }] }]
walls = [{ material = "glass", plane = { point = [0, 0, 0], normal = [0, 0, 1] } }]
)";

class Hooke : public EachVariant {
protected:
    static Sphere ball_at(double time, const std::vector<std::string>& overrides) {
        const auto engine = start(scene_from(ball_on_floor, overrides));
        engine->advance_to(engine->steps_in(time));
        return spheres_of(*engine).at(0);
    }
};

TEST_P(Hooke, ABallReboundsWithItsRestitution) {
    const Sphere ball = ball_at(0.006, {"world.gravity=[0,0,0]", "particles.0.spheres.0.position=[0,0,0.011]",
                                        "particles.0.spheres.0.velocity=[0,0,-1]"});
    EXPECT_NEAR(ball.velocity[2], 0.6, 0.006);
}

TEST_P(Hooke, FastSlidingIsHeldToCoulombsLimit) {
    EXPECT_NEAR(ball_at(0.03, {"particles.0.spheres.0.velocity=[1,0,0]"}).velocity[0], 1 - 0.3 * 9.81 * 0.03, 1e-3);
}

// Rolling takes a friction of 2/7 of the pull. Only the dashpot can give that, so the ball slips, and with a spring it
// does not.
TEST_P(Hooke, ARollingBallSlipsAsFastAsTheDashpotNeeds) {
    const auto slip_with = [&](const std::string& model) {
        const Sphere ball = ball_at(0.06, {"world.gravity=[2,0,-9.81]", "contact.model=" + model});
        return ball.velocity[0] - ball.spin[1] * (radius + ball.position[2]) / 2;
    };
    const double ratio = -std::log(0.6) / std::hypot(std::log(0.6), pi);
    const double slip = 2.0 / 7 * mass * 2 / (2 * ratio * std::sqrt(2.0 / 7 * stiffness * mass));
    EXPECT_NEAR(slip_with("hooke"), slip, 0.01 * slip);
    EXPECT_NEAR(slip_with("linear"), 0, 0.01 * slip);
}

TALUS_RUN_IN(Hooke, main_variants());

}  // namespace
}  // namespace talus::hooke
