// What soil bears between platens, and what an elastic solid does at its surface and when it is overstretched.
#include "tests/mpm/continua.hpp"

namespace talus {
namespace {

using testing::HasSubstr;

// In plane strain, by Mohr and Coulomb.
TEST(ContinuumStrength, OfSoilBetweenSmoothPlatensIsTwiceItsCohesionTimesTheRootOfN) {
    for (const auto& [angle, stepping] :
         {std::pair(0.0, "explicit"), std::pair(40.0, "explicit"), std::pair(25.0, "implicit")}) {
        const auto engine = finished(
            start(cube_scene(
                      {"world={min=[-0.1,0,0], max=[0.1,0.04,0.2], periodic=['y'], gravity=[0,0,0]}",
                       "time={end=0.25, probe_every=0.025}", "materials.stuff={density=1000, young=3e5, friction=0}",
                       "continua.0.model=sand", "continua.0.cohesion=300", "continua.0.fill.max=[0.03,0.04,0.06]",
                       fmt::format("continua.0.friction_angle={}", angle), fmt::format("mpm.stepping={}", stepping),
                       ("walls=[{name='wall', material='stuff', plane={point=[0,0,0], normal=[0,0,1]}}, "
                        "{material='stuff', plane={point=[0,0,0.06], normal=[0,0,-1]}, motion.velocity=[0,0,-0.002]}]"),
                       load_probe}),
                  {Mode::host}));
        const double right = 2 * 300 * std::tan((45 + angle / 2) * radians_in_degree) * 0.03 * 0.04;
        EXPECT_NEAR(-mean_of(engine->take_probe_rows(), 3, 0.2), right, 0.03 * right) << angle;
    }
}

// A disc has half of its mass times its radius squared for a moment of inertia, and a ball two fifths.
TEST(ContinuumStrength, LetsRoundSolidsRollDownASlopeWithoutLoss) {
    for (const auto& [fill, share] : {std::pair("{ends=[[0,0,0.06],[0,0.04,0.06]], radius=0.06}", 2.0 / 3),
                                      std::pair("{centre=[0,0.1,0.06], radius=0.06}", 5.0 / 7)}) {
        const auto engine = finished(
            start(cube_scene({fmt::format("world={{min=[-1,0,0], max=[1,{},1], periodic=['y'], gravity=[2,0,-5]}}",
                                          share < 0.7 ? 0.04 : 0.2),
                              "time.end=0.3", "materials.stuff.young=2e5", with_floor,
                              fmt::format("continua.0.fill={}", fill)}),
                  {Mode::host}));
        EXPECT_NEAR(bulk_of(*engine).velocity()[0], share * 2 * 0.3, 0.04 * share * 2 * 0.3) << fill;
    }
}

TEST(ContinuumStrength, StopsARunBeforeAnElasticSolidTears) {
    const auto hung = [](const std::string& young) {
        return refusal_of([&] {
            const auto engine = finished(start(cube_scene({"continua.0.fill.max=[0.02,0.02,0.1]",
                                                           "continua.0.pinned=[{min=[-1,-1,0.09], max=[1,1,1]}]",
                                                           "time.end=0.5", "materials.stuff.young=" + young}),
                                               {Mode::host}));
            EXPECT_GT(bulk_of(*engine).bounds.min[2], -0.1);
        });
    };
    const std::string message = hung("700");
    EXPECT_THAT(message, testing::AllOf(HasSubstr("test.toml:4"), HasSubstr("would come apart")));
    EXPECT_EQ(hung(advice_in(message, "materials.stuff.young = ")), "accepted");
}

}  // namespace
}  // namespace talus
